package health_test

import (
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"pgregory.net/rapid"

	"landfall.dev/landfall/health"
	"landfall.dev/landfall/internal/manifest"
)

var now = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)

// parse reads "apiVersion Kind" and the rest of a flow map. The generation is 2 unless it is given.
func parse(t *testing.T, kind, fields string) *unstructured.Unstructured {
	t.Helper()
	version, name, _ := strings.Cut(kind, " ")
	docs, err := manifest.Reader{
		Lenient: true,
	}.Parse(
		"test",
		[]byte("--- {apiVersion: "+version+", kind: "+name+", metadata: {name: a, generation: 2}, "+fields+"}"),
	)
	if err != nil {
		t.Fatal(err)
	}
	return docs[0].Object
}

type example struct {
	name, kind, fields string
	want               health.Status
}

func expect(t *testing.T, rules *health.Rules, examples []example) {
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) {
			if got := rules.Of(parse(t, e.kind, e.fields), now); got.Status != e.want || got.Reason == "" || got.Message == "" {
				t.Errorf("got %+v, want %s", got, e.want)
			}
		})
	}
}

func TestBuiltInKinds(t *testing.T) {
	const deployment, set, daemons, job = "apps/v1 Deployment", "apps/v1 StatefulSet", "apps/v1 DaemonSet", "batch/v1 Job"
	expect(t, nil, []example{
		{
			"generation not observed",
			deployment,
			"spec: {replicas: 1}, status: {observedGeneration: 1, replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1}",
			health.Progressing,
		},
		{
			"one replica, of which one may be unavailable",
			deployment,
			"spec: {replicas: 1}, status: {observedGeneration: 2, replicas: 1, updatedReplicas: 1, conditions: [{type: Available, status: 'True'}]}",
			health.Progressing,
		},
		{
			"a rolling update",
			deployment,
			"spec: {replicas: 3}, status: {observedGeneration: 2, replicas: 4, updatedReplicas: 2, availableReplicas: 3, unavailableReplicas: 1}",
			health.Progressing,
		},
		{
			"rolled out",
			deployment,
			"spec: {replicas: 1}, status: {observedGeneration: '2', replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1}",
			health.Healthy,
		},
		{"zero on purpose", deployment, "spec: {replicas: 0}, status: {observedGeneration: 2}", health.Healthy},
		{"paused", deployment, "spec: {paused: true}, status: {observedGeneration: 2}", health.Suspended},
		{
			"no pod of a set is ready",
			set,
			"spec: {replicas: 2}, status: {observedGeneration: 2, replicas: 2, updatedReplicas: 2, currentRevision: a, updateRevision: a}",
			health.Progressing,
		},
		{
			"OnDelete goes by readiness",
			set,
			"spec: {replicas: 2, updateStrategy: {type: OnDelete}}, status: {observedGeneration: 2, replicas: 2, readyReplicas: 2, availableReplicas: 2, currentRevision: a, updateRevision: b}",
			health.Healthy,
		},
		{
			"a partition that is reached",
			set,
			"spec: {replicas: 3, updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 2}}}, status: {observedGeneration: 2, replicas: 3, readyReplicas: 3, availableReplicas: 3, updatedReplicas: 1, currentRevision: a, updateRevision: b}",
			health.Healthy,
		},
		{
			"a partition that is not",
			set,
			"spec: {replicas: 3, updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1}}}, status: {observedGeneration: 2, replicas: 3, readyReplicas: 3, availableReplicas: 3, updatedReplicas: 1, currentRevision: a, updateRevision: b}",
			health.Progressing,
		},
		{
			"1 of 100 daemons",
			daemons,
			"status: {observedGeneration: 2, desiredNumberScheduled: 100, currentNumberScheduled: 100, updatedNumberScheduled: 100, numberReady: 1, numberAvailable: 1}",
			health.Progressing,
		},
		{
			"OnDelete daemons",
			daemons,
			"spec: {updateStrategy: {type: OnDelete}}, status: {observedGeneration: 2, desiredNumberScheduled: 2, currentNumberScheduled: 2, numberReady: 2, numberAvailable: 2}",
			health.Healthy,
		},
		{"a suspended Job", job, "spec: {suspend: true}", health.Suspended},
		{"a failed Job", job, "status: {conditions: [{type: Failed, status: true}]}", health.Failed},
		{"a failed Pod", "v1 Pod", "status: {phase: Failed}", health.Failed},
		{
			"a Pod whose image was just changed",
			"v1 Pod",
			"spec: {containers: [{name: a, image: 'app:2'}]}, status: {phase: Running, observedGeneration: 1, conditions: [{type: Ready, status: 'True'}], containerStatuses: [{name: a, image: 'app:1', ready: true, state: {running: {}}}]}",
			health.Progressing,
		},
		{"a load balancer with no address", "v1 Service", "spec: {type: LoadBalancer}", health.Progressing},
		{
			"an unavailable APIService",
			"apiregistration.k8s.io/v1 APIService",
			"status: {conditions: [{type: Available, status: 'False', reason: FailedDiscoveryCheck}]}",
			health.Progressing,
		},
		{"a kind with no state", "v1 ConfigMap", "data: {}", health.Healthy},
	})
	if result := health.Of(parse(t, "v1 Service", "metadata: {annotations: {landfall.dev/wait: 'false'}}, spec: {type: LoadBalancer}"), now); !result.Advisory {
		t.Errorf("the annotation is ignored: %+v", result)
	}
}

