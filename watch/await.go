package watch

import (
	"context"
	"maps"
	"slices"
	"time"

	"landfall.dev/landfall/diagnose"
	"landfall.dev/landfall/gate"
	"landfall.dev/landfall/health"
	"landfall.dev/landfall/internal/kube"
	"landfall.dev/landfall/object"
)

// suspectSilence is how long a wait trusts a watch that says nothing. A proxy
// can stall one and yet keep the connection alive.
const suspectSilence = 20 * time.Second

// Wait says what [View.Await] waits for.
type Wait struct {
	gate.Options
	// Keys narrows the wait to some of the requested objects.
	Keys []object.Key
	// Settled says that Jobs which are gone have run before, and need not again.
	Settled bool
	// Progress, if set, is given the reports whenever they may have changed.
	Progress func([]diagnose.Report)
}

// Verdict is how a wait ended.
type Verdict struct {
	gate.Decision
	Reports []diagnose.Report
}

// DeniedError ends a wait for an object that may not be read.
type DeniedError struct{ Report diagnose.Report }

func (e *DeniedError) Error() string {
	return "watch " + e.Report.Key().String() + ": " + e.Report.Message
}

// Await waits until a gate passes or fails the objects, or times out. It is the
// reader of [View.Changed] while it runs.
func (v *View) Await(ctx context.Context, wait Wait) (Verdict, error) {
	start := v.client.Now()
	judge := gate.New(wait.Options, start)
	for {
		began := time.Now()
		reports := v.awaited(wait)
		verdict := Verdict{Reports: reports}
		if at := slices.IndexFunc(reports, func(r diagnose.Report) bool { return r.Reason == ReasonAccessDenied && !r.Advisory }); at >= 0 {
			return verdict, &DeniedError{reports[at]}
		}
		judged := reports
		if len(reports) == 0 && len(v.request.Queries) > 0 {
			// That nothing matches yet is no evidence.
			judged = []diagnose.Report{{Result: health.Of(nil, start)}}
		}
		now := v.client.Now()
		if verdict.Decision = judge.Decide(judged, now); wait.Progress != nil {
			wait.Progress(reports)
		}
		if verdict.Outcome != gate.Waiting {
			return verdict, nil
		}
		// Resting in proportion keeps a large release from being judged anew for every event.
		kube.Sleep(ctx, min(10*time.Since(began), 30*time.Millisecond+time.Duration(len(reports))*50*time.Microsecond))
		if err := v.wait(ctx, v.changed, time.After(verdict.Wake.Sub(v.client.Now()))); err != nil {
			return verdict, err
		}
	}
}

func (v *View) awaited(wait Wait) []diagnose.Report {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	subjects, _ := v.members()
	if wait.Keys != nil {
		subjects = nil
		for _, key := range wait.Keys {
			subjects = append(subjects, v.requested[key])
		}
	}
	reports := v.examine(subjects)
	if wait.Settled {
		Settle(reports)
	}
	return reports
}

// Settle marks the Jobs that their TTL has removed as done, for a deploy that is known to have passed.
func Settle(reports []diagnose.Report) {
	for i := range reports {
		if reports[i].Reason == ReasonExpired {
			reports[i].Status, reports[i].Message = health.Healthy, "ran earlier, and was removed by its TTL"
		}
	}
}

// wait returns when either channel has a value, and meanwhile renews silent watches.
func (v *View) wait(ctx context.Context, changed <-chan struct{}, alarm <-chan time.Time) error {
	select {
	case <-changed:
	case <-alarm:
	case <-time.After(suspectSilence):
		v.streamsMutex.Lock()
		streams := slices.Collect(maps.Values(v.streams))
		v.streamsMutex.Unlock()
		for _, s := range streams {
			s.kick(suspectSilence)
		}
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-v.ctx.Done():
		return context.Cause(v.ctx)
	}
	return nil
}
