package testcluster

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// Sandbox is a cluster that belongs to one test.
type Sandbox struct {
	Cluster
	process *exec.Cmd
	// The sandbox stops when this closes, so it ends with the test process however that ends.
	stdin  io.Closer
	stdout *bufio.Reader
}

// Start starts a sandbox that lasts as long as the test. The args are flags of `sandbox up`.
func Start(t testing.TB, args ...string) *Sandbox {
	t.Helper()
	sandbox, err := launch(args...)
	must(t, "start sandbox", err)
	t.Cleanup(func() { must(t, "stop sandbox", sandbox.stop()) })
	return sandbox
}

// RestartAPIServer kills the API server and returns once a new one serves the same data at the
// same address.
func (s *Sandbox) RestartAPIServer(t testing.TB) {
	t.Helper()
	must(t, "signal sandbox", s.process.Process.Signal(syscall.SIGUSR1))
	_, err := s.awaitReady()
	must(t, "restart API server", err)
}

func launch(args ...string) (*Sandbox, error) {
	binary, err := sandboxBinary()
	if err != nil {
		return nil, err
	}
	process := exec.Command(binary, append([]string{"up", "--stop-on-eof"}, args...)...)
	process.Stderr = os.Stderr
	stdin, err := process.StdinPipe()
	if err != nil {
		return nil, err
	}
	stdout, err := process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := process.Start(); err != nil {
		return nil, err
	}
	sandbox := &Sandbox{process: process, stdin: stdin, stdout: bufio.NewReader(stdout)}
	if sandbox.kubeconfig, err = sandbox.awaitReady(); err != nil {
		return nil, errors.Join(err, sandbox.stop())
	}
	return sandbox, nil
}

// awaitReady reads the kubeconfig's path, which the sandbox prints whenever it becomes ready.
func (s *Sandbox) awaitReady() (string, error) {
	line, err := s.stdout.ReadString('\n')
	if err != nil {
		return "", fmt.Errorf("wait for the sandbox: %w", err)
	}
	return strings.TrimSpace(line), nil
}

func (s *Sandbox) stop() error {
	return errors.Join(s.stdin.Close(), s.process.Wait())
}

// sandboxBinary returns the path of bin/sandbox, and builds it if it is absent.
func sandboxBinary() (string, error) {
	goMod, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		return "", fmt.Errorf("find the module's root: %w", err)
	}
	root := filepath.Dir(strings.TrimSpace(string(goMod)))
	source, binary := filepath.Join(root, "sandbox"), filepath.Join(root, "bin", "sandbox")

	// Packages are tested in parallel processes; only one of them should build.
	lock, err := os.Open(source)
	if err != nil {
		return "", err
	}
	defer func() { _ = lock.Close() }()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return "", fmt.Errorf("lock %s: %w", source, err)
	}
	if _, err := os.Stat(binary); err == nil {
		return binary, nil
	}
	fmt.Fprintln(os.Stderr, "testcluster: building bin/sandbox; the first build takes minutes")
	if output, err := exec.Command("make", "-C", source).CombinedOutput(); err != nil {
		return "", fmt.Errorf("build the sandbox: %w\n%s", err, output)
	}
	return binary, nil
}
