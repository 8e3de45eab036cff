package diagnose

import (
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"landfall.dev/landfall/internal/field"
)

// event is an Event, or an absent one.
type event struct{ field.Value }

func (v event) reason() string { return v.At("reason").Text() }

func (v event) message() string {
	return strings.TrimSpace(strings.TrimPrefix(v.At("message").Text(), "(combined from similar events): "))
}

// about reports whether the Event is about the named container.
func (v event) about(container string) bool {
	return strings.HasSuffix(v.At("involvedObject", "fieldPath").Text(), "{"+container+"}")
}

// time returns when the Event last happened.
func (v event) time() time.Time { return field.EventTime(v.Value) }

// newest returns the latest of events that matches.
func newest(events []*unstructured.Unstructured, match func(event) bool) event {
	var found event
	for _, obj := range events {
		if v := (event{field.Of(obj)}); match(v) && (!found.Exists() || !v.time().Before(found.time())) {
			found = v
		}
	}
	return found
}

func withReason(reasons ...string) func(event) bool {
	return func(v event) bool { return slices.Contains(reasons, v.reason()) }
}
