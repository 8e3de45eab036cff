package controller

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "landfall.dev/landfall/api/v1alpha1"
	"landfall.dev/landfall/internal/apply"
	"landfall.dev/landfall/internal/release"
	"landfall.dev/landfall/object"
)

const (
	// freeCorrections is how often an object is put back at once before that is taken for a fight.
	freeCorrections = 3
	// peace is how long an object must be left alone for a fight to be over.
	peace = 30 * time.Second
)

// fights counts the recent corrections of each object.
type fights map[object.Key]fight

type fight struct {
	corrections int
	next        time.Time
}

func ignoring(rules []api.Ignore) func(object.Key, apply.Drift) bool {
	covers := func(pointer string, steps []string) bool {
		wanted := strings.Split(pointer, "/")[1:]
		return len(wanted) <= len(steps) && slices.EqualFunc(wanted, steps[:len(wanted)], func(a, b string) bool {
			return a == "*" || strings.NewReplacer("~1", "/", "~0", "~").Replace(a) == b
		})
	}
	return func(key object.Key, drift apply.Drift) bool {
		return slices.ContainsFunc(rules, func(rule api.Ignore) bool {
			return (rule.Target.Kind == "" || rule.Target.Kind == key.Kind) && (rule.Target.Name == "" || rule.Target.Name == key.Name) &&
				slices.ContainsFunc(rule.Paths, func(pointer string) bool { return covers(pointer, drift.Steps) })
		})
	}
}

func describe(s *apply.Step) string {
	if s.Live == nil {
		return s.Key.String() + " was deleted"
	}
	return s.Key.String() + ": " + strings.Trim(fmt.Sprint(s.Drift), "[]")
}

// mend corrects or reports drift, and puts workloads to sleep or wakes them. It reports whether it wrote.
func (r *releaseActor) mend(ctx context.Context, obj *api.Release, live *release.Live, status statusEditor) bool {
	steps, _ := live.Drifted(ctx, obj.Spec.Hibernate) // what cannot be read shows in its health
	maps.DeleteFunc(r.fights, func(_ object.Key, f fight) bool { return time.Since(f.next) > peace })
	var due []*apply.Step
	var remaining, corrected []string
	reason := "Reported"
	for _, s := range steps {
		f, rescales := r.fights[s.Key], s.Action == apply.Update
		switch {
		case !rescales && (obj.Spec.Drift.Mode == "Off" || !live.Settled):
		case !rescales && obj.Spec.Drift.Mode == "Report":
			remaining = append(remaining, describe(s))
		case !r.alarm.reached(f.next):
			reason, remaining = "BackingOff", append(remaining, describe(s)+", again and again")
		default:
			if f.corrections, f.next = f.corrections+1, time.Now(); f.corrections >= freeCorrections {
				f.next = f.next.Add(time.Second << min(f.corrections-freeCorrections, 8))
			}
			if due = append(due, s); !rescales {
				r.fights[s.Key], corrected = f, append(corrected, describe(s))
			}
		}
	}
	if err := live.Restore(ctx, due); err != nil {
		reason, remaining = "CorrectionFailed", append(remaining, err.Error())
		r.alarm.after(errorPause)
	} else if len(corrected) > 0 {
		r.metrics.corrections.Add(float64(len(corrected)))
		r.event(true, "DriftCorrected", strings.Join(corrected, "; "))
	}
	if len(remaining) > 0 {
		status.set(api.Drifted, metav1.ConditionTrue, reason, strings.Join(remaining, "; "))
	} else {
		meta.RemoveStatusCondition(&status.Conditions, api.Drifted)
	}
	return len(due) > 0
}