func TestTheGeneralReader(t *testing.T) {
	const kind = "example.com/v1 Widget"
	expect(t, nil, []example{
		{"no status", kind, "spec: {}", health.Progressing},
		{"no evidence", kind, "status: {url: x}", health.Progressing},
		{"ready", kind, "status: {conditions: [{type: Ready, status: true}]}", health.Healthy},
		{"an older condition", kind, "status: {conditions: [{type: Ready, status: 'True', observedGeneration: 1}]}", health.Progressing},
		{
			"an older failure",
			kind,
			"status: {conditions: [{type: Stalled, status: 'True', observedGeneration: 1}, {type: Ready, status: 'True', observedGeneration: 2}]}",
			health.Healthy,
		},
		{"an older parent", kind, "status: {parents: [{conditions: [{type: Accepted, status: 'True', observedGeneration: 1}]}]}", health.Progressing},
		{"a generation as text", kind, "status: {observedGeneration: '1', phase: Ready}", health.Progressing},
		{"a phase that is no text", kind, "status: {phase: [1]}", health.Progressing},
		{"stalled", kind, "status: {conditions: [{type: Stalled, status: 'True'}]}", health.Failed},
		{"not ready, for a fault", kind, "status: {conditions: [{type: Ready, status: 'False', reason: InvalidConfig}]}", health.Degraded},
		{"not ready, on its way", kind, "status: {conditions: [{type: Ready, status: 'False', reason: Provisioning}]}", health.Progressing},
		{"a fault that is absent", kind, "status: {conditions: [{type: Degraded, status: 'False'}, {type: Available, status: 'True'}]}", health.Healthy},
		{"running is not ready", kind, "status: {phase: Running, conditions: [{type: PodsHealthy, status: 'False', reason: NoPodsFound}]}", health.Degraded},
		{"the last backup is not the object", kind, "status: {phase: Running, lastBackup: {state: Failed}}", health.Healthy},
		{"short of replicas", kind, "spec: {replicas: 3}, status: {readyReplicas: 1}", health.Progressing},
		{"paused", kind, "spec: {paused: true}", health.Suspended},
		{"a run that still runs", "example.com/v1 TestRun", "status: {phase: Running}", health.Progressing},
	})
}

func TestBuiltInRules(t *testing.T) {
	const route = "gateway.networking.k8s.io/v1 HTTPRoute"
	parent := func(name, status, generation string) string {
		return "{parentRef: {name: " + name + "}, conditions: [{type: Accepted, status: '" + status + "', observedGeneration: " + generation + "}]}"
	}
	expect(t, nil, []example{
		{"accepted", route, "status: {parents: [" + parent("a", "True", "2") + "]}", health.Healthy},
		{"refused by one parent", route, "status: {parents: [" + parent("a", "True", "2") + "," + parent("b", "False", "2") + "]}", health.Degraded},
		{
			"not yet seen by one parent",
			route,
			"spec: {parentRefs: [{name: a}, {name: b}]}, status: {parents: [" + parent("a", "True", "2") + "," + parent("b", "True", "1") + "]}",
			health.Progressing,
		},
		{
			"a parent of the past",
			route,
			"spec: {parentRefs: [{name: a}]}, status: {parents: [" + parent("a", "True", "2") + "," + parent("b", "False", "1") + "]}",
			health.Healthy,
		},
		{"configuration", "monitoring.coreos.com/v1 ServiceMonitor", "spec: {}", health.Healthy},
		{"synced is not ready", "s3.aws.upbound.io/v1 Bucket", "status: {conditions: [{type: Synced, status: 'True'}]}", health.Progressing},
		{
			"scaled to zero",
			"keda.sh/v1alpha1 ScaledObject",
			"status: {conditions: [{type: Ready, status: 'True'}, {type: Active, status: 'False'}]}",
			health.Healthy,
		},
		{"aborted", "argoproj.io/v1alpha1 Rollout", "status: {abort: true}", health.Failed},
		{"hibernated", "postgresql.cnpg.io/v1 Cluster", "metadata: {annotations: {cnpg.io/hibernation: 'on'}}", health.Suspended},
	})
}

func TestNoObjectIsTooOdd(t *testing.T) {
	words := rapid.SampledFrom(
		[]string{
			"status",
			"spec",
			"conditions",
			"type",
			"phase",
			"replicas",
			"observedGeneration",
			"Ready",
			"True",
			"parents",
			"containerStatuses",
			"state",
			"",
		},
	)
	var value func(depth int) *rapid.Generator[any]
	value = func(depth int) *rapid.Generator[any] {
		choices := []*rapid.Generator[any]{words.AsAny(), rapid.Int64().AsAny(), rapid.Bool().AsAny(), rapid.Just[any](nil)}
		if depth > 0 {
			choices = append(choices, rapid.MapOfN(words, value(depth-1), 0, 4).AsAny(), rapid.SliceOfN(value(depth-1), 0, 3).AsAny())
		}
		return rapid.OneOf(choices...)
	}
	kinds := []string{
		"apps/v1 Deployment",
		"apps/v1 StatefulSet",
		"apps/v1 DaemonSet",
		"batch/v1 Job",
		"v1 Pod",
		"v1 Node",
		"example.com/v1 Widget",
		"gateway.networking.k8s.io/v1 HTTPRoute",
	}
	for seed := range 2000 {
		obj := parse(t, kinds[seed%len(kinds)], "")
		obj.Object["status"], obj.Object["spec"] = value(3).Example(seed), value(2).Example(seed+1)
		if result := health.Of(obj, now); result.Status == "" || result.Reason == "" {
			t.Fatalf("seed %d: %+v", seed, result)
		}
	}
}
