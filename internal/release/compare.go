package release

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"landfall.dev/landfall/internal/apply"
	"landfall.dev/landfall/internal/diff"
	"landfall.dev/landfall/object"
)

// Compare returns how the objects of two revisions differ, with Secrets masked.
func (r *Release) Compare(ctx context.Context, from, to int) (changes []Change, err error) {
	result, err := r.operate(ctx, false, func(ctx context.Context, op *operation) (*Result, error) {
		var sides [2]map[object.Key]*unstructured.Unstructured
		for i, revision := range []int{from, to} {
			entry := op.history.Find(revision)
			if entry == nil {
				return nil, InputError{fmt.Errorf("release %s has no revision %d", op.Name, revision)}
			}
			objects, _, err := op.objectsOf(ctx, entry)
			if sides[i] = map[object.Key]*unstructured.Unstructured{}; err != nil {
				return nil, err
			}
			for _, o := range objects {
				sides[i][o.Key] = o.Object
			}
		}
		return &Result{Changes: differences(sides[0], sides[1])}, nil
	})
	if err != nil {
		return nil, err
	}
	return result.Changes, nil
}

func differences(before, after map[object.Key]*unstructured.Unstructured) (changes []Change) {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.SortFunc(keys, object.Compare)
	for _, key := range slices.Compact(keys) {
		action := apply.Update
		if before[key] == nil {
			action = apply.Create
		} else if after[key] == nil {
			action = apply.Delete
		}
		if !reflect.DeepEqual(before[key], after[key]) {
			changes = append(changes, Change{Key: key, Action: action, Diff: diff.Objects(before[key], after[key])})
		}
	}
	return changes
}
