package controller

import (
	"context"
	"slices"

	"landfall.dev/landfall/internal/kube"
)

const finalizer = "landfall.dev/cleanup"

// setFinalizer adds or removes ours, and reports whether that worked.
func (a *actor[T]) setFinalizer(ctx context.Context, wanted bool) bool {
	obj := a.latest()
	if wanted && (a.finalized || slices.Contains(obj.GetFinalizers(), finalizer)) {
		return true
	}
	path := resourceOf(a.kind).Path(obj.GetNamespace(), obj.GetName())
	finalizers, err := obj.GetFinalizers(), error(nil)
	for try := range 3 {
		if try > 0 {
			fresh, readErr := a.client.Object(ctx, kube.Request{Path: path, Accept: kube.MetadataOnly})
			if readErr != nil {
				break
			}
			finalizers = fresh.GetFinalizers()
		}
		changed := slices.DeleteFunc(append([]string{}, finalizers...), func(name string) bool { return name == finalizer })
		if wanted {
			changed = append(changed, finalizer)
		}
		if err = a.patch(ctx, "", kube.Provided("/metadata/finalizers", finalizers), kube.Set("/metadata/finalizers", changed)); err == nil {
			a.finalized = wanted
			return true
		}
	}
	if ctx.Err() == nil {
		a.log().Error(err, "cannot change the finalizer")
	}
	a.alarm.after(errorPause)
	return false
}
