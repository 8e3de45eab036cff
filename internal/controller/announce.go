package controller

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"oras.land/oras-go/v2/registry/remote/retry"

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
	_, _ = a.client.Send(ctx, kube.Request{Method: http.MethodPost, Path: kube.Core("Event", "events").Path(obj.GetNamespace(), ""), Accept: metadataOnly, Once: true}, event)
}

// notification is the body of the generic format.
type notification struct {
	Kind      string    `json:"kind"`
	Namespace string    `json:"namespace"`
	Name      string    `json:"name"`
	Phase     string    `json:"phase"`
	Previous  string    `json:"previous,omitempty"`
	Cause     string    `json:"cause,omitempty"`
	Time      time.Time `json:"time"`
}

// notifier posts to the operator's webhook in order, and holds up no release.
type notifier struct {
	Options
	queue chan notification
}

func newNotifier(ctx context.Context, options Options) *notifier {
	n := &notifier{Options: options}
	if options.NotifyURL != "" {
		n.queue = make(chan notification, 4096)
		go n.run(ctx)
	}
	return n
}

func (n *notifier) send(news notification) {
	select {
	case n.queue <- news:
	default:
		if n.queue != nil {
			n.Log.Info("a notification was dropped, because the webhook is too slow")
		}
	}
}

func (n *notifier) run(ctx context.Context) {
	client := &http.Client{Transport: retry.NewTransport(nil), Timeout: 30 * time.Second}
	for {
		select {
		case <-ctx.Done():
			return
		case news := <-n.queue:
			// The URL is a secret, and errors quote it.
			if outcome := n.post(ctx, client, news); outcome != "" {
				n.Log.Info("a notification was not delivered", "outcome", outcome)
			}
		}
	}
}

func (n *notifier) post(ctx context.Context, client *http.Client, news notification) string {
	var payload any = news
	if n.NotifyFormat == "slack" {
		text := strings.TrimSuffix(fmt.Sprintf("%s %s/%s is %s: %s", news.Kind, news.Namespace, news.Name, news.Phase, news.Cause), ": ")
		payload = map[string]any{"text": strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(text), "mrkdwn": false}
	}
	body, _ := json.Marshal(payload) // it is plain data
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, n.NotifyURL, bytes.NewReader(body))
	if err != nil {
		return "the URL is not valid"
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := client.Do(request)
	if err != nil {
		return "no answer"
	}
	if _ = response.Body.Close(); response.StatusCode >= http.StatusMultipleChoices {
		return response.Status
	}
	return ""
}
