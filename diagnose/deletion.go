package diagnose

import (
	"strings"
	"time"

	"landfall.dev/landfall/internal/field"
	"landfall.dev/landfall/object"
)

// finalizerGrace is how long a deletion may take before it is called stuck.
const finalizerGrace = 2 * time.Second

func (e *examination) finalizers() {
	if e.key.GroupKind() == object.Pod {
		e.pod(e.obj).lingers()
	} else if cause, stuck := e.stuck(e.root); stuck {
		for _, condition := range e.root.At("status", "conditions").List() {
			if e.key.GroupKind() == object.Namespace && condition.At("status").True() {
				cause.Evidence = append(cause.Evidence, condition.At("message").Text())
			}
		}
		e.add(cause)
	}
}

// lingers explains a deleted pod that is still there after its grace period.
func (p pod) lingers() {
	if !p.deleted() {
		return
	}
	if failure := p.warning(withReason("FailedPreStopHook")); failure.Exists() {
		p.add(Cause{Class: Advisory, Reason: "PreStopHookFailed", Message: "a preStop hook failed", Evidence: quote(failure.message()), Fix: "mend the hook"})
	}
	if cause, stuck := p.e.stuck(field.Of(p.obj)); stuck {
		p.add(cause)
	} else if p.e.now.After(p.meta.At("deletionTimestamp").Time().Add(finalizerGrace)) {
		p.nodeLost()
	}
}

func (e *examination) stuck(root field.Value) (Cause, bool) {
	due := root.At("metadata", "deletionTimestamp").Time().Add(finalizerGrace)
	e.recheckAt(due)
	names := strings.Join(append(root.At("metadata", "finalizers").Texts(), root.At("spec", "finalizers").Texts()...), ", ")
	cause := Cause{
		Class: Undecidable, Reason: "FinalizerPending", Subject: names, Message: "deletion waits for finalizer " + names,
		Fix: "check the controller that owns the finalizer; remove it by hand only if that controller is gone for good",
	}
	if strings.Contains(names, "pvc-protection") {
		cause.Fix = "stop the pods that still use the claim"
	}
	return cause, names != "" && !e.now.Before(due)
}
