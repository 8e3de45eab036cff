package controller

import (
	"cmp"
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	api "landfall.dev/landfall/api/v1alpha1"
	"landfall.dev/landfall/health"
	"landfall.dev/landfall/internal/kube"
)

// publisher remembers what the server has of one resource's status.
type publisher struct {
	written, announced string
	// progressDue is when a status that shows only progress is written.
	progressDue time.Time
	finalized   bool
}

// resume takes the status that a goroutine starts with as written.
func (a *actor[T]) resume(whole any, status *api.Status) {
	a.written, a.announced = digest(whole), status.Phase
}

// publish writes the status if it has changed. Mere progress waits a little, since the verdict
// often follows at once, and longer while many deploys load the server.
func (a *actor[T]) publish(ctx context.Context, whole any, status *api.Status, onlyProgress bool) {
	obj, current := a.latest(), digest(whole)
	if ctx.Err() != nil {
		return
	} else if a.metrics.phase(a.kind, obj, status.Phase); current == a.written {
		a.progressDue = time.Time{}
		return
	}
	pause := min(progressPause+time.Duration(a.deploying.Load())*progressPause/20, longestProgressPause)
	if a.progressDue = cmp.Or(a.progressDue, time.Now().Add(pause)); onlyProgress && !a.alarm.reached(a.progressDue) {
		return
	}
	if err := a.patch(ctx, "/status", kube.Set("/status", whole)); err != nil {
		a.log().Error(err, "cannot write status")
		a.alarm.after(errorPause)
		return
	}
	a.written, a.progressDue = current, time.Time{}
	if settled := status.Phase != phasePending && status.Phase != string(health.Progressing); settled && status.Phase != a.announced {
		a.announce(a.announced, status)
		a.announced = status.Phase
	}
}

func resourceOf(kind string) kube.Resource { return kube.Known(api.GroupVersion.WithKind(kind)) }

// patch changes this very resource, and not a successor of the same name.
func (a *actor[T]) patch(ctx context.Context, subresource string, steps ...kube.PatchStep) error {
	obj := a.latest()
	steps = append([]kube.PatchStep{kube.Provided("/metadata/uid", obj.GetUID())}, steps...)
	_, err := a.client.Patch(ctx, resourceOf(a.kind).Path(obj.GetNamespace(), obj.GetName())+subresource, steps...)
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}
