package cli_test

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"landfall.dev/landfall/internal/cli"
	tc "landfall.dev/landfall/internal/testcluster"
)

func TestMain(m *testing.M) { os.Exit(tc.Main(m)) }

// shell is a user with a namespace and a folder.
type shell struct {
	tc.Space
	dir, kubeconfig, stdin string
}

func newShell(t *testing.T) shell {
	t.Parallel()
	return shell{Space: tc.NewSpace(t), dir: t.TempDir(), kubeconfig: tc.Kubeconfig()}
}

// write takes names and texts of files in turn, and returns the path of the first name's top folder.
func (s shell) write(pairs ...string) string {
	for pair := range slices.Chunk(pairs, 2) {
		name := filepath.Join(s.dir, pair[0])
		_ = os.MkdirAll(filepath.Dir(name), 0o755)
		if err := os.WriteFile(name, []byte(pair[1]), 0o644); err != nil {
			s.T.Fatal(err)
		}
	}
	top, _, _ := strings.Cut(pairs[0], "/")
	return filepath.Join(s.dir, top)
}

// transcript is output that may be read while it is written.
type transcript struct {
	mutex sync.Mutex
	text  bytes.Buffer
}

func (t *transcript) Write(data []byte) (int, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.text.Write(data)
}

func (t *transcript) String() string {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.text.String()
}

func (s shell) start(ctx context.Context, out, errs *transcript, args ...string) int {
	return cli.Run(
		ctx,
		slices.Concat([]string{"landfall", args[0], "--kubeconfig", s.kubeconfig, "-n", s.Name}, args[1:]),
		cli.Streams{In: strings.NewReader(s.stdin), Out: out, Err: errs},
	)
}

// run fails the test unless the command exits with code, and returns all its output.
func (s shell) run(code int, args ...string) output {
	s.T.Helper()
	var out, errs transcript
	if got := s.start(s.T.Context(), &out, &errs, args...); got != code {
		s.T.Fatalf("landfall %s exited with %d, want %d:\n%s%s", strings.Join(args, " "), got, code, &out, &errs)
	}
	return output{s.T, out.String(), errs.String()}
}

type output struct {
	t         testing.TB
	out, errs string
}

// has takes text that must be there, or after "!" that must not.
func (o output) has(wanted ...string) output {
	o.t.Helper()
	for _, want := range wanted {
		if text, negated := strings.CutPrefix(want, "!"); strings.Contains(o.out+o.errs, text) == negated {
			o.t.Errorf("want %q in:\n%s%s", want, o.out, o.errs)
		}
	}
	return o
}

var helmProgram = sync.OnceValues(func() ([]byte, error) { return exec.Command("go", "tool", "-n", "helm").Output() })

func (s shell) helm(args ...string) output {
	s.T.Helper()
	program, err := helmProgram()
	if err != nil {
		s.T.Fatal("build helm:", err)
	}
	text, err := exec.Command(strings.TrimSpace(string(program)), append(args, "--kubeconfig", s.kubeconfig, "-n", s.Name)...).CombinedOutput()
	if err != nil {
		s.T.Fatalf("helm %s: %v\n%s", strings.Join(args, " "), err, text)
	}
	return output{t: s.T, out: string(text)}
}

var (
	good = tc.Workload("Deployment", "web", tc.Image, "1")
	bad  = tc.Workload("Deployment", "web", tc.MissingImage, "2")
)
