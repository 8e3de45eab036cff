package gate

import (
	"maps"
	"slices"
	"time"

	"landfall.dev/landfall/diagnose"
	"landfall.dev/landfall/health"
	"landfall.dev/landfall/internal/instant"
	"landfall.dev/landfall/object"
)

// memory is what the gate has seen of one object.
type memory struct {
	firstSeen time.Time
	causes    map[string]*sighting
	trial     diagnose.Trial
	trialSeen time.Time
	// mostReady is the highest count of new pods ready so far, and advanced is when it was reached.
	mostReady int
	advanced  time.Time
}

// sighting is what the gate has seen of one cause.
type sighting struct {
	first, last time.Time
	// helpEnded is the last moment at which a remedy for this cause was on its way.
	helpEnded time.Time
	helped    bool
}

// forgetAfter bridges the moments in which a cause is out of sight, as while the kubelet retries.
const forgetAfter = 5 * time.Second

func (g *Gate) remember(report *diagnose.Report, now time.Time) *memory {
	key := report.Key()
	m := g.objects[key]
	if m == nil {
		m = &memory{firstSeen: now}
		g.objects[key] = m
	}
	if report.Trial != m.trial {
		m.trial, m.trialSeen = report.Trial, now
	}
	if pods := report.Pods; pods != nil && pods.NewReady > m.mostReady {
		m.mostReady, m.advanced = pods.NewReady, now
	}
	m.noteCauses(report.Causes, now)
	return m
}

func (m *memory) noteCauses(causes []diagnose.Cause, now time.Time) {
	// A last time of zero marks a cause that was in the report before this one.
	maps.DeleteFunc(m.causes, func(_ string, seen *sighting) bool {
		if seen.last.IsZero() {
			seen.last = now
		}
		return now.Sub(seen.last) > forgetAfter
	})
	for _, cause := range causes {
		seen := m.causes[cause.ID()]
		if seen == nil {
			if seen = (&sighting{first: now}); m.causes == nil {
				m.causes = map[string]*sighting{}
			}
			m.causes[cause.ID()] = seen
		}
		if cause.HelpComing || seen.helped {
			seen.helpEnded = now
		}
		seen.last, seen.helped = time.Time{}, cause.HelpComing
	}
}

// standing is how one object bears on the deploy.
type standing int

const (
	done standing = iota
	// unproven objects pass for want of any sign, good or bad.
	unproven
	// advancing objects make healthy progress, which may be what others wait for.
	advancing
	held
)

func (m *memory) standing(report *diagnose.Report, at *moment) standing {
	silent := report.Reason == health.ReasonNoStatus || report.Reason == health.ReasonNoEvidence
	faulty := slices.ContainsFunc(report.Causes, func(c diagnose.Cause) bool { return c.Class.Faulty() })
	switch {
	case report.Advisory:
		return done
	case faulty || report.Incomplete:
		return held
	case report.Fine():
		// Our own first sight of the container guards against a node whose clock is ahead.
		if m.trial.Length == 0 || at.reached(instant.Earliest(m.trialSeen, m.trial.Start.Add(clockGrain)).Add(m.trial.Length)) {
			return done
		}
		return advancing
	case silent && at.reached(instant.Earliest(m.firstSeen, instant.Latest(report.Edited, m.firstSeen.Add(-statusGrace)).Add(clockGrain)).Add(statusGrace)):
		return unproven
	case report.Status == health.Progressing && canHelp(report):
		return advancing
	}
	return held
}

// canHelp is false for the kinds that wait for pods, rather than pods for them.
func canHelp(report *diagnose.Report) bool {
	kind := report.Key().GroupKind()
	return kind != object.Service && kind != object.APIService && kind != object.Claim
}
