package controller_test

import (
	"archive/tar"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"k8s.io/client-go/rest"

	"landfall.dev/landfall/internal/controller"
	tc "landfall.dev/landfall/internal/testcluster"
)

func TestTheLifeOfARelease(t *testing.T) {
	r := started(t)
	r.put("Release", "app", inline(web("1"), tc.ConfigMap("a", "1")))
	r.awaitReady("release/app")
	r.expectRest()
	if code, out := landfall(t, r.Cluster, "rollback", "app", "-n", r.Name); code != 2 || !strings.Contains(out, "spec.rollbackTo") {
		t.Errorf("the command line fights the controller: %s", out)
	}

	r.put("Release", "app", inline(broken("2"), tc.ConfigMap("a", "2")))
	r.awaitCondition("release/app", "Stalled", "True RolledBack: Deployment/web: image")
	r.awaitCondition("release/app", "Healthy", "True")
	r.Expect("cm/a", "data.value", "1")
	r.expectRest()
	if code, out := landfall(t, r.Cluster, "reconcile", "app", "-n", r.Name); code != 1 || !strings.Contains(out, "RolledBack at revision 5") {
		t.Errorf("%d: %s", code, out)
	}

	fixed := inline(web("3"), tc.ConfigMap("a", "3"))
	r.put("Release", "app", fixed)
	r.awaitReady("release/app")
	for _, step := range []struct{ spec, ref, path, want string }{
		{"rollbackTo: 1", "cm/a", "data.value", "1"}, {"rollbackTo: 99", "release/app", "status.attempt.outcome", "Invalid"}, {"", "cm/a", "data.value", "3"},
		{"hibernate: true", "release/app", "status.phase", "Hibernated"}, {"hibernate: true", "deploy/web", "spec.replicas", "0"}, {"", "deploy/web", "status.readyReplicas", "1"},
	} {
		r.put("Release", "app", fixed+", "+step.spec)
		r.Await(step.ref, step.path, step.want)
	}
	r.put("Release", "app", inline(tc.ConfigMap("a", "4"))+", suspend: true")
	r.Await("release/app", "status.phase", "Suspended")
	r.Expect("cm/a", "data.value", "3")
	r.Delete("release/app")
	r.Await("release/app", "kind", "")
	if left := append(r.List("deploy", ""), r.List("secrets", "")...); len(left) > 0 {
		t.Errorf("left %v", left)
	}
	for _, request := range r.Requests(t) {
		own := request.ObjectRef.Resource == "events" || request.ObjectRef.Resource == "releases" || strings.Contains("get list watch", request.Verb)
		if request.ObjectRef.Namespace == r.Name && request.UserAgent == "landfall" && !own &&
			!strings.HasSuffix(request.ImpersonatedUser.Username, ":deployer") {
			t.Errorf("written as the controller: %+v", request)
		}
	}
}

func TestAFixPreemptsAWaitButNotAHook(t *testing.T) {
	r := started(t)
	needy := web("1") + "        envFrom: [{secretRef: {name: late}}]\n"
	r.put("Release", "app", inline(needy)+", patience: 10m, timeout: 10m")
	r.awaitCondition("release/app", "Reconciling", "Secret late does not exist")
	r.put("Release", "app", inline(web("2")))
	r.awaitReady("release/app")

	hook := strings.Replace(tc.Job("slow", 0, "helm.sh/hook: pre-install"), "name: job,", "name: job, envFrom: [{secretRef: {name: late}}],", 1)
	repository := chartServer(t, hook+tc.ConfigMap("b", "{{ .Values.v }}"))
	source := "source: {chart: {repository: '" + repository.URL + "', name: demo}}, patience: 10m, "
	r.put("Release", "hooked", source+"values: {v: one}")
	r.awaitCondition("release/hooked", "Reconciling", "Secret late does not exist")
	uid := r.Get("job/slow").At("metadata", "uid").Text()
	r.put("Release", "hooked", source+"values: {v: two}")
	r.awaitCondition("release/hooked", "Reconciling", "Secret late does not exist")
	r.Expect("job/slow", "metadata.uid", uid)
	r.Put("apiVersion: v1\nkind: Secret\nmetadata: {name: late}")
	r.Await("cm/b", "data.value", "two")
}

func TestAFailedRevisionThatHealsSaysSo(t *testing.T) {
	r := started(t)
	r.put("Release", "app", inline(web("1")+"        envFrom: [{secretRef: {name: late}}]\n")+", patience: 1s")
	r.awaitCondition("release/app", "Stalled", "True Failed")
	r.Put("apiVersion: v1\nkind: Secret\nmetadata: {name: late}")
	r.awaitCondition("release/app", "Released", "True Healed")
	r.awaitReady("release/app")
	r.Expect("release/app", "status.revision", "1")
	r.Expect("secret/sh.helm.release.v1.app.v1", "metadata.labels.status", "deployed")
}

