package release

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"landfall.dev/landfall/diagnose"
	"landfall.dev/landfall/gate"
	"landfall.dev/landfall/health"
	"landfall.dev/landfall/internal/apply"
	"landfall.dev/landfall/internal/kube"
	"landfall.dev/landfall/internal/mask"
	"landfall.dev/landfall/internal/preflight"
	"landfall.dev/landfall/internal/store"
	"landfall.dev/landfall/object"
)

// Interrupted is the outcome of an operation that was told to stop.
const Interrupted gate.Outcome = "Interrupted"

// Result is how an operation ended. It is what -o json prints.
type Result struct {
	Name      string `json:"name,omitempty"`
	Namespace string `json:"namespace,omitempty"`
	// Revision is the one that was made, or that stands if none was.
	Revision int `json:"revision,omitempty"`
	// NewRevision is set if the operation made one, and Restored if that is a copy of an earlier one.
	NewRevision bool              `json:"newRevision,omitempty"`
	Restored    int               `json:"restored,omitempty"`
	Status      health.Status     `json:"status"`
	Outcome     gate.Outcome      `json:"outcome,omitempty"`
	Seconds     float64           `json:"seconds,omitempty"`
	Objects     []diagnose.Report `json:"objects"`
	Changes     []Change          `json:"changes,omitempty"`
	Unchanged   int               `json:"unchanged,omitempty"`
	// Findings are what a plan foresees.
	Findings []preflight.Finding `json:"findings,omitempty"`
	// Hooks are those that ran, or in a plan would.
	Hooks    []string `json:"hooks,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
	Notes    string   `json:"notes,omitempty"`
	Rollback *Result  `json:"rollback,omitempty"`
	// NotUndone lists what a failed revision did that the rollback leaves.
	NotUndone []string `json:"notUndone,omitempty"`
	// Error is why the operation could not be finished.
	Error string `json:"error,omitempty"`
	// HookFailed is set if a hook is what did not pass.
	HookFailed bool `json:"hookFailed,omitempty"`

	// history and written are the release as the operation left it.
	history *store.History
	written []*unstructured.Unstructured
}

// Change is what was done to one object, or in a plan would be.
type Change struct {
	object.Key
	Action apply.Action  `json:"action"`
	Drift  []apply.Drift `json:"drift,omitempty"`
	Why    string        `json:"why,omitempty"`
	Diff   string        `json:"diff,omitempty"`
	// Postponed marks an object that is kept only because of a passing error.
	Postponed bool `json:"-"`
}

// Judged returns the result for reports that a gate has decided on. Without an outcome, the reports alone count.
func Judged(outcome gate.Outcome, reports []diagnose.Report) *Result {
	result := &Result{Objects: reports}
	result.conclude(outcome)
	return result
}

func (r *Result) conclude(outcome gate.Outcome) {
	if r.Objects == nil {
		r.Objects = []diagnose.Report{}
	}
	switch r.Outcome, r.Status = outcome, diagnose.Worst(r.Objects); {
	case outcome == gate.Failed:
		r.Status = health.Failed
	case outcome == gate.Passed:
		r.Status = health.Healthy
	case outcome != "" && r.Status == health.Healthy:
		r.Status = health.Progressing
	}
}

// Passed reports whether the operation ended well.
func (r *Result) Passed() bool { return r != nil && r.Outcome == gate.Passed }

// Cause returns one line on the worst thing in the reports, or "".
func Cause(reports []diagnose.Report) string {
	unwell := slices.DeleteFunc(slices.Clone(reports), diagnose.Report.Fine)
	if len(unwell) == 0 {
		return ""
	}
	rank := func(r diagnose.Report) int {
		if r.Status == health.Missing {
			return 0 // it may just not have had its turn
		}
		return 2*r.Status.Severity() + min(len(r.Causes), 1)
	}
	worst := slices.MaxFunc(unwell, func(a, b diagnose.Report) int { return cmp.Compare(rank(a), rank(b)) })
	if len(worst.Causes) > 0 {
		return worst.Key().String() + ": " + worst.Causes[0].Message
	}
	return worst.Key().String() + ": " + worst.Message
}

func (r *Result) mask(secrets *mask.Set) {
	r.Objects, r.Error, r.Notes = secrets.Reports(r.Objects), secrets.Text(r.Error), secrets.Text(r.Notes)
	for i := range r.Changes {
		r.Changes[i].Why, r.Changes[i].Diff = secrets.Text(r.Changes[i].Why), secrets.Text(r.Changes[i].Diff)
	}
	for i := range r.Findings {
		r.Findings[i].Message = secrets.Text(r.Findings[i].Message)
	}
	if r.Rollback != nil {
		r.Rollback.mask(secrets)
	}
}

func (r *Result) addSteps(steps []*apply.Step) {
	for _, s := range steps {
		if s.Action == apply.Unchanged {
			r.Unchanged++
		} else if s.Result != nil {
			r.Changes = append(r.Changes, Change{Key: s.Key, Action: s.Action, Drift: s.Drift})
		}
	}
}

func (r *Result) addRemovals(removals []*apply.Removal) {
	for _, removal := range removals {
		r.Changes = append(r.Changes, Change{Key: removal.Key, Action: removal.Action, Why: removal.Why, Postponed: kube.Passing(removal.Err)})
	}
}
