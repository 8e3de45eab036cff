package controller

import (
	"context"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "landfall.dev/landfall/api/v1alpha1"
	"landfall.dev/landfall/internal/release"
	"landfall.dev/landfall/internal/render"
	"landfall.dev/landfall/internal/source"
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
