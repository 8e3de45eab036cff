package release

import (
	"context"
	"slices"

	"landfall.dev/landfall/diagnose"
	"landfall.dev/landfall/internal/field"
	"landfall.dev/landfall/internal/kube"
	"landfall.dev/landfall/internal/store"
	"landfall.dev/landfall/object"
)

// freeStatefulSets deletes the unready pods of a failed revision, which a StatefulSet would wait on for ever.
func (r *rollout) freeStatefulSets(ctx context.Context, reports []diagnose.Report) {
	afterFailure := slices.ContainsFunc(r.history.Entries, func(e *store.Entry) bool { return e.Version == r.record.Version-1 && !e.Good() })
	if !r.result.NewRevision || r.result.Restored == 0 && !afterFailure {
		return
	}
	for i := range reports {
		for _, cause := range reports[i].Causes {
			if cause.Reason == diagnose.ReasonStuckOnOldRevision && cause.Via == nil && r.documents[reports[i].Key()].Object != nil {
				for _, pod := range cause.Affected {
					r.replacePod(ctx, reports[i].Key(), pod)
				}
			}
		}
	}
}

func (r *rollout) replacePod(ctx context.Context, owner, key object.Key) {
	pods := kube.Core("Pod")
	set, _ := r.applier.View.Object(ctx, owner)
	pod, err := r.Client.Get(ctx, pods, key.Namespace, key.Name)
	if pod == nil || r.replaced[string(pod.GetUID())] || pod.GetLabels()["controller-revision-hash"] == field.Of(set).At("status", "updateRevision").Text() {
		if err != nil {
			r.warn("cannot replace " + key.String() + ": " + err.Error())
		}
		return
	}
	r.replaced[string(pod.GetUID())] = true
	if err := r.Client.Delete(ctx, pods, key.Namespace, key.Name, kube.SameAs(pod)); err != nil {
		r.warn("cannot replace " + key.String() + ": " + err.Error())
	}
}
