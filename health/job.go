package health

import (
	"fmt"

	"landfall.dev/landfall/object"
)

func job(s subject) Result {
	if outcome, finished := jobOutcome(s); finished {
		return outcome
	}
	if suspend := s.spec.At("suspend"); suspend.True() || !suspend.Exists() && s.condition("Suspended").isTrue() {
		return verdict(Suspended, "Suspended", "suspended")
	}
	active, failed := s.status.At("active").Int(), s.status.At("failed").Int()
	message := fmt.Sprintf("%s, %s active", completions(s), counted(active, "pod"))
	if failed > 0 {
		message += fmt.Sprintf(", %d failed", failed)
	}
	if active == 0 {
		return verdict(Progressing, "Pending", message)
	}
	return verdict(Progressing, "Running", message)
}

// jobOutcome is known as soon as the controller has decided it, which is
// before the last pods have stopped.
func jobOutcome(s subject) (Result, bool) {
	for _, name := range []string{"Failed", "FailureTarget"} {
		if failure := s.condition(name); failure.isTrue() {
			return failure.as(Failed, "JobFailed", "failed"), true
		}
	}
	if s.condition("Complete").isTrue() || s.condition("SuccessCriteriaMet").isTrue() {
		return verdict(Healthy, "Complete", completions(s)), true
	}
	return Result{}, false
}

func completions(s subject) string {
	succeeded := s.status.At("succeeded").Int()
	succeeded += int64(len(s.status.At("uncountedTerminatedPods", "succeeded").List()))
	return fmt.Sprintf("%d of %s", succeeded, counted(s.spec.At("completions").IntOr(max(succeeded, 1)), "completion"))
}

// expiredJob reports whether s is a finished Job that its TTL is removing. Its
// last state on a watch is then a deletion, which must not hide the outcome.
func expiredJob(s subject) bool {
	if s.kind != object.Job || !s.spec.At("ttlSecondsAfterFinished").Exists() {
		return false
	}
	_, finished := jobOutcome(s)
	return finished
}

func cronJob(s subject) Result {
	scheduled, succeeded := s.status.At("lastScheduleTime"), s.status.At("lastSuccessfulTime")
	switch active := int64(len(s.status.At("active").List())); {
	case s.spec.At("suspend").True():
		return verdict(Suspended, "Suspended", "suspended")
	case active > 0:
		return verdict(Healthy, "Running", counted(active, "job")+" running")
	case !scheduled.Exists():
		return verdict(Healthy, "Scheduled", "waiting for its first run")
	case succeeded.Time().Before(scheduled.Time()):
		return verdict(Degraded, "LastRunFailed", "the run of "+scheduled.Text()+" did not succeed")
	}
	return verdict(Healthy, "LastRunSucceeded", "last succeeded at "+succeeded.Text())
}
