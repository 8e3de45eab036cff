package release

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"

	"landfall.dev/landfall/internal/store"
	"landfall.dev/landfall/object"
)

// surplus returns the oldest revisions beyond the limit, but never the healthy one, nor one that alone lists some object.
func (op *operation) surplus(ctx context.Context) (surplus []*store.Entry) {
	entries, standing := op.history.Entries, op.history.Standing()
	limit := cmp.Or(op.MaxHistory, DefaultHistory)
	newest := sync.OnceValue(func() sets.Set[object.Key] { return op.keysOf(ctx, standing[len(standing)-1]) })
	redundant := func(entry *store.Entry) bool {
		keys := op.keysOf(ctx, entry)
		return entry != standing[len(standing)-1] && keys != nil && newest() != nil && newest().IsSuperset(keys)
	}
	for _, entry := range entries[:len(entries)-1] {
		if limit < 0 || len(entries)-len(surplus) <= limit {
			break
		} else if entry != op.history.Healthy() && (!slices.Contains(standing, entry) || redundant(entry)) {
			surplus = append(surplus, entry)
		}
	}
	return surplus
}

// keysOf returns the objects of a revision, or nil if they cannot be read.
func (op *operation) keysOf(ctx context.Context, entry *store.Entry) sets.Set[object.Key] {
	objects, _, err := op.objectsOf(ctx, entry)
	if err != nil {
		return nil
	}
	keys := sets.New[object.Key]()
	for _, o := range objects {
		keys.Insert(o.Key)
	}
	return keys
}
