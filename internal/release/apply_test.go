package release_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	rbac "k8s.io/api/rbac/v1"

	"landfall.dev/landfall/gate"
	"landfall.dev/landfall/internal/apply"
	"landfall.dev/landfall/internal/release"
	tc "landfall.dev/landfall/internal/testcluster"
)

// respelt has values that the server writes in its own way, or leaves out.
const respelt = `---
apiVersion: apps/v1
kind: Deployment
metadata: {name: odd, creationTimestamp: null, annotations: {}}
spec:
  replicas: 1
  selector: {matchLabels: {app: odd}}
  template:
    metadata: {labels: {app: odd}}
    spec:
      hostNetwork: false
      tolerations: []
      nodeSelector: {}
      terminationGracePeriodSeconds: 0
      containers:
      - name: app
        image: localhost:5000/box:1
        command: [sleep, "100000"]
        env: [{name: EMPTY, value: ""}, {name: MODE, value: fast}]
        ports: [{containerPort: 80}]
        resources: {requests: {cpu: 0.001, memory: 1024Ki}}
        readinessProbe: {exec: {command: ["true"]}, initialDelaySeconds: 0}
---
apiVersion: v1
kind: Secret
metadata: {name: odd}
stringData: {password: hunter2-hunter2}
`

func TestAnApplyThatChangesNothingWritesNothing(t *testing.T) {
	r := newRig(t)
	source := chart(
		nil,
		"templates/a.yaml",
		respelt+tc.ConfigMap("rev", "{{ .Release.Revision }} {{ .Release.IsInstall }}"),
		"templates/hook.yaml",
		tc.Job("migrate", 0, `helm.sh/hook: "pre-install,pre-upgrade"`),
	)
	r.passes(source)
	before := r.Writes("landfall")
	if result := r.passes(source); result.NewRevision || len(result.Hooks) > 0 || len(result.Objects) != 3 || r.Writes("landfall") != before {
		t.Errorf("%d writes, and %+v", r.Writes("landfall")-before, result)
	}
}

func TestEditsByHandAreTakenBackWithoutARevision(t *testing.T) {
	r := newRig(t)
	source := plain(respelt, tc.ConfigMap("gone", "a"), tc.ConfigMap("emptied", "a"))
	r.passes(source)
	r.Patch("deploy/odd/scale", `{"spec":{"replicas":3}}`)
	r.Patch("secret/odd", `{"stringData":{"password":"other"}}`)
	r.Patch("cm/emptied", `{"data":null}`)
	r.Space.Delete("cm/gone")
	result := r.passes(source)
	if drift := change(result, "Deployment/odd").Drift; fmt.Sprint(drift) != "[spec.replicas (changed by by-hand)]" || result.NewRevision {
		t.Errorf("took back %v in %+v", drift, result)
	}
	r.Expect("deploy/odd", "spec.replicas", "1")
	r.Expect("secret/odd", "data.password", "aHVudGVyMi1odW50ZXIy")
	r.Expect("cm/gone", "data.value", "a")
	r.Expect("cm/emptied", "data.value", "a")
	r.expectStatuses("deployed")
}

func withReplicas(manifest string, count int) string {
	return strings.Replace(manifest, "\nspec:\n", fmt.Sprintf("\nspec:\n  replicas: %d\n", count), 1)
}

const autoscaler = `---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec: {minReplicas: 1, maxReplicas: 9, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}
`

func TestTheLiveCountOfReplicasIsKeptForAnAutoscaler(t *testing.T) {
	t.Run("dropped from the manifest", func(t *testing.T) {
		r := newRig(t)
		r.passes(plain(withReplicas(web("1"), 3)))
		r.passes(plain(web("1"), autoscaler))
		r.Expect("deploy/web", "spec.replicas", "3")
	})
	t.Run("still in the manifest, with an autoscaler from elsewhere", func(t *testing.T) {
		r := newRig(t)
		r.passes(plain(withReplicas(web("1"), 1)))
		r.Put(autoscaler)
		r.Patch("deploy/web/scale", `{"spec":{"replicas":2}}`)
		r.passes(plain(withReplicas(web("2"), 1)))
		r.Expect("deploy/web", "spec.replicas", "2")
	})
}

