package controller

import (
	"cmp"
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "landfall.dev/landfall/api/v1alpha1"
	"landfall.dev/landfall/health"
	"landfall.dev/landfall/internal/apply"
	"landfall.dev/landfall/internal/kube"
	"landfall.dev/landfall/internal/release"
)

// announce tells of a new phase, by an Event, the log and the webhook.
func (a *actor[T]) announce(before string, status *api.Status) {
	obj := a.latest()
	warning := status.Cause != "" && status.Phase != string(health.Suspended) && status.Phase != phaseHibernated && status.Phase != string(health.Terminating)
	a.event(warning, status.Phase, cmp.Or(status.Cause, status.Healthy+" objects are healthy"))
	a.notify(
		notification{
			Kind:      a.kind,
			Namespace: obj.GetNamespace(),
			Name:      obj.GetName(),
			Phase:     status.Phase,
			Previous:  before,
			Cause:     status.Cause,
			Time:      time.Now().UTC(),
		},
	)
}

// announceRemarks tells of what an operation kept or warned of, which no status has room for.
func (a *actor[T]) announceRemarks(result *release.Result) {
	if result == nil {
		return
	}
	var kept []string
	for _, change := range result.Changes {
		if change.Action == apply.Keep {
			kept = append(kept, change.String()+": "+change.Why)
		}
	}
	for reason, remarks := range map[string][]string{"Kept": kept, "Warned": result.Warnings} {
		if len(remarks) > 0 {
			a.event(true, reason, strings.Join(remarks, "; "))
		}
	}
}

func (a *actor[T]) event(warning bool, reason, message string) {
	obj, now := a.latest(), metav1.NewTime(a.client.Now())
	event := corev1.Event{
		ObjectMeta: metav1.ObjectMeta{GenerateName: obj.GetName() + "-"},
		InvolvedObject: corev1.ObjectReference{
			APIVersion: api.GroupVersion.String(),
			Kind:       a.kind,
			Namespace:  obj.GetNamespace(),
			Name:       obj.GetName(),
			UID:        obj.GetUID(),
		},
		Type:           corev1.EventTypeNormal,
		Reason:         reason,
		Message:        brief(message),
		Count:          1,
		FirstTimestamp: now,
		LastTimestamp:  now,
		Source:         corev1.EventSource{Component: "landfall"},
	}
	if warning {
		event.Type = corev1.EventTypeWarning
	}
	a.log().Info(event.Message, "reason", reason)
	a.events.send(func(ctx context.Context) {
		// An Event is a courtesy: the status has the same.
		request := kube.Request{Method: http.MethodPost, Path: kube.Core("Event").Path(obj.GetNamespace(), ""), Accept: kube.MetadataOnly, Once: true}
		_, _ = a.client.Send(ctx, request, event)
	})
}

// outbox sends messages one at a time, in order, and holds up no release.
type outbox struct {
	queue chan func(context.Context)
	log   logr.Logger
}

func newOutbox(ctx context.Context, log logr.Logger) outbox {
	o := outbox{make(chan func(context.Context), 4096), log}
	go func() {
		for {
			select {
			case <-ctx.Done():
				return
			case deliver := <-o.queue:
				deliver(ctx)
			}
		}
	}()
	return o
}

func (o outbox) send(deliver func(context.Context)) {
	select {
	case o.queue <- deliver:
	default:
		o.log.Info("a message was dropped, because too many are waiting")
	}
}
