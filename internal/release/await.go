package release

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"landfall.dev/landfall/diagnose"
	"landfall.dev/landfall/gate"
	"landfall.dev/landfall/health"
	"landfall.dev/landfall/internal/apply"
	"landfall.dev/landfall/internal/kube"
	"landfall.dev/landfall/object"
	"landfall.dev/landfall/watch"
)

// slowWrites is how often the causes are shown while writes take long, as when a webhook's own pod fails.
const slowWrites = 700 * time.Millisecond

var errPreempted = errors.New("a newer revision has arrived")

func (r *rollout) writeWith(ctx context.Context, applier *apply.Applier, steps []*apply.Step) error {
	inTime, cancel := context.WithDeadline(ctx, r.deadline)
	shown := make(chan struct{})
	go func() {
		defer close(shown)
		for r.Observer != nil && kube.Sleep(inTime, slowWrites) {
			r.show(applier.View.Written())
		}
	}()
	err := applier.Write(inTime, steps)
	late := errors.Is(inTime.Err(), context.DeadlineExceeded)
	cancel()
	<-shown
	refusals := apply.Refusals(err)
	if len(refusals) == 0 || ctx.Err() != nil {
		return err
	}
	reports := applier.View.Written()
	var blocked error
	for _, refusal := range refusals {
		reports = append(reports, failedReport(refusal.Step, "not applied", refusal.Cause()))
		if kube.Denied(refusal) || kube.Unreachable(refusal) && !late {
			blocked = refusal
		}
	}
	r.result.Objects = r.locate(reports)
	r.show(reports)
	if r.result.conclude(gate.Failed); late {
		r.result.conclude(gate.TimedOut)
	}
	return cmp.Or(blocked, errDecided)
}

func failedReport(s *apply.Step, message string, causes ...diagnose.Cause) diagnose.Report {
	report := diagnose.Unread(s.Key, s.Resource.Version, health.Result{Status: health.Failed, Reason: causes[0].Reason, Message: message})
	report.Causes = causes
	return report
}

// await waits for the gate's verdict on some objects, or for nil on all that the applier follows.
func (r *rollout) await(ctx context.Context, applier *apply.Applier, keys []object.Key) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	wait := watch.Wait{Options: r.Gate, Keys: keys, Settled: applier == r.applier && !applier.RerunJobs}
	wait.Timeout, wait.Since = max(time.Until(r.deadline), time.Millisecond), r.since
	if applier != r.applier || keys != nil {
		wait.Soak = 0
	}
	if applier == r.applier {
		go func() {
			select {
			case <-r.Preempt:
				cancel(errPreempted)
			case <-ctx.Done():
			}
		}()
	}
	wait.Progress = func(reports []diagnose.Report) {
		r.show(reports)
		r.freeStatefulSets(ctx, reports)
	}
	verdict, err := applier.View.Await(ctx, wait)
	for _, warning := range Unproven(verdict) {
		r.warn(warning)
	}
	if applier == r.applier {
		r.result.Objects = r.locate(verdict.Reports)
	} else if verdict.Outcome != gate.Passed || r.pre == "test" {
		r.result.Objects = append(r.result.Objects, r.locate(verdict.Reports)...)
	}
	if err != nil || verdict.Outcome == gate.Passed {
		return err
	}
	r.result.conclude(verdict.Outcome)
	unread := func(report diagnose.Report) bool { return report.Reason == watch.ReasonReadFailed }
	if at := slices.IndexFunc(verdict.Reports, unread); at >= 0 && verdict.Outcome == gate.TimedOut {
		r.warn("the cluster could not be read at the end: " + verdict.Reports[at].Message)
	}
	return errDecided
}

// Unproven returns a warning for each object that passed without evidence.
func Unproven(verdict watch.Verdict) (warnings []string) {
	for _, key := range verdict.Unproven {
		warnings = append(warnings, key.String()+" has shown no sign of its health, and passes unproven")
	}
	return warnings
}
