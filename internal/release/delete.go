package release

import (
	"context"

	helmrelease "helm.sh/helm/v4/pkg/release/v1"

	"landfall.dev/landfall/internal/store"
)

// Delete removes the release's objects, but for those that hold data, and then its records.
// With wait, it returns only once the objects are gone.
func (r *Release) Delete(ctx context.Context, wait bool) (*Result, error) {
	return r.operate(ctx, true, func(ctx context.Context, op *operation) (result *Result, err error) {
		if op.history.Last() == nil {
			return nil, op.notFound()
		}
		d := op.newRollout(&store.Record{})
		if current := op.history.Current(); current != nil {
			if d.record, err = current.Open(ctx, op.Client); err != nil {
				return nil, err
			}
		}
		if d.dropped, err = op.compare(ctx, "", nil); err != nil {
			return nil, err
		} else if d.applier, err = op.follow(ctx, nil); err != nil {
			return nil, err
		}
		d.start()
		return d.end(ctx, op.locked(ctx, func() error { return d.delete(ctx, wait) }))
	})
}

func (r *rollout) delete(ctx context.Context, wait bool) error {
	r.stage("%s: deleting %d objects", r.Name, len(r.dropped))
	if err := r.runHooks(ctx, helmrelease.HookPreDelete); err != nil {
		return err
	}
	pruned, err := r.prune(ctx)
	inTime, cancel := context.WithDeadline(ctx, r.deadline)
	defer cancel()
	for _, removal := range pruned.deletions() {
		if wait && err == nil {
			err = pruned.applier.AwaitGone(inTime, removal.Live)
		}
	}
	if err == nil {
		err = r.runHooks(ctx, helmrelease.HookPostDelete)
	}
	if err != nil {
		return err
	}
	return r.history.RemoveAll(ctx)
}
