package controller

import (
	"context"
	"errors"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "landfall.dev/landfall/api/v1alpha1"
	"landfall.dev/landfall/diagnose"
	"landfall.dev/landfall/health"
	"landfall.dev/landfall/internal/kube"
	"landfall.dev/landfall/internal/release"
	"landfall.dev/landfall/internal/store"
)

// follow keeps the live view open, mends drift, and returns the health of what runs. That is nil if nothing does.
func (r *releaseActor) follow(ctx context.Context, obj *api.Release, engine *release.Release, key string, status statusEditor) *verdict {
	err := r.live.keep(ctx, key, func(ctx context.Context) (live *release.Live, err error) {
		if r.left != nil {
			live, err = engine.FollowResult(ctx, r.left)
		} else {
			live, err = r.followStored(ctx, engine)
		}
		if errors.Is(err, release.ErrNotFound) {
			return nil, nil
		}
		return live, err
	})
	live := r.live.value
	var reports []diagnose.Report
	if r.left = nil; live != nil {
		reports, err = live.View.Sync(ctx)
	}
	if err != nil {
		if !kube.LacksRight(err) {
			r.alarm.after(errorPause)
		}
		status.set(api.Healthy, metav1.ConditionUnknown, "Unknown", err.Error())
		return &verdict{phase: string(health.Unknown), reason: "Unknown", message: err.Error()}
	} else if live == nil {
		status.Resources, status.Healthy = nil, ""
		status.set(api.Healthy, metav1.ConditionUnknown, "NotInstalled", "no revision has been applied")
		return nil
	}
	r.status.Revision = int32(live.Revision)
	if !obj.Spec.Suspend && r.mend(ctx, obj, live, status) {
		reports = live.View.Reports()
	}
	running := status.observe(live.Present(reports))
	attempt, atRest := r.status.Attempt, obj.Spec.Suspend || obj.Spec.Hibernate
	if healed := running.ready && !live.Settled && attempt.Outcome == outcomeFailed; healed && !atRest && r.resumed != attempt.Digest {
		r.resumed = attempt.Digest
		resume := func(ctx context.Context, engine *release.Release) (*release.Result, error) { return engine.Resume(ctx) }
		r.start(ctx, engine, &task{digest: attempt.Digest, source: attempt.Source, healing: true, do: resume})
	}
	return &running
}

// followStored takes its turn, since a controller that has just started reads every release.
func (r *releaseActor) followStored(ctx context.Context, engine *release.Release) (*release.Live, error) {
	defer r.reading.enter(ctx)()
	history, err := store.Load(ctx, engine.Client, engine.Namespace, engine.Name)
	if err != nil {
		return nil, err
	}
	return engine.Follow(ctx, history)
}
