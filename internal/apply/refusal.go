package apply

import (
	"context"
	"errors"
	"regexp"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"landfall.dev/landfall/diagnose"
	"landfall.dev/landfall/internal/field"
	"landfall.dev/landfall/internal/kube"
	"landfall.dev/landfall/internal/mask"
	"landfall.dev/landfall/object"
)

// Refusal is why one object could not be applied.
type Refusal struct {
	Step *Step
	Err  error
}

func (r *Refusal) Error() string { return "apply " + r.Step.Key.String() + ": " + r.said() }
func (r *Refusal) Unwrap() error { return r.Err }

var (
	// dumped is a whole struct that the server quotes as the invalid value.
	dumped = regexp.MustCompile(`Invalid value: (\{"|\w+\.\w+\{|map\[).{60,}\}: `)
	// valueQuoted is where the server quotes a value of a Secret, whatever its type or length.
	valueQuoted = regexp.MustCompile(`(expected \w+, got |Invalid value: )(&value[^}]*\}+|"(\\.|[^"\\])*"|[^\s:]+)`)
)

func (r *Refusal) said() string {
	text := dumped.ReplaceAllString(r.Err.Error(), "")
	if r.Step.Key.GroupKind() == object.Secret {
		text = valueQuoted.ReplaceAllString(text, "${1}"+mask.Hidden)
	}
	return text
}

// Cause explains the refusal.
func (r *Refusal) Cause() diagnose.Cause {
	cause := diagnose.Cause{Class: diagnose.Certain, Reason: "Refused", Subject: r.Step.Key.String(), Message: r.said()}
	if status, is := errors.AsType[*apierrors.StatusError](r.Err); is && status.ErrStatus.Details != nil && len(status.ErrStatus.Details.Causes) > 0 {
		cause.Field = status.ErrStatus.Details.Causes[0].Field
	}
	switch {
	case kube.LacksRight(r.Err):
		cause.Reason, cause.Fix = "AccessDenied", "ask for that right, or leave the object out"
	case kube.Passing(r.Err) || errors.Is(r.Err, context.DeadlineExceeded):
		cause.Class, cause.Reason = diagnose.MayHeal, "NotApplied"
	case immutable(r.Err) && r.Step.Live != nil:
		cause.Reason = "ImmutableField"
		cause.Fix = "undo the change, or allow a new object in its place with --recreate or the annotation " + RecreateAnnotation + `: "true"`
		if HoldsData(r.Step.Key) || takesClaimsAlong(field.Of(r.Step.Live)) {
			cause.Fix = "undo the change, or use a new name: this object is never recreated, because its data would be lost"
		}
	case apierrors.IsInvalid(r.Err) || apierrors.IsBadRequest(r.Err) || strings.Contains(cause.Message, "failed to create typed"):
		cause.Reason, cause.Fix = "Invalid", "correct the manifest"
	case r.Step.Key.GroupKind() == object.Pod && apierrors.IsForbidden(r.Err):
		cause = diagnose.Refusal(r.Step.Body, cause.Message)
	}
	return cause
}

// Refusals returns the refusals that an error of Write joins.
func Refusals(err error) (all []*Refusal) {
	if joined, is := err.(interface{ Unwrap() []error }); is {
		for _, one := range joined.Unwrap() {
			all = append(all, Refusals(one)...)
		}
	} else if refusal, is := errors.AsType[*Refusal](err); is {
		all = append(all, refusal)
	}
	return all
}
