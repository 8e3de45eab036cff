package release

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"landfall.dev/landfall/internal/apply"
	"landfall.dev/landfall/object"
)

// pruning is what becomes of the objects that have left the manifest.
type pruning struct {
	applier  *apply.Applier
	removals []*apply.Removal
}

// planPruning decides on each dropped object, and deletes nothing.
func (r *rollout) planPruning(ctx context.Context) (pruning, error) {
	if len(r.dropped) == 0 {
		return pruning{applier: r.applier}, nil
	}
	stubs := make([]*unstructured.Unstructured, len(r.dropped))
	for i, o := range r.dropped {
		stubs[i] = o.Key.Stub(o.Resource.Version)
	}
	applier, err := r.follow(ctx, stubs)
	if err != nil {
		return pruning{}, err
	}
	return pruning{applier, applier.Removals(ctx, r.dropped)}, nil
}

// deletions leaves out what is kept on purpose, which the revision that dropped it has told of.
func (p pruning) deletions() []*apply.Removal {
	return slices.DeleteFunc(slices.Clone(p.removals), func(r *apply.Removal) bool { return r.Action != apply.Delete && r.Err == nil })
}

// leftovers returns what stays on the books.
func (p pruning) leftovers() (keys []object.Key) {
	for _, removal := range p.removals {
		if removal.Remember {
			keys = append(keys, removal.Key)
		}
	}
	return keys
}

func (r *rollout) prune(ctx context.Context) (pruning, error) {
	p, err := r.planPruning(ctx)
	if err == nil {
		err = p.applier.Prune(ctx, p.removals)
		r.result.addRemovals(p.removals)
	}
	return p, err
}