func TestDrift(t *testing.T) {
	r := started(t)
	source := inline(tc.ConfigMap("a", "1"), tc.ConfigMap("free", "1"))
	r.put("Release", "app", source+", drift: {mode: Report}")
	r.awaitReady("release/app")
	r.Delete("cm/a")
	r.awaitCondition("release/app", "Healthy", "False Missing")
	r.awaitCondition("release/app", "Drifted", "ConfigMap/a was deleted")
	r.put("Release", "app", source+", drift: {ignore: [{paths: [/data], target: {name: free}}]}")
	r.awaitReady("release/app")
	r.Patch("cm/free", `{"data":{"value":"theirs"}}`)
	r.Patch("cm/a", `{"data":{"value":"theirs"}}`)
	r.Await("cm/a", "data.value", "1")
	if !tc.Soon(func() bool {
		r.Patch("cm/a", `{"data":{"value":"theirs"}}`)
		return strings.Contains(fmt.Sprint(r.Get("release/app").At("status", "conditions").Find("reason", "BackingOff").Raw()), "by-hand")
	}) {
		t.Error("no backoff that names the other manager")
	}
	r.Await("cm/a", "data.value", "1")
	r.Expect("cm/free", "data.value", "theirs")
	r.Expect("release/app", "status.revision", "1")
}

func TestDependencies(t *testing.T) {
	r := started(t)
	r.put("Release", "a", inline(tc.ConfigMap("a", "1"))+", dependsOn: [{name: b}]")
	r.put("Release", "b", inline(tc.ConfigMap("b", "1"))+", dependsOn: [{name: a}]")
	r.awaitCondition("release/a", "Stalled", "a → b → a")
	r.awaitCondition("release/b", "Stalled", "b → a → b")
	r.put("Release", "b", inline(tc.ConfigMap("b", "1"))+", dependsOn: [{kind: Deployment, name: web}]")
	r.awaitCondition("release/a", "Ready", "DependencyNotReady")
	r.Expect("cm/a", "kind", "")
	r.Put(web("1"))
	r.awaitReady("release/a")
	r.put("Release", "a", inline(tc.ConfigMap("a", "2"))+", dependsOn: [{name: b, namespace: default}]")
	r.awaitCondition("release/a", "Stalled", "do not cross namespaces")
	r.put("Release", "a", inline(tc.ConfigMap("a", "1"))+", healthChecks: [{kind: Deployment, name: web}]")
	r.awaitReady("release/a")
	r.Delete("deploy/web")
	r.awaitCondition("release/a", "Healthy", "False Missing: Deployment/web")
}

type repository struct {
	*httptest.Server
	archives atomic.Int32
	down     atomic.Bool
}

func chartServer(t *testing.T, template string) *repository {
	served := &repository{}
	served.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if served.down.Load() {
			http.NotFound(w, r)
		} else if r.URL.Path == "/index.yaml" {
			_, _ = io.WriteString(w, "entries: {demo: [{version: 1.0.0, urls: [demo.tgz]}]}")
		} else {
			served.archives.Add(1)
			zipped := gzip.NewWriter(w)
			packed := tar.NewWriter(zipped)
			_ = packed.AddFS(
				fstest.MapFS{
					"demo/Chart.yaml":       {Data: []byte("{apiVersion: v2, name: demo, version: 1.0.0}")},
					"demo/templates/a.yaml": {Data: []byte(template)},
				},
			)
			_, _ = packed.Close(), zipped.Close()
		}
	}))
	t.Cleanup(served.Close)
	return served
}

func TestSourcesAndValues(t *testing.T) {
	r := started(t)
	served := chartServer(t, tc.ConfigMap("{{ .Release.Name }}", "{{ .Values.a }} {{ .Values.b }}"))
	spec := "source: {chart: {repository: '" + served.URL + "', name: demo}}, interval: 1s, values: {b: inline}, valuesFrom: [{kind: ConfigMap, name: given, key: value, targetPath: a}]"
	r.put("Release", "app", spec)
	r.put("Release", "twin", spec+", deletionPolicy: Orphan, patches: [{target: {kind: ConfigMap}, patch: '- {op: add, path: /data/patched, value: here}'}]")
	r.awaitCondition("release/app", "Ready", "ConfigMap/given: does not exist")
	for _, value := range []string{"one", "two"} {
		r.Put(tc.ConfigMap("given", value))
		r.Await("cm/app", "data.value", value+" inline")
		r.Await("cm/twin", "data.value", value+" inline")
	}
	if r.Expect("cm/twin", "data.patched", "here"); served.archives.Load() != 1 {
		t.Errorf("fetched %d times", served.archives.Load())
	}
	served.down.Store(true)
	r.awaitCondition("release/app", "SourceReady", "False")
	r.awaitReady("release/app")
	r.Delete("release/twin")
	r.Await("release/twin", "kind", "")
	r.Expect("cm/twin", "data.value", "two inline")
	r.expectRest()
}

