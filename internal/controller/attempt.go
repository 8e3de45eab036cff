package controller

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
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

// task is an operation that the spec calls for.
type task struct {
	// digest stands for all that goes into it.
	digest, source    string
	healing, deleting bool
	do                func(context.Context, *release.Release) (*release.Result, error)
}

// specDigest leaves out the fields that have no bearing on a revision.
func specDigest(obj *api.Release) string {
	spec := obj.Spec
	spec.Interval, spec.Drift, spec.Suspend, spec.Hibernate, spec.DeletionPolicy, spec.DependsOn = nil, api.Drift{}, false, false, "", nil
	if spec.RollbackTo != 0 {
		return digest(spec.RollbackTo, spec.KubeConfig)
	}
	return digest(spec)
}

// plan returns the task that the spec and the source now call for, or else what it waits for.
func (r *releaseActor) plan(ctx context.Context, obj *api.Release, status statusEditor) (*task, *verdict) {
	spec := obj.Spec
	if spec.Suspend {
		r.subscription.drop()
		// The command line may change the release meanwhile, so one that stood is applied again afterwards.
		if r.status.Attempt.Outcome == outcomeSucceeded {
			r.status.Attempt.Digest = specDigest(obj)
		}
		return nil, nil
	}
	content, fetcher, err := r.content(ctx, spec)
	if r.fetching = content == nil && err == nil; err != nil {
		status.set(api.SourceReady, metav1.ConditionFalse, reasonSourceFailed, err.Error())
	} else if content != nil {
		status.set(api.SourceReady, metav1.ConditionTrue, "Fetched", content.Revision)
	}
	switch {
	case spec.Hibernate:
		return nil, nil
	case spec.RollbackTo != 0:
		return &task{digest: specDigest(obj) + digest(r.request), do: func(ctx context.Context, engine *release.Release) (*release.Result, error) {
			return engine.Rollback(ctx, int(spec.RollbackTo))
		}}, nil
	case err != nil:
		return nil, new(pending(reasonSourceFailed, err.Error()))
	case content == nil:
		return nil, new(pending(reasonFetching, "fetching the source"))
	}
	texts, err := r.valueTexts(ctx, spec.ValuesFrom)
	if err != nil {
		return nil, new(r.blocked(outcomeInvalid, err))
	}
	return r.applyTask(obj, content, fetcher, texts), nil
}

func (r *releaseActor) applyTask(obj *api.Release, content *source.Content, fetcher source.Fetcher, texts []valueText) *task {
	t := &task{digest: specDigest(obj) + digest(content.Revision, texts, r.request, r.remoteIdentity), source: content.Revision}
	t.do = func(ctx context.Context, engine *release.Release) (*release.Result, error) {
		engine.Source = content.Revision
		return engine.Apply(ctx, sync.OnceValues(func() (*render.Loaded, error) {
			input, err := inputOf(obj.Spec, texts)
			if err != nil {
				return nil, err
			}
			input.Content, input.Fetcher, input.Workers = content, fetcher, r.workers
			return render.Load(ctx, input)
		}))
	}
	return t
}

// due reports whether a task is yet to be tried, or to be tried again.
func (r *releaseActor) due(t *task) bool {
	attempt := r.status.Attempt
	switch {
	case attempt.Digest != t.digest:
		return true
	case attempt.Outcome == outcomeDenied:
		return r.deniedAt != r.rightsEpoch.Load()
	case attempt.Outcome == outcomeRetrying:
		return attempt.Ended == nil || r.alarm.reached(attempt.Ended.Add(time.Second<<min(attempt.Failures, 8)))
	}
	return false
}

// collect records how the job ended.
func (r *releaseActor) collect(ctx context.Context) {
	j, before := r.job, r.status.Attempt
	r.job, r.left, r.deniedAt = nil, j.result, j.rightsEpoch
	r.remember(j.result, j.source)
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
	switch {
	case errors.Is(j.err, store.ErrLockLost):
		return outcomeRetrying, j.err.Error()
	case blind || kube.LacksRight(j.err):
		return outcomeDenied, j.err.Error()
	case invalid && !unfetched && !errors.Is(j.err, render.ErrWorkerLost) && !errors.Is(j.err, apply.ErrUnserved):
		return outcomeInvalid, j.err.Error()
	case j.err != nil:
		return outcomeRetrying, j.err.Error()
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
