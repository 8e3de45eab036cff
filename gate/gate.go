// Package gate decides whether a deploy should go on waiting, pass or fail. It
// reads no clock and no cluster: the caller gives it reports and the time.
package gate

import (
	"cmp"
	"time"

	"landfall.dev/landfall/diagnose"
	"landfall.dev/landfall/health"
	"landfall.dev/landfall/internal/instant"
	"landfall.dev/landfall/object"
)

// The defaults of [Options].
const (
	DefaultTimeout  = 5 * time.Minute
	DefaultPatience = 30 * time.Second
)

const (
	// statusGrace is how long a custom resource gets to show a status.
	statusGrace = 10 * time.Second
	// evidenceGrace is how long a failure waits for a log that is being read.
	evidenceGrace = 2 * time.Second
	// clockGrain allows for the cluster's times being cut to whole seconds.
	clockGrain = time.Second
)

// Options set a gate's times.
type Options struct {
	// Timeout bounds the whole wait. Zero means DefaultTimeout.
	Timeout time.Duration
	// Patience is how long a cause that may heal is borne. Zero means DefaultPatience.
	Patience time.Duration
	// Soak is how long everything must stay healthy.
	Soak time.Duration
	// Since is when the deploy began: an attempt made before then proves nothing
	// against it. If zero, it is when the objects were last edited.
	Since time.Time
}

// Outcome is a gate's answer.
type Outcome string

// The outcomes.
const (
	Waiting  Outcome = "Waiting"
	Passed   Outcome = "Passed"
	Failed   Outcome = "Failed"
	TimedOut Outcome = "TimedOut"
)

// Decision is a gate's answer at one moment.
type Decision struct {
	Outcome Outcome
	// Wake is when to ask again if no report changes. It is set while Waiting.
	Wake time.Time
	// Culprit is the object that made the deploy fail.
	Culprit object.Key
	// Unproven lists the custom resources that passed without showing their health.
	Unproven []object.Key
}

// Gate judges one deploy. It remembers when it first saw each cause.
type Gate struct {
	options Options
	start   time.Time
	objects map[object.Key]*memory
	// helped is set while some part of the deploy makes healthy progress, and
	// helpEnded is when that was last so.
	helped            bool
	helpEnded         time.Time
	fineSince, doomed time.Time
}

// New returns a gate for a wait that begins at start.
func New(options Options, start time.Time) *Gate {
	options.Timeout, options.Patience = cmp.Or(options.Timeout, DefaultTimeout), cmp.Or(options.Patience, DefaultPatience)
	return &Gate{options: options, start: start, objects: map[object.Key]*memory{}}
}

// moment is one call of Decide.
type moment struct {
	now, wake time.Time
}

// reached reports whether at has come, and otherwise asks to be woken then.
func (m *moment) reached(at time.Time) bool {
	if m.now.Before(at) && at.Before(m.wake) {
		m.wake = at
	}
	return !m.now.Before(at)
}

// Decide judges the reports on all objects of the deploy at the time now.
func (g *Gate) Decide(reports []diagnose.Report, now time.Time) Decision {
	deadline := g.start.Add(g.options.Timeout)
	m := &moment{now: now, wake: deadline}
	since, helped, fine := g.since(reports), false, true
	var decision Decision
	memories := make([]*memory, len(reports))
	for i := range reports {
		report := &reports[i]
		if !report.Incomplete && report.Fine() && report.Trial.Length == 0 && len(report.Causes) == 0 && len(g.objects) == 0 {
			continue
		}
		memories[i] = g.remember(report, now)
		switch memories[i].standing(report, m) {
		case unproven:
			decision.Unproven = append(decision.Unproven, report.Key())
		case advancing:
			helped, fine = true, false
		case held:
			fine = false
		}
	}
	if helped || g.helped {
		g.helpEnded = now
	}
	g.helped = helped

	if culprit := g.culprit(reports, memories, since, m); culprit != nil {
		if g.doomed = cmp.Or(g.doomed, now); !awaitsEvidence(culprit) || m.reached(g.doomed.Add(evidenceGrace)) {
			return Decision{Outcome: Failed, Culprit: culprit.Key()}
		}
	}
	if !fine {
		g.fineSince = time.Time{}
	} else if g.fineSince = cmp.Or(g.fineSince, now); m.reached(g.fineSince.Add(g.options.Soak)) {
		decision.Outcome = Passed
		return decision
	} else {
		// A soak that began in time may run past the timeout.
		return Decision{Outcome: Waiting, Wake: g.fineSince.Add(g.options.Soak)}
	}
	if m.reached(deadline) {
		return Decision{Outcome: TimedOut}
	}
	return Decision{Outcome: Waiting, Wake: m.wake}
}

func (g *Gate) since(reports []diagnose.Report) time.Time {
	since := g.options.Since
	if since.IsZero() {
		for i := range reports {
			since = instant.Latest(since, reports[i].Edited)
		}
		since = instant.Earliest(since, g.start)
	}
	return since.Truncate(clockGrain)
}

func (g *Gate) culprit(reports []diagnose.Report, memories []*memory, since time.Time, m *moment) *diagnose.Report {
	for i := range reports {
		report := &reports[i]
		if report.Fine() || report.Incomplete {
			continue
		}
		explained := false
		for _, cause := range report.Causes {
			explained = explained || cause.Class == diagnose.Certain
			if g.hopeless(cause, memories[i], since, m) {
				return report
			}
		}
		if report.Status == health.Failed && !explained {
			return report
		}
	}
	return nil
}

func awaitsEvidence(report *diagnose.Report) bool {
	return len(report.Causes) > 0 && report.Causes[0].AwaitsEvidence
}
