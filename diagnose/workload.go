package diagnose

import (
	"maps"
	"reflect"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"landfall.dev/landfall/health"
	"landfall.dev/landfall/internal/field"
	"landfall.dev/landfall/object"
)

// revisions holds a workload's pods, split by whether they match its present template.
type revisions struct {
	current, old []*unstructured.Unstructured
	// maker is the object that creates the current pods, and is told when they are refused.
	maker *unstructured.Unstructured
	known bool
}

func (e *examination) workload() {
	pods := e.revisions()
	e.countPods(pods)
	if e.report.Status == health.Suspended {
		return
	}
	for _, obj := range pods.current {
		e.ownedPod(obj)
	}
	if e.report.Status == health.Healthy {
		return
	}
	e.refusal(pods.maker)
	for _, obj := range pods.old {
		e.oldPod(obj)
	}
	if len(e.report.Causes) == 0 && e.report.Reason == "ProgressDeadlineExceeded" {
		e.add(Cause{
			Class: Undecidable, Reason: e.report.Reason, Message: "the rollout made no progress within its deadline",
			Fix: "look at the new pods, or allow more time", Field: "spec.progressDeadlineSeconds",
		})
	}
}

func (e *examination) revisions() revisions {
	if e.key.GroupKind() == object.Deployment {
		return e.deploymentRevisions()
	}
	pods, known := e.owned(e.obj, "Pod")
	found := revisions{maker: e.obj, known: known}
	label, want := "", ""
	switch e.key.GroupKind() {
	case object.StatefulSet:
		label, want = "controller-revision-hash", e.root.At("status", "updateRevision").Text()
	case object.DaemonSet:
		label, want = "pod-template-generation", e.root.At("metadata", "annotations", "deprecated.daemonset.template.generation").Text()
	}
	// Until its controller has seen the change, a StatefulSet names the revision before.
	unseen := e.key.GroupKind() == object.StatefulSet && e.report.Reason == health.ReasonNotObserved
	for _, pod := range pods {
		if unseen || want != "" && field.Of(pod).At("metadata", "labels", label).Text() != want {
			found.old = append(found.old, pod)
		} else {
			found.current = append(found.current, pod)
		}
	}
	return found
}

// deploymentRevisions compares templates as the controller does. The revision
// annotation will not do: it lags while a Recreate rollout stops the old pods.
func (e *examination) deploymentRevisions() revisions {
	sets, known := e.owned(e.obj, "ReplicaSet")
	found := revisions{known: known}
	for _, set := range sets {
		current := sameTemplate(e.root.At("spec", "template"), field.Of(set).At("spec", "template"))
		pods, known := e.owned(set, "Pod")
		if found.known = found.known && known; current {
			found.current, found.maker = append(found.current, pods...), set
		} else {
			found.old = append(found.old, pods...)
		}
	}
	return found
}

func sameTemplate(a, b field.Value) bool {
	labels := func(template field.Value) map[string]any {
		all := maps.Clone(template.At("metadata", "labels").Map())
		delete(all, "pod-template-hash")
		return all
	}
	return reflect.DeepEqual(a.At("spec").Raw(), b.At("spec").Raw()) && maps.EqualFunc(labels(a), labels(b), reflect.DeepEqual) &&
		reflect.DeepEqual(a.At("metadata", "annotations").Raw(), b.At("metadata", "annotations").Raw())
}

func (e *examination) countPods(pods revisions) {
	if !pods.known {
		return
	}
	counts := &PodCounts{}
	for _, obj := range pods.current {
		if p := e.pod(obj); p.alive() {
			counts.New++
			if p.ready() {
				counts.NewReady++
			}
		}
	}
	for _, obj := range pods.old {
		if e.pod(obj).alive() {
			counts.Old++
		}
	}
	e.report.Pods = counts
	// Each kind has a watch of its own, so the pods may lag behind their owner's count.
	ready := e.root.At("status", "readyReplicas").IntOr(e.root.At("status", "numberReady").Int())
	e.report.Incomplete = e.report.Status == health.Healthy && int64(counts.NewReady+counts.Old) < ready
	if e.Deep {
		for _, obj := range append(pods.current, pods.old...) {
			key := object.KeyOf(obj)
			e.report.Children = append(e.report.Children, Unread(key, "v1", health.Of(obj, e.now)))
		}
		SortWorstFirst(e.report.Children)
	}
}

func (e *examination) ownedPod(obj *unstructured.Unstructured) {
	switch p := e.pod(obj); {
	case p.alive():
		p.diagnose()
		p.noteTrials()
	case e.report.Status == health.Healthy:
	case p.phase() == "Failed" && !p.deleted():
		p.ended()
	default:
		p.lingers()
	}
}

// oldPod looks at an outdated pod only where it holds up this revision.
func (e *examination) oldPod(obj *unstructured.Unstructured) {
	p, strategy := e.pod(obj), e.root.At("spec", "updateStrategy")
	switch {
	case p.deleted():
		p.lingers()
	case p.ready() || !p.alive() || e.report.Reason == health.ReasonNotObserved:
	case strategy.At("type").Text() == "OnDelete" || p.ordinal() < strategy.At("rollingUpdate", "partition").Int():
		// It is meant to stay, so its readiness counts.
		p.diagnose()
	case e.key.GroupKind() == object.StatefulSet:
		p.add(Cause{
			Class: Undecidable, Reason: ReasonStuckOnOldRevision,
			Message: "a pod of an earlier revision is not ready, and a StatefulSet replaces none until it is",
			Fix:     "delete that pod",
		})
	}
}
