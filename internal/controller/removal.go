package controller

import (
	"context"
	"errors"
	"slices"

	api "landfall.dev/landfall/api/v1alpha1"
	"landfall.dev/landfall/gate"
	"landfall.dev/landfall/health"
	"landfall.dev/landfall/internal/release"
)

// abandons reports whether a deleted Release goes without its objects being deleted.
func (r *releaseActor) abandons(ctx context.Context, obj *api.Release) bool {
	if r.job != nil {
		r.job.preempt()
		return false
	}
	// In a namespace that is going, the account and the records go too, and nothing can be locked.
	going := r.terminating(ctx, obj.Namespace)
	neverRan := r.status.Revision == 0 && len(r.status.History) == 0 && r.status.Attempt.Outcome == outcomeDenied
	return r.removed || !slices.Contains(obj.Finalizers, finalizer) && !r.finalized || obj.Spec.DeletionPolicy == "Orphan" || neverRan ||
		going && (obj.Spec.KubeConfig == nil || r.remote.end == nil || r.status.Attempt.Digest == removalDigest(obj))
}

func removalDigest(obj *api.Release) string { return digest("delete", obj.Generation, obj.Annotations) }

func (r *releaseActor) remove(ctx context.Context, obj *api.Release, engine *release.Release) verdict {
	v := verdict{phase: string(health.Terminating), reason: "Deleting", message: "deleting its objects", reconciling: true}
	t := &task{digest: removalDigest(obj), deleting: true, do: func(ctx context.Context, engine *release.Release) (*release.Result, error) {
		result, err := engine.Delete(ctx, obj.Spec.DeletionPolicy == "Wait")
		if errors.Is(err, release.ErrNotFound) {
			return release.Judged(gate.Passed, nil), nil
		}
		return result, err
	}}
	switch attempt := r.status.Attempt; {
	case r.job != nil:
	case r.due(t):
		r.start(ctx, engine, t)
	case attempt.Outcome == outcomeSucceeded:
		r.removed = true
		r.wake()
	default:
		v.message = attempt.Message + "; deletionPolicy Orphan gives up"
		v.reconciling, v.stalled = attempt.Outcome == outcomeRetrying, attempt.Outcome != outcomeRetrying
	}
	return v
}
