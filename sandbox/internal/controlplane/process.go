package controlplane

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"syscall"
	_ "time/tzdata" // for CronJobs with a time zone

	"github.com/spf13/cobra"
	"k8s.io/component-base/cli"
	apiserverapp "k8s.io/kubernetes/cmd/kube-apiserver/app"
	controllersapp "k8s.io/kubernetes/cmd/kube-controller-manager/app"
	schedulerapp "k8s.io/kubernetes/cmd/kube-scheduler/app"
)

// ComponentCommand is the first argument with which the program is started as a component.
const ComponentCommand = "component"

const (
	apiServer         = "kube-apiserver"
	controllerManager = "kube-controller-manager"
	scheduler         = "kube-scheduler"
)

// RunComponent runs the named component until standard input closes, which it does when the
// parent ends in any way. It returns the exit code.
func RunComponent(name string, flags []string) int {
	var command *cobra.Command
	switch name {
	case apiServer:
		command = apiserverapp.NewAPIServerCommand()
	case controllerManager:
		command = controllersapp.NewControllerManagerCommand()
	case scheduler:
		command = schedulerapp.NewSchedulerCommand()
	default:
		fmt.Fprintf(os.Stderr, "unknown component %q\n", name)
		return 2
	}
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		os.Exit(0)
	}()
	command.SetArgs(flags)
	return cli.Run(command)
}

type process struct {
	command *exec.Cmd
	killed  atomic.Bool
	exited  chan struct{}
}

func (c *ControlPlane) spawn(name string, flags []string) (*process, error) {
	self, err := ownExecutable()
	if err != nil {
		return nil, err
	}
	log, err := os.OpenFile(c.dir.log(name), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }()
	command := exec.Command(self, append([]string{ComponentCommand, name}, flags...)...)
	command.Args[0] = "sandbox"
	command.Dir = c.dir.file(stateFolder)
	command.Stdout, command.Stderr = log, log
	command.ExtraFiles = []*os.File{c.dir.inUse}
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // Ctrl-C is for the parent to handle
	// The command keeps this pipe open until it has been waited for.
	if _, err := command.StdinPipe(); err != nil {
		return nil, err
	}
	if err := command.Start(); err != nil {
		return nil, fmt.Errorf("start %s: %w", name, err)
	}
	p := &process{command: command, exited: make(chan struct{})}
	c.stops = append(c.stops, p.kill)
	go func() {
		defer close(p.exited)
		_ = command.Wait()
		if !p.killed.Load() {
			c.fail(fmt.Errorf("%s stopped (%s):\n%s", name, command.ProcessState, lastLines(log.Name())))
		}
	}()
	return p, nil
}

// ownExecutable prefers the path that still works after the program's file has been rebuilt.
func ownExecutable() (string, error) {
	const running = "/proc/self/exe"
	if _, err := os.Stat(running); err == nil {
		return running, nil
	}
	return os.Executable()
}

// kill does not ask first: a component has no state worth saving.
func (p *process) kill() {
	p.killed.Store(true)
	_ = p.command.Process.Kill() // fails only if it has ended
	<-p.exited
}

func lastLines(path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		return err.Error()
	}
	lines := strings.Split(strings.TrimSpace(string(text)), "\n")
	return strings.Join(lines[max(0, len(lines)-5):], "\n")
}
