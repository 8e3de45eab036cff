package release

import (
	"context"
	"fmt"
	"slices"

	"landfall.dev/landfall/internal/apply"
	"landfall.dev/landfall/object"
)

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
		op.warnOfLost(s.lost)
		s.lost = nil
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
