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
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"landfall.dev/landfall/internal/controller"
	tc "landfall.dev/landfall/internal/testcluster"
)

var (
	sequences = flag.Int("sequences", 3, "how many random sequences to run through the faulty proxy")
	firstSeed = flag.Int("seed", 1, "the seed of the first sequence")
)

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
	for seed := *firstSeed; seed < *firstSeed+*sequences; seed++ {
		t.Run(strconv.Itoa(seed), func(t *testing.T) { newRig(t).playSequence(rand.New(rand.NewPCG(uint64(seed), 0))) })
	}
}

func (r rig) playSequence(random *rand.Rand) {
	kill := r.mortal(tc.Faults(random.Uint64(), 8), controller.Options{})
	revision := func(version string, workload func(string) string) string {
		return "retries: 9, " + inline(workload(version), tc.Claim("data"), tc.ConfigMap("only-"+version, version))
	}
	r.Put(tc.ConfigMap("foreign", "1"))
	r.put("Release", "app", revision("0", web))
	r.awaitReady("release/app")
	claim := r.Get("pvc/data").At("metadata", "uid").Text()
	for step := 1; step <= 6; step++ {
		action, version := []string{"apply", "broken apply", "rollback", "hibernate", "delete", "edit", "kill"}[random.IntN(7)], strconv.Itoa(step)
		patient := random.IntN(3) == 0
		r.t.Log(action, patient)
		switch action {
		case "apply":
			r.put("Release", "app", revision(version, web))
		case "broken apply":
			r.put("Release", "app", revision(version, broken))
		case "rollback":
			r.put("Release", "app", revision(version, web)+", rollbackTo: 1")
		case "hibernate":
			r.put("Release", "app", revision(version, web)+", hibernate: true")
		case "delete":
			r.Delete("release/app")
			r.Await("release/app", "kind", "")
			r.expectObjects("[] true []")
		case "edit":
			r.Delete("deploy/web")
		case "kill":
			kill()
			kill = r.mortal(tc.Faults(random.Uint64(), 8), controller.Options{})
		}
		time.Sleep(time.Duration(random.IntN(500)) * time.Millisecond)
		if patient && action == "apply" {
			r.awaitReady("release/app")
			r.Expect("deploy/web", "status.readyReplicas", "1")
			r.expectObjects("[only-" + version + "] true []")
		} else if patient && action == "broken apply" {
			r.awaitCondition("release/app", "Stalled", "True")
			if r.Get("release/app").At("status", "phase").Text() == "RolledBack" {
				r.awaitCondition("release/app", "Healthy", "True")
				r.Expect("cm/only-"+version, "kind", "")
			}
		}
		obj := r.Get("release/app")
		ready := obj.Condition("Ready")
		if action == "broken apply" && ready.At("status").True() && ready.At("observedGeneration").Int() == obj.At("metadata", "generation").Int() {
			r.t.Fatalf("a broken revision is Ready: %v", obj.Raw())
		}
		r.Expect("pvc/data", "metadata.uid", claim)
		r.Expect("pvc/data", "metadata.deletionTimestamp", "")
	}
	r.put("Release", "app", revision("9", web))
	r.awaitReady("release/app")
	r.Expect("deploy/web", "status.readyReplicas", "1")
	r.expectObjects("[only-9] true []")
}

// expectObjects takes the release's ConfigMaps, whether the foreign one exists, and the locks.
func (r rig) expectObjects(want string) {
	r.t.Helper()
	got := fmt.Sprint(
		r.List("cm", "app.kubernetes.io/managed-by"),
		r.Get("cm/foreign").Exists(),
		r.List("secrets", "status notin (deployed,superseded,failed)"),
	)
	if got != want {
		r.t.Errorf("got %s, want %s: %v", got, want, r.Get("release/app").At("status").Raw())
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

func TestAControllerThatCannotListStopsWhenToldTo(t *testing.T) {
	r := newRig(t)
	asked := make(chan struct{})
	ask := sync.OnceFunc(func() { close(asked) })
	kill := r.mortal(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		ask()
		tc.Refuse(w, http.StatusForbidden, "Forbidden")
	}, controller.Options{})
	<-asked
	var stopped atomic.Bool
	go func() { kill(); stopped.Store(true) }()
	if !tc.Soon(stopped.Load) {
		t.Fatal("it goes on")
	}
}

// withExpiredToken starts a controller whose affected requests get a 401 until renew is called.
func (r *rig) withExpiredToken(affected func(*http.Request) bool) (renew func()) {
	var renewed atomic.Bool
	r.mortal(func(w http.ResponseWriter, request *http.Request, forward http.Handler) {
		if !renewed.Load() && affected(request) {
			tc.Refuse(w, http.StatusUnauthorized, "Unauthorized")
		} else {
			forward.ServeHTTP(w, request)
		}
	}, controller.Options{})
	return func() { renewed.Store(true) }
}

func TestAnExpiredTokenIsAPassingError(t *testing.T) {
	r := newRig(t)
	renew := r.withExpiredToken(func(request *http.Request) bool {
		return strings.Contains(request.URL.Path, "/secrets")
	})
	r.put("Release", "app", inline(tc.ConfigMap("a", "1")))
	r.awaitCondition("release/app", "Reconciling", "they may have expired")
	renew()
	r.awaitReady("release/app")
}

func TestWhatCouldNotBePrunedIsTriedAgainAndWhatIsKeptIsTold(t *testing.T) {
	r := newRig(t)
	renew := r.withExpiredToken(func(request *http.Request) bool {
		return request.Method == http.MethodDelete && strings.HasSuffix(request.URL.Path, "/old")
	})
	r.put("Release", "app", inline(tc.ConfigMap("old", "1"), tc.Claim("data")))
	r.awaitReady("release/app")
	r.put("Release", "app", inline(tc.ConfigMap("new", "1")))
	r.awaitCondition("release/app", "Reconciling", "True Retrying")
	renew()
	r.awaitReady("release/app")
	r.Expect("cm/old", "kind", "")
	r.Expect("release/app", "status.revision", "2")
	if !tc.Soon(func() bool {
		return strings.Contains(fmt.Sprint(r.Get("events").Raw()), "PersistentVolumeClaim/data: it may hold data")
	}) {
		t.Error("no Event tells of the claim")
	}
}
