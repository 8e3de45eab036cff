package release

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"

	helmrelease "helm.sh/helm/v4/pkg/release/v1"

	"landfall.dev/landfall/internal/apply"
	"landfall.dev/landfall/internal/kube"
	"landfall.dev/landfall/internal/manifest"
	"landfall.dev/landfall/internal/parallel"
	"landfall.dev/landfall/internal/store"
	"landfall.dev/landfall/object"
)

func (op *operation) storedResolver() *apply.Resolver {
	return &apply.Resolver{API: op.Client.KnownAPI(), Owner: op.owner(), Stored: true}
}

// stored returns the objects in some pieces of a stored manifest, less those whose kind is gone.
func (op *operation) stored(ctx context.Context, pieces []string) ([]*apply.Object, error) {
	objects, _, err := op.storedAndLost(ctx, pieces)
	return objects, err
}

func (op *operation) storedAndLost(ctx context.Context, pieces []string) (objects, lost []*apply.Object, err error) {
	parsed, err := parallel.Map(pieces, manifest.ParsePiece)
	if err != nil {
		return nil, nil, fmt.Errorf("read the stored manifest: %w", err)
	}
	documents := slices.Concat(parsed...)
	unreached := op.Client.Serving(ctx, func(*kube.API) bool {
		resolver := op.storedResolver()
		resolver.Define(documents)
		objects, err = resolver.Resolve(documents, false)
		lost = resolver.Unserved
		return len(lost) == 0
	})
	op.secrets.Learn(apply.Unstructured(objects)...)
	return objects, lost, cmp.Or(unreached, err)
}

func (op *operation) warnOfLost(lost []*apply.Object) {
	for _, o := range lost {
		op.warn(o.Key.String() + " is left out: the cluster no longer serves its kind")
	}
}

func (op *operation) hookObjects(resolver *apply.Resolver, hook *helmrelease.Hook) ([]*apply.Object, error) {
	documents, err := manifest.ParsePiece(manifest.Piece(hook.Path, hook.Manifest))
	if err != nil {
		return nil, err
	}
	resolver.Define(documents)
	objects, err := resolver.Resolve(documents, true)
	op.secrets.Learn(apply.Unstructured(objects)...)
	return objects, err
}

func (op *operation) objectsOf(ctx context.Context, entry *store.Entry) (objects, hooks []*apply.Object, err error) {
	record, err := entry.Open(ctx, op.Client)
	if err != nil {
		return nil, nil, err
	}
	for _, hook := range record.Hooks {
		more, _ := op.hookObjects(op.storedResolver(), hook) // one that cannot be read cannot have run
		hooks = append(hooks, more...)
	}
	objects, err = op.stored(ctx, manifest.Split(record.Manifest))
	return objects, hooks, err
}

// compare marks each object by what the standing revisions say of it, and returns those that
// only they have. It parses no more than the documents whose text differs.
func (op *operation) compare(ctx context.Context, text string, objects []*apply.Object) (dropped []*apply.Object, err error) {
	standing, byKey := op.history.Standing(), make(map[object.Key]*apply.Object, len(objects))
	for _, o := range objects {
		byKey[o.Key], o.Same = o, op.history.Healthy() != nil
	}
	gone := map[object.Key]bool{}
	drop := func(o *apply.Object) {
		if byKey[o.Key] == nil && !gone[o.Key] {
			gone[o.Key], dropped = true, append(dropped, o)
		}
	}
	for _, entry := range slices.Backward(standing) {
		record, err := entry.Open(ctx, op.Client)
		if err != nil {
			return nil, err
		}
		before, after, err := op.differing(ctx, record.Manifest, text)
		if err != nil {
			return nil, err
		}
		old := map[object.Key]*apply.Object{}
		for _, o := range before {
			old[o.Key] = o
			drop(o)
		}
		added := map[object.Key]bool{}
		for _, o := range after {
			if added[o.Key] = old[o.Key] == nil; byKey[o.Key] != nil && (added[o.Key] || !reflect.DeepEqual(old[o.Key].Object, o.Object)) {
				byKey[o.Key].Same = false
			}
		}
		for _, o := range objects {
			o.Recorded = o.Recorded || !added[o.Key]
		}
	}
	for _, o := range op.leftovers() {
		drop(o)
	}
	return dropped, nil
}

func (op *operation) differing(ctx context.Context, oldText, newText string) (before, after []*apply.Object, err error) {
	if oldText == newText {
		return nil, nil, nil
	}
	oldPieces, newPieces := manifest.Split(oldText), manifest.Split(newText)
	if before, err = op.stored(ctx, except(oldPieces, newPieces)); err == nil {
		after, err = op.stored(ctx, except(newPieces, oldPieces))
	}
	return before, after, err
}

func except(pieces, others []string) []string {
	shared := make(map[string]bool, len(others))
	for _, piece := range others {
		shared[piece] = true
	}
	return slices.DeleteFunc(slices.Clone(pieces), func(piece string) bool { return shared[piece] })
}

// leftovers returns what earlier revisions kept on the books.
func (op *operation) leftovers() []*apply.Object {
	var documents []manifest.Document
	for _, entry := range op.history.Standing() {
		for _, key := range entry.Leftovers {
			documents = append(documents, manifest.Document{Object: key.Stub("")})
		}
	}
	objects, _ := op.storedResolver().Resolve(documents, false) // the rest are looked at next time
	return objects
}

// standing returns a rollout of the revision that is in the cluster, and its objects.
func (op *operation) standing(ctx context.Context) (*rollout, []*apply.Object, error) {
	record, err := op.current(ctx)
	if err != nil {
		return nil, nil, err
	}
	r := op.newRollout(record)
	r.result.Revision = record.Version
	objects, lost, err := op.storedAndLost(ctx, manifest.Split(record.Manifest))
	r.lost = lost
	for _, o := range objects {
		o.Recorded, o.Same = true, true
	}
	return r, objects, err
}
