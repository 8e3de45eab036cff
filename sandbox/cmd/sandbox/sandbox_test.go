package main_test

import (
	"bufio"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/client-go/tools/clientcmd"

	"landfall.dev/landfall/sandbox/internal/recording"
)

func start(t *testing.T) (process *exec.Cmd, kubeconfig string) {
	t.Helper()
	process = exec.Command("../../../bin/sandbox", "up", "--nodes=1", "--backoff=2s", "--stop-on-eof")
	process.Stderr = os.Stderr
	stdin, _ := process.StdinPipe()
	stdout, _ := process.StdoutPipe()
	if err := process.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = stdin.Close()
		_ = process.Wait()
	})
	line, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		t.Fatal(err)
	}
	return process, strings.TrimSpace(line)
}

func TestSimulatedNodesSayWhatARealKubeletSaid(t *testing.T) {
	_, kubeconfig := start(t)
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err != nil {
		t.Fatal(err)
	}
	player, err := recording.NewPlayer(config)
	if err != nil {
		t.Fatal(err)
	}
	paths, _ := filepath.Glob("../../scenarios/*.yaml")
	if len(paths) == 0 {
		t.Fatal("no scenarios")
	}
	var group sync.WaitGroup
	slots := make(chan struct{}, 12)
	for _, path := range paths {
		group.Go(func() {
			slots <- struct{}{}
			defer func() { <-slots }()
			t.Run(filepath.Base(path), func(t *testing.T) { compareWithRecording(t, player, path) })
		})
	}
	group.Wait()
}

func compareWithRecording(t *testing.T, player *recording.Player, path string) {
	scenario, err := recording.ReadScenario(path)
	if err != nil {
		t.Fatal(err)
	}
	want, err := recording.Read("../../../diagnose/testdata/recordings/" + scenario.Name + ".json")
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	got, err := player.Play(ctx, scenario)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(kubeletFacts(t, want), kubeletFacts(t, got)); diff != "" {
		t.Errorf("-real +simulated:\n%s", diff)
	}
}

// kubeletFacts leaves out names, addresses and sizes, the Normal Events, which the simulation
// saves itself, and the pull states, between which a kubelet alternates.
func kubeletFacts(t *testing.T, r *recording.Recording) []string {
	t.Helper()
	facts, err := r.Facts()
	if err != nil {
		t.Fatal(err)
	}
	varying := regexp.MustCompile(
		`\b(web|migrate)-[a-z0-9-]+|\([0-9a-f-]{36}\)|10\.244[.0-9]+|back-off \w+|capacity: \d+|ImagePullBackOff: Back-off pulling image "[^"]*": `,
	)
	ignored := regexp.MustCompile(`^Event kubelet .*Normal |Error: ImagePullBackOff|PodScheduled False`)
	var kept []string
	for _, fact := range facts {
		fromKubelet := strings.HasPrefix(fact, "Pod ") || strings.HasPrefix(fact, "Log ") || strings.HasPrefix(fact, "Event kubelet")
		if fromKubelet && !ignored.MatchString(fact) {
			kept = append(kept, varying.ReplaceAllString(fact, ""))
		}
	}
	slices.Sort(kept)
	return slices.Compact(kept)
}

// The folder goes only when every component has closed its end of a pipe.
func TestAKilledSandboxLeavesNothingBehind(t *testing.T) {
	process, kubeconfig := start(t)
	if err := process.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(50 * time.Millisecond) {
		if _, err := os.Stat(filepath.Dir(kubeconfig)); os.IsNotExist(err) {
			return
		} else if time.Now().After(deadline) {
			t.Fatal("a component still runs, or the folder is still there")
		}
	}
}
