package controller

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"oras.land/oras-go/v2/registry/remote/retry"
)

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
