package release

import (
	"context"
	"errors"
	"slices"

	"landfall.dev/landfall/diagnose"
	"landfall.dev/landfall/internal/apply"
	"landfall.dev/landfall/internal/store"
	"landfall.dev/landfall/watch"
)

// Live follows the revision that is in the cluster, until its context ends.
type Live struct {
	View *watch.View
	// Revision is the one that is followed, and Settled is set if it was rolled out in full.
	Revision int
	Settled  bool
	rollout  *rollout
	objects  []*apply.Object
}

// Follow opens a live view of the revision that the history has in the cluster.
func (r *Release) Follow(ctx context.Context, history *store.History) (*Live, error) {
	return r.FollowResult(ctx, &Result{history: history})
}

// FollowResult is Follow for the release as an operation left it. It needs no request.
func (r *Release) FollowResult(ctx context.Context, result *Result) (*Live, error) {
	history := result.history
	if _, err := r.Client.API(ctx); err != nil {
		return nil, err
	}
	op := &operation{Release: r, history: history, written: result.written}
	op.secrets.Learn(r.Secrets...)
	standing, objects, err := op.standing(ctx)
	if err == nil {
		err = standing.observe(ctx, objects)
	}
	if err != nil {
		return nil, op.secrets.Error(err)
	}
	// Only the objects are needed from here on, and a chart can be large.
	current := history.Current()
	op.history, op.written, standing.record = nil, nil, nil
	return &Live{View: standing.applier.View, Revision: current.Version, Settled: current.Good(), rollout: standing, objects: objects}, nil
}

// Present prepares the view's reports to be shown.
func (l *Live) Present(reports []diagnose.Report) []diagnose.Report {
	if l.Settled {
		watch.Settle(reports)
	}
	return l.rollout.secrets.Reports(l.rollout.locate(reports))
}

// Hibernated reports whether the release has been put to sleep.
func (l *Live) Hibernated(ctx context.Context) bool {
	return slices.ContainsFunc(l.objects, func(o *apply.Object) bool {
		live, _ := l.View.Object(ctx, o.Key) // what cannot be read is not known to sleep
		return apply.Hibernated(live)
	})
}

// Drifted returns the steps that would undo what others have changed. It makes no request.
func (l *Live) Drifted(ctx context.Context, hibernating bool) ([]*apply.Step, error) {
	l.rollout.applier.Hibernate = hibernating
	steps, err := l.rollout.applier.Assess(ctx, l.objects)
	// An object that has moved to another release has no action, and is left alone.
	steps = slices.DeleteFunc(steps, func(s *apply.Step) bool {
		return s.Action == "" || s.Action == apply.Unchanged || s.Live != nil && s.Live.GetDeletionTimestamp() != nil
	})
	return steps, l.rollout.secrets.Error(err)
}

// Restore carries out steps that Drifted gave.
func (l *Live) Restore(ctx context.Context, steps []*apply.Step) error {
	var faults []error
	for _, s := range steps {
		faults = append(faults, l.rollout.applier.Carry(ctx, s))
	}
	return l.rollout.secrets.Error(errors.Join(faults...))
}

// Mask hides in a text the values of the revision's Secrets, and of those that its failing pods are given.
func (l *Live) Mask(text string) string { return l.View.Mask(l.rollout.secrets.Text(text)) }
