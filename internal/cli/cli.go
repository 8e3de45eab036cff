// Package cli is the command line.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"log/slog"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/klog/v2"

	"landfall.dev/landfall/internal/kube"
	"landfall.dev/landfall/internal/release"
	"landfall.dev/landfall/internal/render"
	"landfall.dev/landfall/internal/report"
	"landfall.dev/landfall/internal/source"
	"landfall.dev/landfall/watch"
)

// The exit codes.
const (
	exitHealthy = iota
	exitFailed
	exitUsage
	exitUndecided
	exitUnreachable
)

// Streams are a program's standard files.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

// app is one run of the program.
type app struct {
	Streams
	cluster *genericclioptions.ConfigFlags
	output  output
	// started is set once the command line has been accepted, and code is the exit code if there is no error.
	started bool
	code    int
}

// Main runs the program on the process's own arguments and files, and returns its exit code.
func Main() int {
	// Libraries log what we report ourselves, and Helm's log quotes values.
	slog.SetDefault(slog.New(slog.DiscardHandler))
	log.SetOutput(io.Discard)
	klog.SetLogger(logr.Discard())
	render.WorkIfAsked()
	// A reader that has gone must not stop a deploy half-way.
	signal.Ignore(syscall.SIGPIPE)
	ending := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		ending = append(ending, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), ending...)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	return Run(ctx, os.Args, Streams{os.Stdin, os.Stdout, os.Stderr})
}

// Run runs one command line, whose first word is the program's name.
func Run(ctx context.Context, args []string, streams Streams) int {
	a := &app{Streams: streams}
	root := a.root()
	root.SetArgs(args[1:])
	if program := filepath.Base(args[0]); strings.HasPrefix(program, "kubectl-") {
		root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl landfall"}
	} else if strings.HasPrefix(program, "kubectl_complete-") {
		root.SetArgs(append([]string{cobra.ShellCompRequestCmd}, args[1:]...))
	}
	command, err := root.ExecuteContextC(ctx)
	if err == nil {
		return a.code
	} else if !a.started {
		err = release.Invalid(fmt.Errorf("%w\nSee '%s --help'.", err, command.CommandPath())) //nolint:staticcheck // it is the last thing printed
	}
	a.output.failure(a, err)
	report.NewPrinter(a.Err).Error(errors.New(source.Redact(err.Error())))
	return exitCode(err)
}

func exitCode(err error) int {
	_, invalid := errors.AsType[release.InputError](err)
	_, denied := errors.AsType[*watch.DeniedError](err)
	switch {
	case denied || kube.Denied(err) || kube.Unreachable(err) || errors.Is(err, errNoCluster):
		return exitUnreachable
	case invalid:
		return exitUsage
	case errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) || errors.Is(err, release.ErrBusy):
		return exitUndecided
	case kube.Transient(err):
		return exitUnreachable
	}
	return exitFailed
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "landfall",
		Short: "Deploy to Kubernetes, and learn at once whether it worked and why not",
		Long: `Landfall applies manifests, Kustomize folders and Helm charts, judges their health from watches,
names the root cause of a failure, and rolls back.

Exit codes: 0 healthy, 1 failed or degraded, 2 bad usage or input, 3 not decided in time,
4 cluster unreachable or access denied.`,
		Example:       "  landfall apply shop ./chart -n prod -f prod.yaml\n  landfall status -A",
		SilenceErrors: true, SilenceUsage: true,
		PersistentPreRunE: func(command *cobra.Command, _ []string) error {
			if err := errors.Join(command.ValidateRequiredFlags(), command.ValidateFlagGroups()); err != nil {
				return err
			}
			a.started = true
			paceCollector(command.Name() == "controller" || command.Name() == "ui")
			return nil
		},
	}
	root.SetIn(a.In)
	root.SetOut(a.Out)
	root.SetErr(a.Err)
	a.cluster = genericclioptions.NewConfigFlags(true)
	a.cluster.CacheDir = nil
	a.cluster.AddFlags(root.PersistentFlags())
	a.simplifyClusterFlags(root)
	a.completeClusterFlags(root)
	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"Releases:", []*cobra.Command{a.apply(), a.plan(), a.list(), a.history(), a.rollback(), a.test(), a.hibernate(), a.wake(), a.delete()}},
		{"Health of anything:", []*cobra.Command{a.status(), a.wait(), a.check(), a.ui()}},
		{"The controller:", []*cobra.Command{a.install(), a.controller(), a.reconcile()}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, command := range group.commands {
			command.GroupID = group.title
			root.AddCommand(command)
		}
	}
	root.AddCommand(a.version())
	root.Version = Version()
	return root
}
