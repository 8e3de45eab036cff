package release

import (
	"cmp"
	"context"
	"slices"

	helmrelease "helm.sh/helm/v4/pkg/release/v1"
)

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
			return t.end(ctx, nil)
		}
		t.start()
		t.since = op.Client.Now()
		current := op.history.Current()
		return t.end(ctx, op.locked(ctx, func() error {
			// The hooks are the record's own, so this saves when they ran.
			return cmp.Or(t.runHooks(ctx, t.pre), op.history.SetStatus(context.WithoutCancel(ctx), current, current.Status, ""))
		}))
	})
}
