package controller

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "landfall.dev/landfall/api/v1alpha1"
	"landfall.dev/landfall/diagnose"
	"landfall.dev/landfall/health"
	"landfall.dev/landfall/internal/apply"
	"landfall.dev/landfall/internal/kube"
	"landfall.dev/landfall/internal/release"
	"landfall.dev/landfall/internal/report"
	"landfall.dev/landfall/internal/source"
)

const (
	maxResources = 100
	maxMessage   = 500
	// progressPause is how long a status that shows only progress waits for better news.
	progressPause, longestProgressPause = 2 * time.Second, 20 * time.Second
)

// The phases that are no health status.
const (
	phasePending    = "Pending"
	phaseRolledBack = "RolledBack"
	phaseHibernated = "Hibernated"
)

func brief(text string) string {
	return strings.TrimSpace(fmt.Sprintf("%.*s", maxMessage, report.Clean(source.Redact(text))))
}

// statusEditor changes a status, and keeps the times of conditions that stay as they are.
type statusEditor struct {
	*api.Status
	generation int64
}

func edit(status *api.Status, generation int64) statusEditor {
	status.ObservedGeneration = generation
	for i := range status.Conditions {
		status.Conditions[i].ObservedGeneration = generation
	}
	return statusEditor{status, generation}
}

func (e statusEditor) set(name string, status metav1.ConditionStatus, reason, message string) {
	meta.SetStatusCondition(
		&e.Conditions,
		metav1.Condition{Type: name, Status: status, Reason: reason, Message: brief(message), ObservedGeneration: e.generation},
	)
}

func is(holds bool) metav1.ConditionStatus {
	if holds {
		return metav1.ConditionTrue
	}
	return metav1.ConditionFalse
}

// verdict is the state of a resource as a whole.
type verdict struct {
	phase, reason, message      string
	ready, reconciling, stalled bool
	// onlyProgress is set if better news may follow at once.
	onlyProgress bool
}

func stalled(reason string, err error) verdict {
	return verdict{phase: string(health.Failed), reason: reason, message: err.Error(), stalled: true}
}

func pending(reason, message string) verdict {
	return verdict{phase: phasePending, reason: reason, message: message, reconciling: true}
}

// blocked is the verdict for something that keeps the controller from even trying.
func (a *actor[T]) blocked(reason string, err error) verdict {
	if kube.Unreachable(err) || kube.Passing(err) || errors.Is(err, apply.ErrUnserved) {
		a.alarm.after(errorPause * 3)
		return pending("Waiting", err.Error())
	} else if errors.Is(err, errAbsent) {
		return pending("ReferenceMissing", err.Error())
	} else if kube.LacksRight(err) {
		reason = outcomeDenied
	}
	return stalled(reason, err)
}

func (e statusEditor) conclude(v verdict) {
	if e.Phase, e.Cause = v.phase, brief(v.message); v.ready {
		e.Cause = ""
	}
	e.set(api.Ready, is(v.ready), v.reason, v.message)
	for name, holds := range []bool{v.reconciling, v.stalled} {
		reason, message := "None", ""
		if holds {
			reason, message = v.reason, v.message
		}
		e.set([]string{api.Reconciling, api.Stalled}[name], is(holds), reason, message)
	}
}

// observe records live health, and returns it as a verdict. Logs and evidence stay out.
func (e statusEditor) observe(reports []diagnose.Report) verdict {
	reports = slices.Clone(reports)
	diagnose.SortWorstFirst(reports)
	fine := 0
	e.Resources = nil
	for _, r := range reports {
		if r.Fine() {
			fine++
		}
		if len(e.Resources) < maxResources {
			entry := api.Resource{APIVersion: r.APIVersion, Kind: r.Kind, Namespace: r.Namespace, Name: r.Name, Health: string(r.Status), Phase: r.Reason}
			if r.Status != health.Healthy {
				entry.Message = brief(r.Message)
			}
			if len(r.Causes) > 0 {
				entry.Cause, entry.Fix = brief(r.Causes[0].Message), brief(report.Remedy(r.Causes[0]))
			}
			e.Resources = append(e.Resources, entry)
		}
	}
	worst := diagnose.Worst(reports)
	v := verdict{
		phase:   string(worst),
		reason:  string(worst),
		message: cmp.Or(release.Cause(reports), "all objects are healthy"),
		ready:   worst == health.Healthy,
	}
	e.Healthy, v.reconciling = fmt.Sprintf("%d/%d", fine, len(reports)), worst == health.Progressing
	condition := is(v.ready)
	switch worst {
	case health.Missing:
		v.phase = string(health.Degraded)
	case health.Unknown:
		condition = metav1.ConditionUnknown
	}
	e.set(api.Healthy, condition, v.reason, v.message)
	return v
}
