package controller_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"runtime/pprof"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"landfall.dev/landfall/internal/controller"
	tc "landfall.dev/landfall/internal/testcluster"
)

var sequences = flag.Int("sequences", 3, "how many random sequences to run through the faulty proxy")

// mortal starts a controller that can be cut off from the cluster at once, as a kill would.
func (r rig) mortal(faults tc.Interceptor, options controller.Options) (kill func()) {
	var dead atomic.Bool
	config, unplug, err := tc.Proxy(r.ownConfig(), func(w http.ResponseWriter, request *http.Request, forward http.Handler) {
		switch {
		case dead.Load():
			tc.Refuse(w, http.StatusTeapot, "Killed")
		case faults != nil && !strings.HasSuffix(request.URL.Path, "/api") && !strings.HasSuffix(request.URL.Path, "/apis"):
			faults(w, request, forward)
		default:
			forward.ServeHTTP(w, request)
		}
	})
	if err != nil {
		r.t.Fatal(err)
	}
	r.t.Cleanup(unplug)
	options.Lease = 4 * time.Second
	stop := r.run(config, options)
	return func() { dead.Store(true); stop() }
}

func TestRandomSequencesThroughAFaultyProxy(t *testing.T) {
	t.Parallel()
	for seed := range *sequences {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			r, random := newRig(t), rand.New(rand.NewPCG(uint64(seed), 0))
			kill := r.mortal(tc.Faults(random.Uint64(), 8), controller.Options{})
			revision := func(version string, workload func(string) string) string {
				return "retries: 9, " + inline(workload(version), tc.Claim("data"), tc.ConfigMap("only-"+version, version))
			}
			r.Put(tc.ConfigMap("foreign", "1"))
			r.put("Release", "app", revision("0", web))
			r.awaitReady("release/app")
			claim := r.Get("pvc/data").At("metadata", "uid").Text()
			for step := range 6 {
				action, version := random.IntN(7), strconv.Itoa(step+1)
				t.Log("action", action)
				switch action {
				case 0, 1:
					r.put("Release", "app", revision(version, []func(string) string{web, broken}[action]))
				case 2, 3:
					r.put("Release", "app", revision(version, web)+[]string{", rollbackTo: 1", ", hibernate: true"}[action-2])
				case 4:
					r.Delete("release/app")
					r.Await("release/app", "kind", "")
				case 5:
					r.Delete("deploy/web")
				case 6:
					kill()
					kill = r.mortal(tc.Faults(random.Uint64(), 8), controller.Options{})
				}
				time.Sleep(time.Duration(random.IntN(500)) * time.Millisecond)
				obj := r.Get("release/app")
				if ready := obj.Condition("Ready"); action == 1 && ready.At("status").True() && ready.At("observedGeneration").Int() == obj.At("metadata", "generation").Int() {
					t.Fatalf("a broken revision is Ready: %v", obj.Raw())
				}
			}
			r.put("Release", "app", revision("9", web))
			r.awaitReady("release/app")
			r.Expect("pvc/data", "metadata.uid", claim)
			r.Expect("deploy/web", "status.readyReplicas", "1")
			if got := fmt.Sprint(r.List("cm", "app.kubernetes.io/managed-by"), r.Get("cm/foreign").Exists(), r.List("secrets", "status notin (deployed,superseded,failed)")); got != "[only-9] true []" {
				t.Errorf("ours, the foreign one, and locks: %s", got)
			}
		})
	}
}

func TestAStandbyFinishesWhatAKilledLeaderBegan(t *testing.T) {
	r := newRig(t)
	kill := r.mortal(nil, controller.Options{LeaderElection: true})
	r.put("Release", "app", inline(web("1"), tc.ConfigMap("old", "1")))
	r.awaitReady("release/app")
	r.run(nil, controller.Options{LeaderElection: true})
	r.put("Release", "app", inline(web("2"))+", soak: 3s")
	r.Await("secret/sh.helm.release.v1.app.v2", "metadata.labels.status", "pending-upgrade")
	kill()
	r.awaitReady("release/app")
	r.Expect("cm/old", "kind", "")
}

func TestShardsSplitTheWork(t *testing.T) {
	r := started(t)
	r.put("Release", "app", inline(tc.ConfigMap("a", "1")))
	r.awaitReady("release/app")
	r.Patch("release/app", fmt.Sprintf(`{"metadata":{"labels":{"landfall.dev/shard":"%s-b"}},"spec":{"source":{"inline":%q}}}`, r.Name, tc.ConfigMap("a", "2")))
	r.expectRest()
	r.Expect("cm/a", "data.value", "1")
	r.run(nil, controller.Options{Shard: r.Name + "-b"})
	r.Await("cm/a", "data.value", "2")
}

func TestARestartOfTheAPIServerLosesNothing(t *testing.T) {
	if os.Getenv("LANDFALL_TEST_REAL_NODES") != "" {
		t.Skip("it needs a sandbox of its own")
	}
	sandbox := tc.Start(t, "--nodes=1")
	r := rigOn(t, sandbox.Space(t))
	r.run(nil, controller.Options{})
	r.put("Release", "app", inline(web("1"), tc.ConfigMap("a", "1"))+", soak: 2s")
	r.Await("cm/a", "data.value", "1")
	sandbox.RestartAPIServer(t)
	r.awaitReady("release/app")
	r.Patch("cm/a", `{"data":{"value":"edited"}}`)
	r.Await("cm/a", "data.value", "1")

	// No other test runs beside this one, so every such goroutine is this release's.
	r.Delete("release/app")
	var stacks strings.Builder
	if !tc.Soon(func() bool {
		stacks.Reset()
		_ = pprof.Lookup("goroutine").WriteTo(&stacks, 1)
		return !strings.Contains(stacks.String(), "landfall/watch.") && !strings.Contains(stacks.String(), "runRelease")
	}) {
		t.Errorf("goroutines are left:\n%s", &stacks)
	}
}
