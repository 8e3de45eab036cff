// Command record plays scenarios on the cluster that KUBECONFIG names and saves what it says.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/tools/clientcmd"

	"landfall.dev/landfall/sandbox/internal/recording"
)

func main() {
	out := flag.String("out", ".", "folder for the recordings")
	jobs := flag.Int("jobs", 10, "scenarios to play at once")
	timeout := flag.Duration("timeout", 4*time.Minute, "time allowed for each scenario")
	flag.Parse()
	if flag.NArg() == 0 || *jobs < 1 {
		fmt.Fprintln(os.Stderr, "usage: KUBECONFIG=FILE record [flags] SCENARIO...")
		flag.PrintDefaults()
		os.Exit(2)
	}
	if err := recordAll(flag.Args(), *out, *jobs, *timeout); err != nil {
		fmt.Fprintln(os.Stderr, "record:", err)
		os.Exit(1)
	}
}

func recordAll(paths []string, out string, jobs int, timeout time.Duration) error {
	player, err := connect()
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	var group errgroup.Group
	group.SetLimit(jobs)
	for _, path := range paths {
		group.Go(func() error {
			ctx, cancel := context.WithTimeout(ctx, timeout)
			defer cancel()
			if err := record(ctx, player, path, out); err != nil {
				fmt.Fprintf(os.Stderr, "%s: %v\n", path, err)
				return errors.New("some scenarios were not recorded")
			}
			fmt.Println("recorded", path)
			return nil
		})
	}
	return group.Wait()
}

// connect never falls back to ~/.kube/config, since scenarios break things on purpose.
func connect() (*recording.Player, error) {
	kubeconfig := os.Getenv("KUBECONFIG")
	if kubeconfig == "" {
		return nil, errors.New("set KUBECONFIG to the cluster to record")
	}
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err != nil {
		return nil, err
	}
	return recording.NewPlayer(config)
}

func record(ctx context.Context, player *recording.Player, path, out string) error {
	scenario, err := recording.ReadScenario(path)
	if err != nil {
		return err
	}
	result, err := player.Play(ctx, scenario)
	if err != nil {
		return err
	}
	return result.Write(filepath.Join(out, scenario.Name+".json"))
}