func TestHibernateAndWake(t *testing.T) {
	r := newRig(t)
	cron := "---\napiVersion: batch/v1\nkind: CronJob\nmetadata: {name: nightly}\nspec: {schedule: '0 0 1 1 *', jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}}}\n"
	set := strings.Replace(
		withReplicas(tc.Workload("StatefulSet", "db", tc.Image, "1"), 2),
		"  selector:",
		"  persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}\n  selector:",
		1,
	)
	r.passes(plain(web("1"), autoscaler, set, cron))
	r.Patch("deploy/web/scale", `{"spec":{"replicas":3}}`)
	for range 2 {
		r.ends(gate.Passed)(r.Hibernate(t.Context()))
	}
	r.Expect("deploy/web", "spec.replicas", "0")
	r.Expect("sts/db", "spec.replicas", "0")
	r.Expect("sts/db", "spec.persistentVolumeClaimRetentionPolicy.whenScaled", "Retain")
	r.Expect("cronjob/nightly", "spec.suspend", "true")
	r.ends(gate.Passed)(r.Wake(t.Context()))
	r.Expect("deploy/web", "status.readyReplicas", "3")
	r.Expect("sts/db", "status.readyReplicas", "2")
	r.Expect("cronjob/nightly", "spec.suspend", "false")
	r.expectStatuses("deployed")
}

func TestAChangeToAnImmutableField(t *testing.T) {
	r := newRig(t)
	other := strings.ReplaceAll(web("1"), "app: web", "app: other")
	r.passes(plain(web("1"), tc.Job("once", 0, ""), tc.Claim("data")))
	uid := r.Get("deploy/web").At("metadata", "uid").Text()
	if result := r.fails(plain(other, tc.Job("once", 0, ""), tc.Claim("data"))); !strings.Contains(fmt.Sprint(result.Objects), "ImmutableField") {
		t.Errorf("not explained: %+v", result.Objects)
	}
	r.Recreate = true
	r.expectCause(r.fails(plain(withReplicas(other, -1), tc.Job("once", 0, ""), tc.Claim("data"))), "replacement is refused")
	r.expectCause(r.fails(plain(withReplicas(web("1"), -1), tc.Job("once", 0, ""), tc.Claim("data"))), "spec.replicas")
	r.Expect("deploy/web", "metadata.uid", uid)
	r.expectCause(r.fails(plain(web("1"), tc.Job("once", 0, ""), strings.Replace(tc.Claim("data"), "ReadWriteOnce", "ReadWriteMany", 1))), "immutable")
	r.expectAction(r.passes(plain(other, tc.Job("once", 0, ""), tc.Claim("data"))), "Deployment/web", apply.Recreate)
	r.Recreate = false
	r.expectAction(r.passes(plain(other, strings.Replace(tc.Job("once", 0, ""), "echo", "echo new", 1), tc.Claim("data"))), "Job/once", apply.Recreate)
}

func TestOwnership(t *testing.T) {
	r := newRig(t)
	r.Put(tc.ConfigMap("theirs", "a"))
	r.refuses(plain(tc.ConfigMap("theirs", "b")), "--take-ownership")
	r.expectStatuses("")
	r.TakeOwnership = true
	r.passes(plain(tc.ConfigMap("theirs", "b"), tc.ConfigMap("stays", "b")))

	other := r.through(tc.Config(t))
	other.Release.Name = "other"
	other.refuses(plain(tc.ConfigMap("theirs", "c")), "belongs to release app")
	other.TakeOwnership = true
	other.passes(plain(tc.ConfigMap("theirs", "c")))
	r.expectAction(r.passes(plain(tc.ConfigMap("stays", "b"))), "ConfigMap/theirs", apply.Keep)
	r.Expect("cm/theirs", "data.value", "c")
}

func TestBadInputChangesNothing(t *testing.T) {
	r := newRig(t)
	first := tc.ConfigMap("first", "a")
	for words, manifest := range map[string]string{
		"app.yaml:11: Deployment/web: unknown field spec.replicaz":    strings.Replace(web("1"), "\nspec:\n", "\nspec:\n  replicaz: 1\n", 1),
		"app.yaml:11: Deployment/web: spec.replicas must be a number": strings.Replace(web("1"), "\nspec:\n", "\nspec:\n  replicas: many\n", 1),
		"app.yaml:8: Deploymnt/web: the cluster does not serve":       strings.Replace(web("1"), "Deployment", "Deploymnt", 1),
		"app.yaml:7: Deployment/web: the cluster does not serve":      strings.Replace(web("1"), "apps/v1", "apps/v1beta1", 1),
		"defined twice; the first is at app.yaml:2":                   first,
		"forms a cycle": tc.Job("a", 0, "landfall.dev/after: Job/b") + tc.Job("b", 0, "landfall.dev/after: Job/a"),
		"names Job/b, which is not in the release":                          tc.Job("a", 0, "landfall.dev/after: Job/b"),
		"data.password is not base64":                                       "---\napiVersion: v1\nkind: Secret\nmetadata: {name: s}\ndata: {password: not base64!}\n",
		"spec.template.spec.containers[0].command[1] must be a string, not": strings.Replace(web("1"), `"100000"`, "100000", 1),
	} {
		r.refuses(plain(first, manifest), words)
	}
	r.expectObjects("cm", "")
	r.expectStatuses("")
}

