package release_test

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"landfall.dev/landfall/gate"
	"landfall.dev/landfall/internal/apply"
	"landfall.dev/landfall/internal/release"
	tc "landfall.dev/landfall/internal/testcluster"
	"landfall.dev/landfall/watch"
)

var (
	sequences = flag.Int("sequences", 6, "how many random sequences to run through the faulty proxy")
	firstSeed = flag.Int("seed", 1, "the seed of the first sequence")
)

func TestRandomSequencesThroughAFaultyProxy(t *testing.T) {
	t.Parallel()
	for seed := *firstSeed; seed < *firstSeed+*sequences; seed++ {
		t.Run(strconv.Itoa(seed), func(t *testing.T) { playSequence(newRig(t), uint64(seed)) })
	}
}

func playSequence(r rig, seed uint64) {
	random := rand.New(rand.NewPCG(seed, 0))
	r.Put(strings.Replace(tc.ConfigMap("foreign", "1"), "{name: foreign}", "{name: foreign, labels: {app: web}}", 1))
	r.passes(revision(0, web))
	claim := r.Get("pvc/data").At("metadata", "uid").Text()
	for step := 1; step <= 5; step++ {
		var result *release.Result
		name := []string{"apply", "broken apply", "rollback", "hibernate", "delete", "edit"}[random.IntN(6)]
		write := 1 + random.IntN(30) // past the last write, the run is not killed
		r.T.Logf("%s, killed at write %d", name, write)
		r.dying(write, tc.Faults(random.Uint64(), 6), func(ctx context.Context, victim rig) {
			switch name {
			case "apply":
				result, _ = victim.Apply(ctx, revision(step, web))
			case "broken apply":
				result, _ = victim.Apply(ctx, revision(step, broken))
			case "rollback":
				result, _ = victim.Rollback(ctx, 0)
			case "hibernate":
				_, _ = victim.Hibernate(ctx)
			case "delete":
				_, _ = victim.Release.Delete(ctx, false)
			case "edit":
				r.Space.Delete("cm/shared")
				r.Space.Delete("deploy/web")
			}
		})
		if web := r.Get("deploy/web"); result.Passed() || result != nil && result.Rollback.Passed() {
			image := web.At("spec", "template", "spec", "containers").First().At("image").Text()
			if image != tc.Image || web.At("status", "readyReplicas").Int() < 1 || name == "broken apply" && result.Passed() {
				r.T.Fatalf("a healthy verdict on %v", web.Raw())
			}
		}
		r.Expect("cm/foreign", "data.value", "1")
		r.Expect("pvc/data", "metadata.uid", claim)
		r.Expect("pvc/data", "metadata.deletionTimestamp", "")
	}
	// Any operation ends a dead one, and only then is it settled which revision was the last healthy one.
	if _, err := r.Test(r.T.Context(), func(string) bool { return false }); err == nil && r.history().Healthy() != nil {
		r.ends(gate.Passed)(r.Rollback(r.T.Context(), r.history().Healthy().Version))
		r.expectObjects("cm", fmt.Sprintf("only-%s shared", r.Get("cm/shared").At("data", "value").Text()))
	}
	r.passes(revision(9, web))
	r.expectObjects("cm", "only-9 shared")
	if r.history().Busy() != nil {
		r.T.Error("a lock is left")
	}
}

// A local clock that is ten minutes ahead looks like a server whose Date is ten minutes behind.
func TestALockIsJudgedByTheClustersClock(t *testing.T) {
	r := newRig(t)
	ahead := func(w http.ResponseWriter, request *http.Request, forward http.Handler) {
		forward.ServeHTTP(dated{w, time.Now().Add(-10 * time.Minute)}, request)
	}
	r = r.through(tc.Through(t, ahead))
	var expires time.Time
	r.Observer = onReports(func() { _, expires = r.history().Busy().Holder() })
	r.passes(plain(tc.ConfigMap("a", "1")))
	if off := time.Until(expires); off > -9*time.Minute || off < -11*time.Minute {
		t.Errorf("the lock expires %s from the local time", off)
	}
}

type dated struct {
	http.ResponseWriter
	date time.Time
}

func (d dated) Unwrap() http.ResponseWriter { return d.ResponseWriter }

func (d dated) WriteHeader(code int) {
	d.Header().Set("Date", d.date.UTC().Format(http.TimeFormat))
	d.ResponseWriter.WriteHeader(code)
}

func TestAWebhookThatIsNotUpYetIsWaitedFor(t *testing.T) {
	r := newRig(t)
	var refusals atomic.Int32
	r = r.through(tc.Through(t, func(w http.ResponseWriter, request *http.Request, forward http.Handler) {
		if strings.HasSuffix(request.URL.Path, "/configmaps/a") && refusals.Add(1) <= 4 {
			tc.Refuse(w, http.StatusInternalServerError, "failed calling webhook: connection refused")
		} else if strings.HasSuffix(request.URL.Path, "/configmaps/b") && refusals.Add(100) > 0 {
			tc.Refuse(w, http.StatusBadRequest, "admission webhook denied the request")
		} else {
			forward.ServeHTTP(w, request)
		}
	}))
	r.passes(plain(tc.ConfigMap("a", "1")))
	if r.expectCause(r.fails(plain(tc.ConfigMap("a", "1"), tc.ConfigMap("b", "1"))), "denied"); refusals.Load() != 105 {
		t.Errorf("a lasting refusal was tried again: %d", refusals.Load())
	}
}

