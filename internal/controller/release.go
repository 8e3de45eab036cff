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
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	api "landfall.dev/landfall/api/v1alpha1"
	"landfall.dev/landfall/diagnose"
	"landfall.dev/landfall/gate"
	"landfall.dev/landfall/health"
	"landfall.dev/landfall/internal/release"
	"landfall.dev/landfall/watch"
)

// releaseActor is the goroutine of one Release.
type releaseActor struct {
	*actor[*api.Release]
	status api.ReleaseStatus
	// references follows the ConfigMaps, Secrets and dependencies that the spec names.
	references   held[*watch.View]
	remote       held[access]
	subscription held[*subscription]
	live         held[*release.Live]
	// job is the operation under way, and left is how the last one left the release.
	job  *job
	left *release.Result
	// secrets are values to mask.
	secrets []*unstructured.Unstructured
	fights  fights
	// request is the last run that a user asked for, and requestedAt is when that was seen.
	request     string
	requestedAt time.Time
	fetching    bool
	// deniedAt is the rights epoch in which an attempt was last refused.
	deniedAt int64
	// referenceReports start with the dependencies.
	referenceReports []diagnose.Report
	// resumed is the attempt that was last given the chance to heal, and removed is set once the release has been deleted.
	resumed string
	// remoteIdentity stands for the other cluster that the release goes to.
	remoteIdentity string
	removed        bool
}

func runRelease(ctx context.Context, a *actor[*api.Release]) {
	r := &releaseActor{actor: a, status: *a.latest().Status.DeepCopy(), deniedAt: -1, fights: fights{}}
	r.request = r.status.Answered
	a.resume(r.status, &r.status.Status)
	a.loop(ctx, func() (*watch.View, *watch.View) {
		obj := r.latest()
		status := edit(&r.status.Status, obj.Generation)
		if v, known := r.step(ctx, obj, status); known {
			if status.conclude(v); r.job == nil && !r.fetching {
				r.status.Answered = r.request
			}
			r.publish(ctx, r.status, &r.status.Status, v.onlyProgress || v.reason == reasonFetching)
		}
		if r.live.value == nil {
			return r.references.value, nil
		}
		return r.references.value, r.live.value.View
	})
	if r.job != nil {
		<-r.job.done
	}
}

const reasonFetching = "Fetching"

// step moves the release on as far as it can without waiting, and says where it stands.
func (r *releaseActor) step(ctx context.Context, obj *api.Release, status statusEditor) (_ verdict, known bool) {
	if r.job != nil && r.job.ended() {
		r.collect(ctx)
	}
	if asked := obj.Annotations[api.RequestAnnotation]; asked != r.request && asked != "" {
		r.request, r.requestedAt = asked, time.Now()
	}
	r.fetching = false
	deleting := obj.DeletionTimestamp != nil
	if deleting && r.abandons(ctx, obj) {
		r.setFinalizer(ctx, false)
		return verdict{}, false
	} else if !deleting && !r.setFinalizer(ctx, true) {
		return verdict{}, false
	}
	engine, key, err := r.engine(ctx, obj)
	if err != nil {
		return r.blocked("InvalidSpec", err), true
	} else if deleting {
		return r.remove(ctx, obj, engine), !r.removed
	}
	next, waiting := r.plan(ctx, obj, status)
	if r.job != nil {
		if next != nil && next.digest != r.job.digest || obj.Spec.Suspend || obj.Spec.Hibernate {
			r.job.preempt()
		}
		return r.job.progress(status, &r.alarm), true
	} else if next != nil && r.due(next) {
		if waiting = r.dependencies(ctx, obj, next.source); waiting == nil {
			r.start(ctx, engine, next)
			return r.job.progress(status, &r.alarm), true
		}
	}
	running := r.follow(ctx, obj, engine, key, status)
	if r.job != nil {
		return r.job.progress(status, &r.alarm), true
	}
	return r.judge(obj, status, running, waiting), true
}

