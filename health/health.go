package health

import (
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// WaitAnnotation, set to "false" on an object, makes its health advisory.
const WaitAnnotation = "landfall.dev/wait"

// Of returns the health of obj at the time now, by the built-in rules and the
// general reader. A nil obj is Missing.
func Of(obj *unstructured.Unstructured, now time.Time) Result {
	return (*Rules)(nil).Of(obj, now)
}

// judge applies what holds for every kind, and leaves the rest to read.
func judge(obj *unstructured.Unstructured, now time.Time, read func(subject) Result) Result {
	if obj == nil {
		return verdict(Missing, "NotFound", "does not exist")
	}
	s := newSubject(obj, now)
	var result Result
	if s.meta.At("deletionTimestamp").Exists() && !expiredJob(s) {
		result = terminating(s)
	} else {
		result = read(s)
	}
	result.Message = oneLine(result.Message)
	result.Advisory = result.Advisory || advisoryKind(s.kind) || s.annotation(WaitAnnotation).False()
	return result
}

func terminating(s subject) Result {
	finalizers := append(s.meta.At("finalizers").Texts(), s.spec.At("finalizers").Texts()...)
	if len(finalizers) == 0 {
		return verdict(Terminating, "Deleting", "being deleted")
	}
	return verdict(Terminating, "Deleting", "being deleted, waiting for "+listed(finalizers))
}