func TestPassingErrorsAreRetriedAndCountedAcrossARestart(t *testing.T) {
	r := newRig(t)
	stop := r.run(nil, controller.Options{})
	r.put("Release", "app", inline("apiVersion: absent.example.com/v1\nkind: Thing\nmetadata: {name: a}\n")+", retries: 2")
	r.Await("release/app", "status.attempt.failures", "2")
	stop()
	r.run(nil, controller.Options{})
	if !tc.Soon(func() bool {
		failures := r.Get("release/app").At("status", "attempt", "failures").Int()
		if failures < 2 {
			t.Fatal("the count began anew")
		}
		return failures == 3
	}) {
		t.Fatal("no third attempt")
	}
	r.awaitCondition("release/app", "Stalled", "gave up after 3 attempts")
}

func TestATenantGetsNoMoreThanItsAccountMay(t *testing.T) {
	r := newRig(t)
	var posted sync.Map
	hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		posted.Store(string(body), true)
	}))
	defer hook.Close()
	r.run(nil, controller.Options{NotifyURL: hook.URL, NotifyFormat: "slack"})
	secret := "---\napiVersion: v1\nkind: Secret\nmetadata: {name: db}\nstringData: {values.yaml: 'password: planted-MARKER'}\n"
	r.Put(web("1") + secret)
	r.put("Release", "app", "serviceAccountName: default, "+inline(tc.Job("tattler", 1, "")))
	r.put("Monitor", "peek", "serviceAccountName: default, objects: [{kind: Deployment, name: web}]")
	r.awaitCondition("release/app", "Stalled", "AccessDenied")
	r.awaitCondition("monitor/peek", "Healthy", "Unknown")
	r.Put(
		"apiVersion: rbac.authorization.k8s.io/v1\nkind: RoleBinding\nmetadata: {name: more}\nroleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: deployer}\nsubjects: [{kind: ServiceAccount, name: default}]",
	)
	r.awaitReady("monitor/peek")
	r.awaitCondition("release/app", "Stalled", "exited with code 1")

	served := chartServer(t, tc.Workload("Deployment", "leaky", "{{ .Values.password }}", "1"))
	r.put("Release", "leaky", "source: {chart: {repository: '"+served.URL+"', name: demo}}, valuesFrom: [{kind: Secret, name: db}]")
	r.awaitCondition("release/leaky", "Stalled", "invalid image name")
	r.Put(
		"apiVersion: v1\nkind: Secret\nmetadata: {name: remote}\nstringData: {value: 'users: [{name: a, user: {token: planted-MARKER, exec: {command: absent}}}]'}",
	)
	r.put("Release", "remote", inline(tc.ConfigMap("a", "1"))+", kubeConfig: {secretRef: {name: remote}}")
	r.awaitCondition("release/remote", "Stalled", "may not use exec")

	shown := ""
	if !tc.Soon(func() bool {
		shown = fmt.Sprint(
			r.Get("release/app").At("status").Raw(),
			r.Get("release/leaky").At("status").Raw(),
			r.Get("release/remote").At("status").Raw(),
			r.Get("events").Raw(),
		)
		posted.Range(func(body, _ any) bool { shown += body.(string); return true })
		return strings.Contains(shown, `"text":"Release `+r.Name+`/remote is Failed`)
	}) || strings.Contains(shown, "MARKER") || strings.Contains(shown, "last words") {
		t.Error(shown)
	}
	r.Delete("rolebinding/more")
	r.awaitCondition("monitor/peek", "Healthy", "Unknown")
}

func TestAReleaseGoesToAnotherCluster(t *testing.T) {
	r := started(t)
	var used atomic.Bool
	text, _ := os.ReadFile(tc.WriteKubeconfig(t, func() *rest.Config {
		config := tc.Through(t, func(w http.ResponseWriter, request *http.Request, forward http.Handler) {
			used.Store(true)
			forward.ServeHTTP(w, request)
		})
		config.BearerToken = "any"
		return config
	}()))
	r.Put(fmt.Sprintf("apiVersion: v1\nkind: Secret\nmetadata: {name: remote}\nstringData: {value: %q}", text))
	r.put("Release", "app", inline(web("1"))+", kubeConfig: {secretRef: {name: remote}}")
	if r.awaitReady("release/app"); !used.Load() {
		t.Error("the kubeconfig was not used")
	}
}

func TestStuckReleasesDelayNobody(t *testing.T) {
	r := started(t)
	silent := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { <-t.Context().Done() }))
	t.Cleanup(silent.Close)
	chartAt := func(address string) string { return "source: {chart: {repository: '" + address + "', name: demo}}" }
	for i := range 40 {
		r.put("Release", fmt.Sprint("silent-", i), chartAt(fmt.Sprint(silent.URL, "/", i)))
	}
	r.put("Release", "greedy", chartAt(chartServer(t, `{{ repeat 4000000000 "x" }}`).URL))
	r.put("Release", "app", chartAt(chartServer(t, tc.ConfigMap("a", "{{ (lookup `v1` `ServiceAccount` .Release.Namespace `deployer`).metadata.name }}")).URL))
	r.awaitReady("release/app")
	r.Expect("cm/a", "data.value", "deployer")
	r.awaitCondition("release/silent-0", "Ready", "Fetching")
	r.awaitCondition("release/greedy", "Stalled", "memory that rendering takes is over the limit")
}