func TestANamespaceThatIsBeingDeleted(t *testing.T) {
	r := newRig(t)
	r.Put(strings.Replace(tc.ConfigMap("holds", "1"), "{name: holds}", "{name: holds, finalizers: [example.com/hold]}", 1))
	r.Space.Delete("ns/" + r.Space.Name)
	r.Await("ns/"+r.Space.Name, "status.phase", "Terminating")
	tc.Soon(func() bool { return len(r.List("cm", "")) == 0 })
	r.refuses(plain(web("1")), "is being deleted")
}

func TestAnAggregatedAPIThatIsDownHoldsUpOnlyItsOwnKinds(t *testing.T) {
	r := newRig(t)
	group := r.Space.Name + ".example.com"
	service := fmt.Sprintf(
		"---\napiVersion: apiregistration.k8s.io/v1\nkind: APIService\nmetadata: {name: v1.%s}\nspec: {group: %[1]s, version: v1, groupPriorityMinimum: 1, versionPriority: 1, insecureSkipTLSVerify: true, service: {name: none, namespace: %s}}\n",
		group,
		r.Space.Name,
	)
	r.Put(service)
	defer r.Space.Delete("apiservice/v1." + group)
	if !tc.Soon(func() bool {
		api, _ := r.Release.Client.Rediscover(t.Context())
		return api.Down(group)
	}) {
		t.Fatal("discovery never showed the group")
	}
	r.passes(chart(nil, "templates/a.yaml", web("1")))
	r.refuses(plain("apiVersion: "+group+"/v1\nkind: Thing\nmetadata: {name: a}\n"), "does not answer")
}

func TestAServerThatHasJustRestartedMayRefuseForAMoment(t *testing.T) {
	r := newRig(t)
	var writes atomic.Int32
	r = r.through(tc.Through(t, func(w http.ResponseWriter, request *http.Request, forward http.Handler) {
		if !strings.HasSuffix(request.URL.Path, "/configmaps/a") || writes.Add(1) > 3 {
			forward.ServeHTTP(w, request)
		} else if writes.Load() == 1 {
			w.WriteHeader(http.StatusBadGateway)
		} else {
			tc.Refuse(w, http.StatusForbidden, `User "a" cannot patch`)
		}
	}))
	r.passes(plain(tc.ConfigMap("a", "1")))
}

func TestAWriteWhoseReplyWasLostCountsAlthoughItsRetryIsRefused(t *testing.T) {
	r := newRig(t)
	var writes atomic.Int32
	r = r.through(tc.Through(t, func(w http.ResponseWriter, request *http.Request, forward http.Handler) {
		if request.Method != http.MethodPatch || !strings.HasSuffix(request.URL.Path, "/configmaps/b") {
			forward.ServeHTTP(w, request)
		} else if writes.Add(1) == 1 {
			forward.ServeHTTP(httptest.NewRecorder(), request)
			panic(http.ErrAbortHandler)
		} else {
			tc.Refuse(w, http.StatusBadRequest, "Denied")
		}
	}))
	r.passes(plain(tc.ConfigMap("a", "1")))
	r.fails(plain(tc.ConfigMap("a", "1"), tc.ConfigMap("b", "1")))
	r.expectObjects("cm", "a")
}

func TestPruningDoesNotTrustAWatchThatHasStalled(t *testing.T) {
	r := newRig(t)
	r.passes(plain(tc.ConfigMap("a", "1"), tc.ConfigMap("moved", "1"), tc.ConfigMap("unseen", "1")))
	unseen := r.Get("cm/unseen").At("metadata", "annotations").Raw()
	r.Space.Delete("cm/unseen")
	r = r.through(tc.Through(t, func(w http.ResponseWriter, request *http.Request, forward http.Handler) {
		if request.URL.Query().Has("watch") && strings.HasSuffix(request.URL.Path, "/configmaps") {
			_ = http.NewResponseController(w).Flush()
			<-request.Context().Done()
		} else {
			forward.ServeHTTP(w, request)
		}
	}))
	r.Watcher = watch.On(r.Release.Client, watch.Options{Shared: true})
	r.Observer = onReports(sync.OnceFunc(func() {
		marks, _ := json.Marshal(unseen)
		r.Put(strings.Replace(tc.ConfigMap("unseen", "1"), "{name: unseen}", "{name: unseen, annotations: "+string(marks)+"}", 1))
		r.Patch("cm/moved", `{"metadata":{"annotations":{"meta.helm.sh/release-name":"other"}}}`)
	}))
	result := r.passes(plain(tc.ConfigMap("a", "2")))
	r.expectAction(result, "ConfigMap/moved", apply.Keep)
	r.Expect("cm/moved", "data.value", "1")
	r.Expect("cm/unseen", "kind", "")
}
