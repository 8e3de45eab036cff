package diagnose

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"landfall.dev/landfall/health"
	"landfall.dev/landfall/object"
)

// customResource looks into what an operator made for the object.
func (e *examination) customResource() {
	if e.report.Fine() && !e.Deep {
		return
	}
	// An operator may replace what it made, so nothing found there is certain.
	limit := MayHeal
	switch {
	case e.report.Fine():
		limit = Advisory
	case e.report.Reason == health.ReasonNotObserved:
		limit = Undecidable
	}
	children, _ := e.cluster.Owned(e.obj)
	for _, child := range children {
		e.adopt(child, limit)
	}
	for _, key := range e.inventory() {
		if child, known := e.cluster.Get(key); child != nil {
			e.adopt(child, limit)
		} else if known {
			e.report.Children = append(e.report.Children, Unread(key, "", health.Of(nil, e.now)))
		}
	}
	SortWorstFirst(e.report.Children)
}

// adopt examines a child, and takes over its causes as no worse than limit.
func (e *examination) adopt(obj *unstructured.Unstructured, limit Class) {
	key := object.KeyOf(obj)
	if e.seen[key] {
		return
	}
	child := examine(*e, obj)
	e.report.Children = append(e.report.Children, child)
	e.recheckAt(child.RecheckAt)
	if !child.Fine() && len(child.Causes) == 0 && child.Status != health.Progressing {
		child.Causes = []Cause{{Class: Undecidable, Reason: child.Reason, Subject: key.String(), Message: key.String() + ": " + child.Message}}
	}
	for _, cause := range child.Causes {
		// A failed Job or Pod may be one of the past that the operator keeps.
		past := child.Status == health.Failed && (key.GroupKind() == object.Job || key.GroupKind() == object.Pod)
		if past && limit == MayHeal {
			cause.Class = Undecidable
		} else if cause.Class.rank() < limit.rank() && (cause.Class != Crashing || limit != MayHeal) {
			cause.Class = limit
		}
		if cause.Via == nil {
			cause.Via = &key
		}
		e.add(cause)
	}
}
