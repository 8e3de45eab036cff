package controller

import (
	"cmp"
	"context"
	"net/http"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "landfall.dev/landfall/api/v1alpha1"
	"landfall.dev/landfall/health"
	"landfall.dev/landfall/internal/kube"
)

// announce tells of a new phase, by an Event, the log and the webhook.
func (a *actor[T]) announce(ctx context.Context, before string, status *api.Status) {
	obj := a.latest()
	warning := status.Cause != "" && status.Phase != string(health.Suspended) && status.Phase != phaseHibernated && status.Phase != string(health.Terminating)
	a.event(ctx, warning, status.Phase, cmp.Or(status.Cause, status.Healthy+" objects are healthy"))
	a.notifier.send(notification{Kind: a.kind, Namespace: obj.GetNamespace(), Name: obj.GetName(), Phase: status.Phase, Previous: before, Cause: status.Cause, Time: time.Now().UTC()})
}

func (a *actor[T]) event(ctx context.Context, warning bool, reason, message string) {
	obj, now := a.latest(), metav1.NewTime(a.client.Now())
	event := corev1.Event{
		ObjectMeta:     metav1.ObjectMeta{GenerateName: obj.GetName() + "-"},
		InvolvedObject: corev1.ObjectReference{APIVersion: api.GroupVersion.String(), Kind: a.kind, Namespace: obj.GetNamespace(), Name: obj.GetName(), UID: obj.GetUID()},
		Type:           corev1.EventTypeNormal, Reason: reason, Message: brief(message), Count: 1, FirstTimestamp: now, LastTimestamp: now,
		Source: corev1.EventSource{Component: "landfall"},
	}
	if warning {
		event.Type = corev1.EventTypeWarning
	}
	a.Log.Info(event.Message, "kind", a.kind, "namespace", obj.GetNamespace(), "name", obj.GetName(), "reason", reason)
	// An Event is a courtesy: the status has the same.
	_, _ = a.client.Send(ctx, kube.Request{Method: http.MethodPost, Path: kube.Core("Event").Path(obj.GetNamespace(), ""), Accept: kube.MetadataOnly, Once: true}, event)
}
