package apply

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"landfall.dev/landfall/internal/field"
	"landfall.dev/landfall/internal/kube"
	"landfall.dev/landfall/object"
)

const finalizerGrace = 30 * time.Second

// Removal is what becomes of an object that has left the manifest.
type Removal struct {
	*Object
	Live *unstructured.Unstructured
	// Action is Delete or Keep, or empty if the object is gone or no longer ours.
	Action Action
	// Why explains a Keep.
	Why string
	// Remember is set if the object stays on the release's books.
	Remember bool
	// Err is why it could not be read or deleted.
	Err error
}

// Removals decides on each object, and deletes nothing.
func (a *Applier) Removals(ctx context.Context, objects []*Object) []*Removal {
	removals := make([]*Removal, len(objects))
	kube.Each(objects, func(i int, o *Object) {
		removals[i] = &Removal{Object: o}
		if removals[i].Live, _ = a.View.Object(ctx, o.Key); removals[i].Live != nil {
			a.decide(removals[i])
		} else {
			a.decideAfresh(ctx, removals[i])
		}
	})
	return slices.DeleteFunc(removals, func(r *Removal) bool { return r.Action == "" })
}

// decideAfresh asks the server, since a watch may lag: what is taken for gone is forgotten for good.
func (a *Applier) decideAfresh(ctx context.Context, r *Removal) {
	live, err := a.Client.Get(ctx, r.Resource, r.Key.Namespace, r.Key.Name)
	if err != nil {
		r.Err = fmt.Errorf("read %s: %w", r.Key, err)
		r.keep(r.Err.Error(), true)
	} else if live != nil {
		r.Live = live
		a.decide(r)
	}
}

// remove deletes the object as it was judged. If it has changed since, it is judged again.
func (a *Applier) remove(ctx context.Context, r *Removal) {
	judged := kube.SameAs(r.Live)
	unchanged := metav1.Preconditions{UID: judged.UID, ResourceVersion: new(r.Live.GetResourceVersion())}
	err := a.Client.Delete(ctx, r.Resource, r.Key.Namespace, r.Key.Name, unchanged)
	if apierrors.IsConflict(err) {
		if a.decideAfresh(ctx, r); r.Action != Delete {
			return
		}
		err = a.Client.Delete(ctx, r.Resource, r.Key.Namespace, r.Key.Name, judged)
	}
	if apierrors.IsConflict(err) {
		r.keep("another object has taken its name", false)
	} else if err != nil {
		r.keep("it could not be deleted: "+err.Error(), true)
		r.Err = fmt.Errorf("delete %s: %w", r.Key, err)
	}
}

func (r *Removal) keep(why string, remember bool) { r.Action, r.Why, r.Remember = Keep, why, remember }

func (a *Applier) decide(r *Removal) {
	live, written := field.Of(r.Live), field.Of(r.Object.Object)
	policy := []string{"metadata", "annotations", "helm.sh/resource-policy"}
	controller := live.Controller()
	allowed := slices.ContainsFunc(a.AllowDelete, func(text string) bool { return Names(text, r.Key) })
	switch owner := OwnerOf(r.Live); {
	case owner.Name != "" && owner != a.Owner:
		r.keep("it now belongs to release "+owner.Name, false)
	case owner != a.Owner:
		r.keep("it does not bear this release's annotations", false)
	case controller.Exists() && !written.At("metadata", "ownerReferences").Find("uid", controller.At("uid").Text()).Exists():
		r.keep(controller.At("kind").Text()+"/"+controller.At("name").Text()+" controls it", false)
	case allowed:
		r.Action = Delete
	case live.At(policy...).Text() == "keep" || written.At(policy...).Text() == "keep":
		r.keep("its resource policy is keep", false)
	case HoldsData(r.Key):
		r.keep("it may hold data; --allow-delete "+r.Key.String()+" deletes it", true)
	default:
		r.Action = Delete
	}
}

// Prune deletes what is to be deleted, in the reverse of the order of applying. What it cannot delete becomes a Keep.
func (a *Applier) Prune(ctx context.Context, removals []*Removal) error {
	var staged [stages + 1][]*Removal
	for _, r := range removals {
		// Custom resources go before the operator that must see them off.
		if at := stageOf(r.Object); r.Action == Delete && (at == webhooks || !object.BuiltInGroup(r.Key.Group)) {
			staged[stages] = append(staged[stages], r)
		} else if r.Action == Delete {
			staged[at] = append(staged[at], r)
		}
	}
	for _, batch := range slices.Backward(staged[:]) {
		kube.Each(batch, func(_ int, r *Removal) { a.remove(ctx, r) })
		a.awaitFinalizers(ctx, batch)
	}
	var faults []error
	for _, r := range removals {
		faults = append(faults, r.Err)
	}
	return errors.Join(faults...)
}

// awaitFinalizers gives an operator time to finish with its resources before it is deleted itself.
func (a *Applier) awaitFinalizers(ctx context.Context, batch []*Removal) {
	ctx, cancel := context.WithTimeout(ctx, finalizerGrace)
	defer cancel()
	for _, r := range batch {
		if r.Action == Delete && !object.BuiltInGroup(r.Key.Group) && len(r.Live.GetFinalizers()) > 0 {
			if err := a.AwaitGone(ctx, r.Live); err != nil {
				a.Warn(r.Key.String() + ": " + err.Error())
			}
		}
	}
}
