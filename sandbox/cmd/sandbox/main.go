// Command sandbox runs a local Kubernetes cluster whose nodes are simulated.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/klog/v2"

	"landfall.dev/landfall/sandbox/internal/controlplane"
)

func main() {
	if len(os.Args) > 2 && os.Args[1] == controlplane.ComponentCommand {
		os.Exit(controlplane.RunComponent(os.Args[2], os.Args[3:]))
	}
	klog.LogToStderr(false)
	klog.SetLogger(klog.Logger{})
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := newCommand().ExecuteContext(ctx)
	stop()
	if exit, is := errors.AsType[*exec.ExitError](err); is {
		os.Exit(exit.ExitCode())
	} else if err != nil {
		fmt.Fprintln(os.Stderr, "sandbox:", err)
		os.Exit(1)
	}
}

func newCommand() *cobra.Command {
	var settings options
	var stopOnEOF bool
	root := &cobra.Command{Use: "sandbox", Short: "A local Kubernetes cluster with simulated nodes", SilenceUsage: true, SilenceErrors: true}
	root.PersistentFlags().StringVar(&settings.dir, "dir", "", "folder for the kubeconfig and logs (default: a temporary one)")
	root.PersistentFlags().IntVar(&settings.nodes.Count, "nodes", 3, "number of nodes")
	root.PersistentFlags().DurationVar(&settings.nodes.Backoff, "backoff", 10*time.Second, "first delay after a crash or a failed pull")
	up := &cobra.Command{
		Use: "up", Short: "Run until stopped, and print the kubeconfig's path. SIGUSR1 restarts the API server", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return serve(command.Context(), settings, stopOnEOF) },
	}
	up.Flags().BoolVar(&stopOnEOF, "stop-on-eof", false, "stop when standard input closes")
	root.AddCommand(up, &cobra.Command{
		Use: "run -- COMMAND...", Short: "Run a command with KUBECONFIG set, then stop", Args: cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			return runCommand(command.Context(), settings, args)
		},
	})
	return root
}

func serve(ctx context.Context, settings options, stopOnEOF bool) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	if stopOnEOF {
		go func() {
			_, _ = io.Copy(io.Discard, os.Stdin)
			stop()
		}()
	}
	restart := make(chan os.Signal, 1)
	signal.Notify(restart, syscall.SIGUSR1)
	return withCluster(ctx, settings, func(plane *controlplane.ControlPlane) error {
		for {
			fmt.Println(plane.Kubeconfig())
			select {
			case <-ctx.Done():
				return nil
			case err := <-plane.Failures():
				return err
			case <-restart:
				if err := plane.RestartAPIServer(ctx); err != nil {
					return err
				}
			}
		}
	})
}

func runCommand(ctx context.Context, settings options, args []string) error {
	// The command gets Ctrl-C too, and may need the cluster to wind down.
	return withCluster(context.WithoutCancel(ctx), settings, func(plane *controlplane.ControlPlane) error {
		command := exec.CommandContext(ctx, args[0], args[1:]...)
		command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
		command.WaitDelay = 10 * time.Second
		command.Stdin, command.Stdout, command.Stderr = os.Stdin, os.Stdout, os.Stderr
		command.Env = append(os.Environ(), "KUBECONFIG="+plane.Kubeconfig(), "LANDFALL_TEST_KUBECONFIG="+plane.Kubeconfig())
		return command.Run()
	})
}
