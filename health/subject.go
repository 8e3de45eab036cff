package health

import (
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"landfall.dev/landfall/internal/field"
)

// subject is the object being judged, with its usual parts looked up once.
type subject struct {
	kind                     schema.GroupKind
	version                  string
	root, meta, spec, status field.Value
	now                      time.Time
}

func newSubject(obj *unstructured.Unstructured, now time.Time) subject {
	root, kind := field.Of(obj), obj.GroupVersionKind()
	return subject{
		kind: kind.GroupKind(), version: kind.Version, now: now,
		root: root, meta: root.At("metadata"), spec: root.At("spec"), status: root.At("status"),
	}
}

func (s subject) generation() int64 { return s.meta.At("generation").Int() }

func (s subject) annotation(name string) field.Value { return s.meta.At("annotations", name) }

// controlled reports whether a controller owns the object.
func (s subject) controlled() bool {
	return s.root.Controller().Exists()
}

// behind reports whether part names an observedGeneration older than the object's.
func (s subject) behind(part field.Value) bool {
	return part.At("observedGeneration").IntOr(s.generation()) < s.generation()
}

// unobserved is behind for kinds whose controller always writes the field.
func (s subject) unobserved() bool {
	return s.status.At("observedGeneration").Int() < s.generation()
}

func (s subject) awaitingController() Result {
	return verdict(Progressing, ReasonNotObserved,
		fmt.Sprintf("waiting for its controller to see generation %d", s.generation()))
}

// condition returns a condition by type. One about an older generation is absent.
func (s subject) condition(name string) condition {
	found := s.status.At("conditions").Find("type", name)
	if s.behind(found) {
		return condition{}
	}
	return condition{found}
}

// condition is one entry of a list of conditions, or an absent one.
type condition struct{ field.Value }

func (c condition) isTrue() bool    { return c.At("status").True() }
func (c condition) isFalse() bool   { return c.At("status").False() }
func (c condition) reason() string  { return c.At("reason").Text() }
func (c condition) message() string { return c.At("message").Text() }

// as gives a verdict in the condition's own words, where it has any.
func (c condition) as(status Status, reason, message string) Result {
	return quoted(status, c.Value, reason, message)
}
