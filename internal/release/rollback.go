package release

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"helm.sh/helm/v4/pkg/release/common"
	helmrelease "helm.sh/helm/v4/pkg/release/v1"

	"landfall.dev/landfall/internal/manifest"
	"landfall.dev/landfall/internal/store"
)

// Rollback makes a new revision that is a copy of an earlier one. For 0 it
// chooses the last healthy revision that differs from what is in the cluster.
func (r *Release) Rollback(ctx context.Context, revision int) (*Result, error) {
	return r.operate(ctx, true, func(ctx context.Context, op *operation) (*Result, error) {
		target, err := op.rollbackTarget(ctx, revision)
		if err != nil {
			return nil, err
		}
		return op.rollBack(ctx, target, func() error { return nil })
	})
}

func (op *operation) rollbackTarget(ctx context.Context, revision int) (*store.Entry, error) {
	last := op.history.Last()
	if last == nil {
		return nil, op.notFound()
	} else if target := op.history.Find(revision); target != nil {
		return target, nil
	} else if revision != 0 {
		return nil, InputError{fmt.Errorf("release %s has no revision %d; landfall history %[1]s lists them", op.Name, revision)}
	} else if healthy := op.history.Healthy(); healthy != nil && healthy != last {
		return healthy, nil
	}
	current, err := last.Open(ctx, op.Client)
	if err != nil {
		return nil, err
	}
	inputs := inputsOf(current.Metadata(), current.Config)
	for _, entry := range slices.Backward(op.history.Entries) {
		if entry != last && entry.Good() {
			record, err := entry.Open(ctx, op.Client)
			if err != nil || record.Manifest != current.Manifest || inputsOf(record.Metadata(), record.Config) != inputs {
				return entry, err
			}
		}
	}
	return nil, InputError{fmt.Errorf("release %s has no earlier healthy revision to go back to", op.Name)}
}

// rollBack calls release once it holds its own lock, or has failed to get it.
func (op *operation) rollBack(ctx context.Context, target *store.Entry, release func() error) (_ *Result, err error) {
	release = sync.OnceValue(release)
	defer func() { err = errors.Join(err, release()) }()
	r, err := op.restoring(ctx, target)
	if err != nil {
		return nil, err
	}
	r.record = &store.Record{
		Content: r.record.Content,
		Hooks:   r.record.Hooks,
		Info:    helmrelease.Info{Notes: r.record.Info.Notes, RollbackRevision: target.Version},
		Remarks: store.Remarks{Source: target.Source, Controller: op.Controller},
	}
	r.record.Hooks = slices.Clone(r.record.Hooks)
	for i, hook := range r.record.Hooks {
		r.record.Hooks[i] = new(*hook)
		r.record.Hooks[i].LastRun = helmrelease.HookExecution{}
	}
	r.pre, r.post, r.result.Restored = helmrelease.HookPreRollback, helmrelease.HookPostRollback, target.Version
	lock, err := r.begin(ctx, common.StatusPendingRollback, false)
	if err != nil {
		return nil, err
	}
	_ = release() // the deferred call reports its error
	op.stage("%s: rolling back to revision %d, %s", op.Name, target.Version, r.counts())
	if err := r.run(ctx); !r.result.Passed() {
		r.record.Untouched = !r.touched()
		return r.result, errors.Join(err, r.fail(ctx, lock))
	}
	return r.result, r.succeed(ctx, lock, fmt.Sprintf("Rollback to %d", target.Version))
}

// restoring returns the rollout of a stored revision.
func (op *operation) restoring(ctx context.Context, target *store.Entry) (*rollout, error) {
	record, err := target.Open(ctx, op.Client)
	if err != nil {
		return nil, err
	}
	objects, lost, err := op.storedAndLost(ctx, manifest.Split(record.Manifest))
	if err != nil {
		return nil, err
	}
	op.warnOfLost(lost)
	r := op.newRollout(record)
	if r.dropped, err = op.compare(ctx, record.Manifest, objects); err != nil {
		return nil, err
	} else if err := r.observe(ctx, objects); err != nil {
		return nil, err
	}
	return r, r.assess(ctx, objects)
}