func TestWhatIsCertainToFailStopsBeforeTheFirstWrite(t *testing.T) {
	r := newRig(t)
	needy := web("1") + "        env: [{name: A, valueFrom: {configMapKeyRef: {name: settings, key: absent}}}]\n"
	r.expectCause(r.fails(plain(tc.ConfigMap("settings", "a"), needy)), "absent")
	r.Patch("ns/"+r.Space.Name, `{"metadata":{"labels":{"pod-security.kubernetes.io/enforce":"restricted"}}}`)
	if !tc.Soon(func() bool {
		plan, _ := r.Plan(t.Context(), plain(web("1")))
		return plan != nil && len(plan.Findings) > 0
	}) {
		t.Fatal("a plan does not foresee Pod Security")
	}
	r.expectCause(r.fails(plain(web("1"))), "PodSecurity")
	r.expectStatuses("")
}

func TestAnObjectWaitsForTheOneThatItNames(t *testing.T) {
	r := newRig(t)
	after := strings.Replace(web("1"), "{name: web}", "{name: web, annotations: {landfall.dev/after: Job/migrate}}", 1)
	result := r.fails(plain(after, tc.Job("migrate", 3, "")))
	if log := result.Objects[0].Causes[0].Log; fmt.Sprint(log) != "[last words]" {
		t.Errorf("the log is %q", log)
	}
	r.expectObjects("deploy", "")
	r.passes(plain(after, tc.Job("migrate", 0, "")))
	r.expectStatuses("failed deployed")
}

func TestRightsInOneNamespaceAreEnough(t *testing.T) {
	r := newRig(t)
	r = r.through(
		tc.Restricted(
			t,
			r.Space.Name,
			rbac.PolicyRule{
				APIGroups: []string{"", "apps", "batch"},
				Resources: []string{"secrets", "deployments", "replicasets", "pods", "jobs"},
				Verbs:     []string{"*"},
			},
		),
	)
	r.passes(plain(web("1")))
	result := r.fails(plain(web("1"), tc.Job("bad", 1, "")))
	if !strings.Contains(fmt.Sprint(result.Warnings), "not allowed to read logs") || !result.Rollback.Passed() {
		t.Errorf("%+v", result)
	}
}

func TestATimeoutGivesTheCauseAndAnInterruptFreesTheLock(t *testing.T) {
	r := newRig(t)
	needy := plain(web("1") + "        envFrom: [{secretRef: {name: late}}]\n")
	r.Gate.Timeout = 15 * time.Second
	r.expectCause(r.ends(gate.TimedOut)(r.Apply(t.Context(), needy)), "late")

	ctx, interrupt := context.WithCancel(t.Context())
	r.Gate.Timeout, r.Observer = time.Minute, onReports(interrupt)
	r.ends(release.Interrupted)(r.Apply(ctx, needy))
	r.expectStatuses("failed failed")
}

func TestAPlanForeseesAndChangesNothing(t *testing.T) {
	r := newRig(t)
	r.passes(plain(respelt, tc.ConfigMap("old", "a"), tc.Claim("data")))
	r.Put("apiVersion: v1\nkind: ResourceQuota\nmetadata: {name: few}\nspec: {hard: {pods: 4}}")
	r.Await("quota/few", "status.used.pods", "1")
	needy := withReplicas(web("1"), 9) + "        envFrom: [{secretRef: {name: late}}]\n      serviceAccountName: nobody\n      nodeSelector: {disk: none}\n"
	plan, err := r.Plan(t.Context(), plain(strings.NewReplacer("hunter2", "swordfish", "fast", "slow").Replace(respelt), needy))
	if err != nil {
		t.Fatal(err)
	}
	encoded, _ := json.Marshal(plan)
	text := string(encoded)
	for _, want := range []string{"-          value: fast", "+          value: slow", "*** (after)", "late", "nobody", "QuotaExceeded", "Unschedulable"} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in %s", want, text)
		}
	}
	r.expectAction(plan, "ConfigMap/old", apply.Delete)
	r.expectAction(plan, "PersistentVolumeClaim/data", apply.Keep)
	r.expectObjects("deploy", "odd")
	r.expectObjects("cm", "old")
	r.expectStatuses("deployed")
}
