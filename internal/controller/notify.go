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

// notify posts to the operator's webhook, if there is one.
func (c *controller) notify(news notification) {
	if c.NotifyURL == "" {
		return
	}
	c.notifications.send(func(ctx context.Context) {
		if outcome := c.post(ctx, news); outcome != "" {
			c.Log.Info("a notification was not delivered", "outcome", outcome)
		}
	})
}

// post returns what went wrong, and not the error: that quotes the URL, which is a secret.
func (c *controller) post(ctx context.Context, news notification) string {
	var payload any = news
	if c.NotifyFormat == "slack" {
		text := strings.TrimSuffix(fmt.Sprintf("%s %s/%s is %s: %s", news.Kind, news.Namespace, news.Name, news.Phase, news.Cause), ": ")
		payload = map[string]any{"text": strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(text), "mrkdwn": false}
	}
	body, _ := json.Marshal(payload) // it is plain data
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.NotifyURL, bytes.NewReader(body))
	if err != nil {
		return "the URL is not valid"
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := (&http.Client{Transport: retry.NewTransport(nil), Timeout: 30 * time.Second}).Do(request)
	if err != nil {
		return "no answer"
	}
	if _ = response.Body.Close(); response.StatusCode >= http.StatusMultipleChoices {
		return response.Status
	}
	return ""
}