// engine returns the release as the spec describes it, and a key that changes when its views must be opened anew.
func (r *releaseActor) engine(ctx context.Context, obj *api.Release) (*release.Release, string, error) {
	spec := obj.Spec
	if obj.DeletionTimestamp != nil {
		spec.HealthRules, spec.HealthChecks, spec.DependsOn = nil, nil, nil
	}
	local, err := r.access(spec.ServiceAccountName, spec.HealthRules)
	if err != nil {
		return nil, "", err
	}
	if err := r.followReferences(ctx, obj, spec.DependsOn, local); err != nil {
		return nil, "", err
	}
	r.learnSecrets(ctx, spec)
	target, err := r.target(ctx, local, spec.KubeConfig)
	if err != nil {
		return nil, "", err
	}
	engine := &release.Release{Name: obj.Name, Namespace: obj.Namespace, Client: target.client, Watcher: target.watcher, Viewing: target.viewing}
	engine.Gate = gate.Options{Timeout: duration(spec.Timeout), Patience: duration(spec.Patience), Soak: duration(spec.Soak)}
	engine.Controller, engine.Lease, engine.Secrets = obj.Namespace+"/"+obj.Name, r.Lease, r.secrets
	engine.TakeOwnership, engine.AllowDelete, engine.Ignore = spec.TakeOwnership, spec.AllowDelete, ignoring(spec.Drift.Ignore)
	if engine.CreateNamespace = spec.KubeConfig != nil; spec.KubeConfig == nil {
		engine.Namespaces = func(name string) *unstructured.Unstructured { return r.namespace(ctx, name) }
	}
	engine.Checks, err = r.stubs(ctx, target.client, obj.Namespace, spec.HealthChecks)
	// While it is suspended, the command line may make revisions.
	return engine, digest(target.key, engine.Checks, spec.Drift, spec.Suspend, r.request, len(r.secrets)), err
}

// judge weighs the last attempt, what the release waits for, and live health.
func (r *releaseActor) judge(obj *api.Release, status statusEditor, running, waiting *verdict) verdict {
	attempt := r.status.Attempt
	released := attempt.Outcome == outcomeSucceeded || attempt.Outcome == outcomeHealed
	if attempt.Outcome == "" {
		status.set(api.Released, metav1.ConditionUnknown, "NotAttempted", "")
	} else {
		status.set(api.Released, is(released), attempt.Outcome, attempt.Message)
	}
	// A source that is out of reach takes nothing from a spec that has been rolled out.
	if waiting != nil && slices.Contains([]string{reasonFetching, reasonSourceFailed}, waiting.reason) && strings.HasPrefix(attempt.Digest, specDigest(obj)) {
		waiting = nil
	}
	switch {
	case obj.Spec.Suspend:
		return verdict{
			phase:   string(health.Suspended),
			reason:  "Suspended",
			message: "reconciling is suspended",
			ready:   released && running != nil && running.ready,
		}
	case obj.Spec.Hibernate && (running == nil || running.ready):
		return verdict{phase: phaseHibernated, reason: phaseHibernated, message: "scaled to zero", ready: true}
	case obj.Spec.Hibernate:
		return *running
	case waiting != nil:
		return *waiting
	case attempt.Outcome == outcomeRetrying:
		return verdict{phase: string(health.Progressing), reason: outcomeRetrying, message: attempt.Message, reconciling: true}
	case attempt.Outcome == outcomeRolledBack:
		return verdict{phase: phaseRolledBack, reason: outcomeRolledBack, message: attempt.Message, stalled: true}
	case !released:
		return stalled(cmp.Or(attempt.Outcome, outcomeFailed), errors.New(attempt.Message))
	case running == nil:
		return stalled("RecordMissing", fmt.Errorf("the release's records are gone; landfall reconcile %s installs it again", obj.Name))
	}
	return *running
}
