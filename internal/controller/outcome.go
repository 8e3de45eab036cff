package controller

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "landfall.dev/landfall/api/v1alpha1"
	"landfall.dev/landfall/diagnose"
	"landfall.dev/landfall/gate"
	"landfall.dev/landfall/internal/apply"
	"landfall.dev/landfall/internal/kube"
	"landfall.dev/landfall/internal/release"
	"landfall.dev/landfall/internal/render"
	"landfall.dev/landfall/internal/source"
	"landfall.dev/landfall/internal/store"
	"landfall.dev/landfall/watch"
)

// The outcomes of an attempt.
const (
	outcomeSucceeded  = "Succeeded"
	outcomeHealed     = "Healed"
	outcomeRetrying   = "Retrying"
	outcomeFailed     = "Failed"
	outcomeHookFailed = "HookFailed"
	outcomeRolledBack = "RolledBack"
	outcomeInvalid    = "Invalid"
	outcomeDenied     = "AccessDenied"

	reasonSourceFailed = "SourceFailed"
	defaultRetries     = 3
	maxHistory         = 10
)

// collect records how the job ended.
func (r *releaseActor) collect(ctx context.Context) {
	j, before := r.job, r.status.Attempt
	r.job, r.left, r.deniedAt = nil, j.result, j.rightsEpoch
	r.remember(j.result, j.source)
	r.announceRemarks(j.result)
	if j.result != nil && j.result.Outcome == release.Interrupted && j.err == nil || ctx.Err() != nil {
		// What runs now is no longer what the last attempt left.
		r.status.Attempt.Digest = ""
		return
	}
	attempt := api.Attempt{Digest: j.digest, Source: j.source, Ended: new(metav1.Now())}
	attempt.Outcome, attempt.Message = outcomeOf(j)
	if attempt.Outcome == outcomeRetrying {
		if attempt.Failures = 1; before.Digest == j.digest {
			attempt.Failures += before.Failures
		}
		if retries := *cmp.Or(r.latest().Spec.Retries, new(int32(defaultRetries))); attempt.Failures > retries && !j.deleting {
			attempt.Outcome, attempt.Message = outcomeFailed, fmt.Sprintf("gave up after %d attempts: %s", attempt.Failures, attempt.Message)
		}
	}
	attempt.Message = brief(attempt.Message)
	r.status.Attempt = attempt
	r.metrics.deploys.WithLabelValues(attempt.Outcome).Observe(time.Since(j.began).Seconds())
}

func outcomeOf(j *job) (outcome, message string) {
	_, invalid := errors.AsType[release.InputError](j.err)
	_, blind := errors.AsType[*watch.DeniedError](j.err)
	_, unfetched := errors.AsType[*source.FetchError](j.err)
	postponed := func(change release.Change) bool { return change.Postponed }
	switch {
	case errors.Is(j.err, store.ErrLockLost):
		return outcomeRetrying, j.err.Error()
	case blind || kube.LacksRight(j.err):
		return outcomeDenied, j.err.Error()
	case invalid && !unfetched && !errors.Is(j.err, render.ErrWorkerLost) && !errors.Is(j.err, apply.ErrUnserved):
		return outcomeInvalid, j.err.Error()
	case j.err != nil:
		return outcomeRetrying, j.err.Error()
	case j.result.Passed() && slices.ContainsFunc(j.result.Changes, postponed):
		return outcomeRetrying, fmt.Sprintf("revision %d is healthy, but not all that it drops could be deleted", j.result.Revision)
	case j.result.Passed() && j.healing:
		return outcomeHealed, fmt.Sprintf("revision %d had failed, and has healed", j.result.Revision)
	case j.result.Passed() || !j.result.NewRevision && j.result.Revision != 0 && !j.healing && !j.deleting:
		return outcomeSucceeded, fmt.Sprintf("revision %d was rolled out", j.result.Revision)
	}
	message = cmp.Or(release.Cause(j.result.Objects), string(j.result.Outcome))
	mayPass := slices.ContainsFunc(j.result.Objects, func(r diagnose.Report) bool { return r.Reason == "NotApplied" || r.Reason == watch.ReasonReadFailed })
	switch {
	case mayPass:
		return outcomeRetrying, message
	case j.result.Rollback.Passed():
		return outcomeRolledBack, fmt.Sprintf("%s; revision %d was rolled back to %d", message, j.result.Revision, j.result.Rollback.Restored)
	case j.result.Rollback != nil:
		return outcomeRolledBack, fmt.Sprintf("%s; the rollback to revision %d did not become healthy in time", message, j.result.Rollback.Restored)
	case j.result.HookFailed:
		return outcomeHookFailed, message
	}
	return outcomeFailed, message
}

func (r *releaseActor) remember(result *release.Result, source string) {
	if result == nil || !result.NewRevision {
		return
	}
	entry := api.Revision{
		Revision: int32(result.Revision),
		Verdict:  string(result.Outcome),
		Source:   source,
		Message:  brief(release.Cause(result.Objects)),
		Time:     metav1.Now().Rfc3339Copy(),
	}
	if result.Outcome == gate.Passed {
		entry.Verdict = "Healthy"
	}
	if result.Restored != 0 {
		entry.Source, entry.Message = "", strings.TrimSpace(fmt.Sprintf("rollback to revision %d %s", result.Restored, entry.Message))
	}
	r.status.History = append([]api.Revision{entry}, r.status.History[:min(len(r.status.History), maxHistory-1)]...)
	r.remember(result.Rollback, "")
}
