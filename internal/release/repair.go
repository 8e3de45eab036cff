package release

import (
	"context"
	"fmt"
	"sync"

	"landfall.dev/landfall/internal/apply"
)

// repair makes no revision. It restores what was changed by hand, and reports live health.
func (p *proposal) repair(ctx context.Context) (*Result, error) {
	p.result.Revision = p.history.Last().Version
	pruning, err := p.planPruning(ctx)
	if err != nil {
		return nil, err
	}
	return p.converge(ctx, fmt.Sprintf("%s: still revision %d, %s", p.Name, p.result.Revision, p.counts()), pruning.deletions())
}

// converge writes under a lock that makes no revision, and waits without it.
func (r *rollout) converge(ctx context.Context, title string, removals []*apply.Removal) (*Result, error) {
	r.start()
	announce := sync.OnceFunc(func() { r.stage("%s", title) })
	var err error
	if r.changes()+len(removals) > 0 {
		err = r.locked(ctx, func() error {
			announce()
			if err := r.write(ctx, r.definitions); err != nil {
				return err
			} else if err := r.writeWaves(ctx); err != nil {
				return err
			}
			return r.applier.Prune(ctx, removals)
		})
	}
	if err == nil {
		announce()
		err = r.await(ctx, r.applier, r.awaited)
	}
	r.result.addRemovals(removals)
	return r.end(ctx, err)
}
