package release

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	helmrelease "helm.sh/helm/v4/pkg/release/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"landfall.dev/landfall/internal/apply"
	"landfall.dev/landfall/internal/kube"
	"landfall.dev/landfall/object"
)

// hookStep is one object of a hook.
type hookStep struct {
	*apply.Step
	hook *helmrelease.Hook
}

// runs reports whether the hook has an end to wait for.
func (h hookStep) runs() bool {
	return h.Key.GroupKind() == object.Job || h.Key.GroupKind() == object.Pod
}

// hooksFor returns the hooks of an event in Helm's order.
func (r *rollout) hooksFor(event helmrelease.HookEvent) (steps []hookStep, err error) {
	if r.NoHooks {
		return nil, nil
	}
	hooks := slices.DeleteFunc(slices.Clone(r.record.Hooks), func(hook *helmrelease.Hook) bool { return !slices.Contains(hook.Events, event) })
	slices.SortStableFunc(hooks, func(a, b *helmrelease.Hook) int {
		return cmp.Or(cmp.Compare(a.Weight, b.Weight), cmp.Compare(a.Name, b.Name))
	})
	for _, hook := range hooks {
		located := *hook
		if r.shown != nil {
			located.Path = r.shown(hook.Path)
		}
		objects, err := r.hookObjects(r.resolver, &located)
		if err != nil {
			return nil, err
		}
		for _, o := range objects {
			steps = append(steps, hookStep{&apply.Step{Object: o, Body: o.Object, Action: apply.Create}, hook})
		}
	}
	return steps, nil
}

func (r *rollout) runHooks(ctx context.Context, event helmrelease.HookEvent) error {
	steps, err := r.hooksFor(event)
	if err != nil || len(steps) == 0 {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var named []*unstructured.Unstructured
	for _, h := range steps {
		if r.documents[h.Key] = h.Document; h.Key.Name != "" {
			named = append(named, h.Body)
		}
	}
	applier, err := r.follow(ctx, named)
	var done []hookStep
	for len(steps) > 0 && err == nil {
		// Hooks of one weight that only need to exist are made together.
		count := slices.IndexFunc(steps, func(h hookStep) bool { return h.runs() || h.hook.Weight != steps[0].hook.Weight })
		if count < 0 {
			count = len(steps)
		}
		batch := steps[:max(count, 1)]
		if err = r.runBatch(ctx, applier, event, batch); err == nil {
			done, steps = append(done, batch...), steps[len(batch):]
		} else if errors.Is(err, errDecided) {
			r.result.HookFailed = true
			r.removeHooks(ctx, batch, helmrelease.HookFailed)
		}
	}
	if ctx.Err() == nil {
		r.removeHooks(ctx, done, helmrelease.HookSucceeded)
	}
	return err
}

func (r *rollout) runBatch(ctx context.Context, applier *apply.Applier, event helmrelease.HookEvent, batch []hookStep) (err error) {
	steps, faults := make([]*apply.Step, len(batch)), make([]error, len(batch))
	kube.Each(batch, func(i int, h hookStep) { steps[i], faults[i] = h.Step, r.clearWay(ctx, applier, h) })
	if err := cmp.Or(faults...); err != nil {
		return err
	}
	started := r.Client.Now()
	defer func() {
		for _, h := range batch {
			h.hook.LastRun = helmrelease.HookExecution{StartedAt: started, CompletedAt: r.Client.Now(), Phase: helmrelease.HookPhaseSucceeded}
			if err != nil {
				h.hook.LastRun.Phase = helmrelease.HookPhaseFailed
			}
		}
	}()
	h := batch[0]
	if err := r.writeWith(ctx, applier, steps); err != nil || !h.runs() {
		return err
	}
	key := object.KeyOf(h.Result)
	if h.Key.Name == "" {
		if applier, err = r.follow(ctx, []*unstructured.Unstructured{h.Result}); err != nil {
			return err
		}
		applier.View.Wrote(h.Result)
	}
	r.result.Hooks = append(r.result.Hooks, fmt.Sprintf("%s hook %s", event, key))
	r.stage("%s hook %s", event, key)
	return r.await(ctx, applier, []object.Key{key})
}

// clearWay deletes what an earlier run of a hook left, unless that holds data or is meant to be updated.
func (r *rollout) clearWay(ctx context.Context, applier *apply.Applier, h hookStep) (err error) {
	policies := h.hook.DeletePolicies
	if h.Live, err = applier.Live(ctx, h.Object); h.Live == nil || apply.HoldsData(h.Key) {
		return err
	} else if !h.runs() && len(policies) > 0 && !slices.Contains(policies, helmrelease.HookBeforeHookCreation) {
		return nil
	} else if owner := apply.OwnerOf(h.Live); owner.Name != "" && owner != r.owner() {
		return fmt.Errorf("hook %s would replace an object of release %s", h.Key, owner.Name)
	}
	ctx, cancel := context.WithDeadline(ctx, r.deadline)
	defer cancel()
	if err = r.deleteHook(ctx, h, h.Live); err == nil {
		err = applier.AwaitGone(ctx, h.Live)
	}
	h.Live = nil
	return err
}

func (r *rollout) deleteHook(ctx context.Context, h hookStep, live *unstructured.Unstructured) error {
	err := r.Client.Delete(ctx, h.Resource, h.Key.Namespace, live.GetName(), kube.SameAs(live))
	if err != nil && !apierrors.IsConflict(err) {
		return fmt.Errorf("delete hook %s: %w", h.Key, err)
	}
	return nil
}

func (r *rollout) removeHooks(ctx context.Context, steps []hookStep, policy helmrelease.HookDeletePolicy) {
	kube.Each(steps, func(_ int, h hookStep) {
		// A claim that was there before the hook may hold more than the hook put in it.
		spared := h.Key.GroupKind() == object.CRD || apply.HoldsData(h.Key) && h.Live != nil
		if h.Result != nil && !spared && slices.Contains(h.hook.DeletePolicies, policy) {
			if err := r.deleteHook(ctx, h, h.Result); err != nil {
				r.warn(err.Error())
			}
		}
	})
}
