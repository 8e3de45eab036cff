package watch_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"

	"landfall.dev/landfall/diagnose"
	"landfall.dev/landfall/gate"
	"landfall.dev/landfall/health"
	"landfall.dev/landfall/internal/manifest"
	tc "landfall.dev/landfall/internal/testcluster"
	"landfall.dev/landfall/watch"
)

func TestMain(m *testing.M) { os.Exit(tc.Main(m)) }

func newSpace(t *testing.T) tc.Space {
	t.Parallel()
	return tc.NewSpace(t)
}

// follow opens a view of manifests, which need not have been applied.
func follow(s tc.Space, config *rest.Config, manifests string) *watch.View {
	docs, err := manifest.Parse("test", []byte(manifests))
	watcher, _ := watch.New(config, watch.Options{})
	var objects []*unstructured.Unstructured
	for _, doc := range docs {
		doc.Object.SetNamespace(s.Name)
		objects = append(objects, doc.Object)
	}
	view, openErr := watcher.Watch(s.T.Context(), watch.Request{Objects: objects})
	if err != nil || openErr != nil {
		s.T.Fatal(err, openErr)
	} else if _, err := view.Sync(s.T.Context()); err != nil {
		s.T.Fatal(err)
	}
	return view
}

func becomes(t *testing.T, view *watch.View, status health.Status, reason string) diagnose.Report {
	t.Helper()
	for deadline := time.After(time.Minute); ; {
		report := view.Reports()[0]
		if report.Status == status && strings.Contains(report.Reason, reason) && (len(report.Causes) == 0 || !report.Causes[0].AwaitsEvidence) {
			return report
		}
		select {
		case <-view.Changed():
		case <-deadline:
			t.Fatalf("never %s %s: %+v", status, reason, report)
		}
	}
}

func scripted(manifest, annotation string) string {
	return strings.Replace(manifest, "    metadata: {labels:", "    metadata: {annotations: {sandbox.landfall.dev/"+annotation+"}, labels:", 1)
}

func TestAJobThatItsTTLRemovedKeepsTheOutcomeThatWasSeen(t *testing.T) {
	for exit, want := range []health.Status{health.Healthy, health.Failed} {
		t.Run(string(want), func(t *testing.T) {
			s := newSpace(t)
			job := strings.Replace(tc.Job("once", exit, ""), "backoffLimit: 0", "backoffLimit: 0\n  ttlSecondsAfterFinished: 0", 1)
			view := follow(s, tc.Config(t), job)
			s.Put(job)
			s.Await("job/once", "kind", "")
			becomes(t, view, want, "")
			becomes(t, follow(s, tc.Config(t), job), health.Unknown, watch.ReasonExpired)
		})
	}
}

func TestAFailedReadIsUnknownAndWatchingResumes(t *testing.T) {
	s := newSpace(t)
	var down atomic.Bool
	before, cut := context.WithCancel(t.Context())
	view := follow(s, tc.Through(t, func(w http.ResponseWriter, r *http.Request, forward http.Handler) {
		if down.Load() {
			tc.Refuse(w, http.StatusInternalServerError, "InternalError")
		} else if before.Err() == nil && r.URL.Query().Has("watch") {
			forward.ServeHTTP(w, r.WithContext(before))
		} else {
			forward.ServeHTTP(w, r)
		}
	}), tc.ConfigMap("a", "1"))
	s.Put(tc.ConfigMap("a", "1"))
	becomes(t, view, health.Healthy, "")
	down.Store(true)
	cut()
	becomes(t, view, health.Unknown, watch.ReasonReadFailed)
	down.Store(false)
	becomes(t, view, health.Healthy, "")
	s.Delete("cm/a")
	becomes(t, view, health.Missing, "")
}

func TestAStalledWatchIsRenewedDuringAWait(t *testing.T) {
	s := newSpace(t)
	var watches atomic.Int32
	view := follow(s, tc.Through(t, func(w http.ResponseWriter, r *http.Request, forward http.Handler) {
		if r.URL.Query().Has("watch") && watches.Add(1) == 1 {
			_ = http.NewResponseController(w).Flush()
			<-r.Context().Done()
			return
		}
		forward.ServeHTTP(w, r)
	}), tc.ConfigMap("a", "1"))
	s.Put(tc.ConfigMap("a", "1"))
	if verdict, err := view.Await(t.Context(), watch.Wait{Options: gate.Options{Timeout: 90 * time.Second}}); err != nil || verdict.Outcome != gate.Passed {
		t.Errorf("%v, %+v", err, verdict)
	}
}

func TestANewUIDIsANewObject(t *testing.T) {
	s := newSpace(t)
	view := follow(s, tc.Config(t), tc.Job("once", 1, ""))
	s.Put(tc.Job("once", 1, ""))
	becomes(t, view, health.Failed, "")
	s.Delete("job/once")
	s.Put(tc.Job("once", 0, ""))
	if report := becomes(t, view, health.Healthy, ""); len(report.Causes) > 0 {
		t.Errorf("its predecessor's causes stay: %+v", report.Causes)
	}
}

