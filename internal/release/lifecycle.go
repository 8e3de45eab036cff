package release

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	helmrelease "helm.sh/helm/v4/pkg/release/v1"

	"landfall.dev/landfall/internal/apply"
	"landfall.dev/landfall/internal/manifest"
	"landfall.dev/landfall/internal/store"
	"landfall.dev/landfall/object"
)

// Delete removes the release's objects, but for those that hold data, and then its records.
// With wait, it returns only once the objects are gone.
func (r *Release) Delete(ctx context.Context, wait bool) (*Result, error) {
	return r.operate(ctx, true, func(ctx context.Context, op *operation) (result *Result, err error) {
		if op.history.Last() == nil {
			return nil, op.notFound()
		}
		d := op.newRollout(&store.Record{})
		if current := op.history.Current(); current != nil {
			if d.record, err = current.Open(ctx, op.Client); err != nil {
				return nil, err
			}
		}
		if d.dropped, err = op.compare(ctx, "", nil); err != nil {
			return nil, err
		} else if d.applier, err = op.follow(ctx, nil); err != nil {
			return nil, err
		}
		d.start()
		err = op.locked(ctx, func() error { return d.delete(ctx, wait) })
		if errors.Is(err, store.ErrTaken) {
			return nil, err
		}
		return d.result, d.conclude(ctx, err)
	})
}

func (r *rollout) delete(ctx context.Context, wait bool) error {
	r.stage("%s: deleting %d objects", r.Name, len(r.dropped))
	if err := r.runHooks(ctx, helmrelease.HookPreDelete); err != nil {
		return err
	}
	pruner, err := r.pruner(ctx)
	if err != nil {
		return err
	}
	removals := pruner.Removals(ctx, r.dropped)
	err = pruner.Prune(ctx, removals)
	r.result.addRemovals(removals)
	inTime, cancel := context.WithDeadline(ctx, r.deadline)
	defer cancel()
	for _, removal := range removals {
		if removal.Action == apply.Delete && wait && err == nil {
			err = pruner.AwaitGone(inTime, removal.Live)
		}
	}
	if err == nil {
		err = r.runHooks(ctx, helmrelease.HookPostDelete)
	}
	if err != nil {
		return err
	}
	return r.history.RemoveAll(ctx)
}

// Hibernate scales the release's workloads to zero and suspends its CronJobs.
func (r *Release) Hibernate(ctx context.Context) (*Result, error) {
	return r.rescale(ctx, true, "hibernating")
}

// Wake undoes Hibernate.
func (r *Release) Wake(ctx context.Context) (*Result, error) { return r.rescale(ctx, false, "waking") }

func (r *Release) rescale(ctx context.Context, asleep bool, verb string) (*Result, error) {
	return r.operate(ctx, true, func(ctx context.Context, op *operation) (*Result, error) {
		s, objects, err := op.standing(ctx)
		if err != nil {
			return nil, err
		}
		if err := s.observe(ctx, objects); err != nil {
			return nil, err
		}
		s.applier.Hibernate = asleep
		if err := s.assess(ctx, objects); err != nil {
			return nil, err
		}
		for _, step := range s.steps {
			if step.Live == nil || apply.Hibernated(step.Live) == asleep {
				step.Action = apply.Unchanged
			}
		}
		if asleep {
			// What depends on the pods, such as an APIService, cannot be healthy now.
			s.steps = slices.DeleteFunc(s.steps, func(step *apply.Step) bool { return !apply.Hibernates(step.Key) || step.Live == nil })
			s.waves, s.awaited = []apply.Wave{{Steps: s.steps}}, []object.Key{}
			for _, step := range s.steps {
				s.awaited = append(s.awaited, step.Key)
			}
		}
		return s.converge(ctx, fmt.Sprintf("%s: %s, %s", op.Name, verb, s.counts()), nil)
	})
}

// standing returns a rollout of the revision that is in the cluster, and its objects.
func (op *operation) standing(ctx context.Context) (*rollout, []*apply.Object, error) {
	record, err := op.current(ctx)
	if err != nil {
		return nil, nil, err
	}
	r := op.newRollout(record)
	r.result.Revision = record.Version
	objects, lost, err := op.storedAndLost(ctx, manifest.Split(record.Manifest))
	r.lost = lost
	for _, o := range objects {
		o.Recorded, o.Same = true, true
	}
	return r, objects, err
}

// Test runs the release's test hooks, or those of them that chosen accepts.
func (r *Release) Test(ctx context.Context, chosen func(name string) bool) (*Result, error) {
	return r.operate(ctx, true, func(ctx context.Context, op *operation) (*Result, error) {
		t, _, err := op.standing(ctx)
		if err != nil {
			return nil, err
		} else if t.applier, err = op.follow(ctx, nil); err != nil {
			return nil, err
		}
		t.pre, t.record = helmrelease.HookTest, new(*t.record)
		t.record.Hooks = slices.DeleteFunc(slices.Clone(t.record.Hooks), func(hook *helmrelease.Hook) bool {
			return !slices.Contains(hook.Events, t.pre) || !chosen(hook.Name)
		})
		if len(t.record.Hooks) == 0 {
			op.warn("release " + op.Name + " has no tests to run")
			return t.result, t.conclude(ctx, nil)
		}
		t.start()
		t.since = op.Client.Now()
		current := op.history.Current()
		err = op.locked(ctx, func() error {
			// The hooks are the record's own, so this saves when they ran.
			return cmp.Or(t.runHooks(ctx, t.pre), op.history.SetStatus(context.WithoutCancel(ctx), current, current.Status, ""))
		})
		if errors.Is(err, store.ErrTaken) {
			return nil, err
		}
		return t.result, t.conclude(ctx, err)
	})
}