func TestWhatIsNoFailure(t *testing.T) {
	web := tc.Workload("Deployment", "web", tc.Image, "1")
	for name, c := range map[string]struct {
		manifest string
		then     func(tc.Space)
	}{
		"a claim that no pod uses": {manifest: strings.NewReplacer(`, annotations: {landfall.dev/wait: "false"}`, "", "spec: {", "spec: {storageClassName: late, ").Replace(tc.Claim("data"))},
		"an evicted pod": {web, func(s tc.Space) {
			s.Await("deploy/web", "status.readyReplicas", "1")
			s.Patch("pod/"+s.List("pods", "")[0]+"/status", `{"status":{"phase":"Failed","reason":"Evicted","message":"The node was low on resource: memory."}}`)
		}},
		"the pods of the revision before": {tc.Workload("Deployment", "web", tc.MissingImage, "1"), func(s tc.Space) {
			s.Await("deploy/web", "status.replicas", "1")
			s.Put(web)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSpace(t)
			s.Put(
				"apiVersion: storage.k8s.io/v1\nkind: StorageClass\nmetadata: {name: late}\nprovisioner: example.com/none\nvolumeBindingMode: WaitForFirstConsumer\n" + c.manifest,
			)
			if c.then != nil {
				c.then(s)
			}
			if verdict, err := follow(s, tc.Config(t), c.manifest).Await(t.Context(), watch.Wait{}); err != nil || verdict.Outcome != gate.Passed {
				t.Errorf("%v, %+v", err, verdict)
			}
		})
	}
}

func TestAJobThatAQueueSuspendedBlocks(t *testing.T) {
	s := newSpace(t)
	job := tc.Job("queued", 0, "")
	s.Put(strings.Replace(job, "backoffLimit: 0", "suspend: true", 1))
	becomes(t, follow(s, tc.Config(t), job), health.Progressing, diagnose.ReasonQueued)
}

func TestCrashesOfEveryPodAreOneCauseWithAMaskedLog(t *testing.T) {
	s := newSpace(t)
	set := scripted(tc.Workload("StatefulSet", "db", tc.Image, "1"), `app: '{exit: 3, log: "cannot log in with hunter2-hunter2"}'`)
	set = strings.NewReplacer(
		"\nspec:\n",
		"\nspec:\n  replicas: 3\n  podManagementPolicy: Parallel\n",
		`[sleep, "100000"]`,
		`[sh, -c, "echo cannot log in with $P; exit 3"]`,
	).Replace(
		set,
	) + "        envFrom: [{secretRef: {name: db}}]\n"
	s.Put("apiVersion: v1\nkind: Secret\nmetadata: {name: db}\nstringData: {P: hunter2-hunter2}\n" + set)
	view := follow(s, tc.Config(t), set)
	var causes []diagnose.Cause
	if !tc.Soon(func() bool {
		causes = becomes(t, view, health.Degraded, "Crashed").Causes
		return len(causes) == 1 && len(causes[0].Affected) == 3 && fmt.Sprint(causes[0].Log) == "[cannot log in with ***]"
	}) {
		t.Errorf("%+v", causes)
	}
}

func TestScriptedCauses(t *testing.T) {
	if os.Getenv("LANDFALL_TEST_REAL_NODES") != "" {
		t.Skip("the nodes are real")
	}
	for reason, annotation := range map[string]string{"OOMKilled": "app: '{oom: true, exit: 137}'", "MountFailed": "failed-mount: data"} {
		t.Run(reason, func(t *testing.T) {
			s := newSpace(t)
			web := scripted(
				tc.Workload("Deployment", "web", tc.Image, "1"),
				annotation,
			) + "      volumes: [{name: data, hostPath: {path: /absent, type: Directory}}]\n"
			s.Put(web)
			becomes(t, follow(s, tc.Config(t), web), health.Degraded, reason)
		})
	}
}

func TestAViewAtRestMakesNoRequest(t *testing.T) {
	s := newSpace(t)
	web := tc.Workload("Deployment", "web", tc.Image, "1")
	s.Put(web)
	var requests atomic.Int32
	view := follow(s, tc.Through(t, func(w http.ResponseWriter, r *http.Request, forward http.Handler) {
		if !r.URL.Query().Has("watch") {
			requests.Add(1)
		}
		forward.ServeHTTP(w, r)
	}), web)
	becomes(t, view, health.Healthy, "")
	_, _ = view.Sync(t.Context())
	before := requests.Load()
	for range 20 {
		time.Sleep(100 * time.Millisecond)
		view.Reports()
	}
	if requests.Load() != before {
		t.Errorf("%d requests", requests.Load()-before)
	}
}

func TestWhatAProbePrintsIsMaskedFromTheStart(t *testing.T) {
	s := newSpace(t)
	s.Put("apiVersion: v1\nkind: Secret\nmetadata: {name: db}\nstringData: {url: 'postgres://app:planted-MARKER@db'}")
	pod := `{apiVersion: v1, kind: Pod, metadata: {name: a, annotations: {sandbox.landfall.dev/a: '{fail: readiness, output: denied planted-MARKER}'}}, spec: {containers: [{
  name: a, image: "` + tc.Image + `", command: [sleep, "999"], envFrom: [{secretRef: {name: db}}], readinessProbe: {periodSeconds: 1, exec: {command: [sh, -c, "echo denied planted-MARKER; exit 1"]}}}]}}`
	view := follow(s, tc.Config(t), pod)
	s.Put(pod)
	if !tc.Soon(func() bool {
		shown := fmt.Sprint(view.Reports())
		if strings.Contains(shown, "MARKER") {
			t.Fatal(shown)
		}
		return strings.Contains(shown, "denied ***")
	}) {
		t.Error(view.Reports())
	}
}
