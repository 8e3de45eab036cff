package release

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"helm.sh/helm/v4/pkg/release/common"

	"landfall.dev/landfall/diagnose"
	"landfall.dev/landfall/gate"
	"landfall.dev/landfall/internal/apply"
	"landfall.dev/landfall/internal/preflight"
	"landfall.dev/landfall/internal/store"
)

// Apply installs or upgrades the release and waits for the verdict. If an upgrade
// does not pass, it rolls back. There may be both a result and an error.
func (r *Release) Apply(ctx context.Context, load Load) (*Result, error) {
	return r.operate(ctx, true, func(ctx context.Context, op *operation) (*Result, error) {
		p, err := op.propose(ctx, load)
		if err != nil {
			return nil, err
		} else if p.same {
			return p.repair(ctx)
		} else if err := p.check().Fields(ctx); err != nil {
			return nil, Invalid(err)
		}
		if findings, err := p.check().Certain(ctx); err != nil || len(findings) > 0 {
			return p.refuse(findings), err
		}
		return p.deploy(ctx)
	})
}

// refuse ends a deploy that is certain to fail, before its first write.
func (p *proposal) refuse(findings []preflight.Finding) *Result {
	if len(findings) == 0 {
		return nil
	}
	p.stage("%s: stopped before the first write", p.Name)
	var reports []diagnose.Report
	for _, s := range p.steps {
		var causes []diagnose.Cause
		for _, finding := range findings {
			if finding.Object == s.Key {
				causes = append(causes, finding.Cause)
			}
		}
		if len(causes) > 0 {
			reports = append(reports, failedReport(s, "would fail", causes...))
		}
	}
	p.show(reports)
	return Judged(gate.Failed, p.locate(reports))
}

func (p *proposal) deploy(ctx context.Context) (result *Result, err error) {
	if p.record.Content, err = store.NewContent(p.rendered.Chart, p.rendered.Config, p.rendered.Manifest); err != nil {
		return nil, err
	}
	healthy, status, done := p.history.Healthy(), common.StatusPendingInstall, installed
	if healthy != nil {
		status, done = common.StatusPendingUpgrade, "Upgrade complete"
	}
	lock, err := p.begin(ctx, status, p.makesNamespace())
	if err != nil {
		return nil, err
	}
	p.stage("%s: revision %d, %s", p.Name, p.record.Version, p.counts())
	p.foresee(ctx)
	if err = p.run(ctx); p.result.Passed() {
		p.result.Notes = p.rendered.Notes
		return p.result, p.succeed(ctx, lock, done)
	}
	p.record.Untouched = !p.touched()
	if healthy == nil || p.NoRollback || p.result.Outcome == Interrupted || p.record.Untouched && p.history.Standing()[len(p.history.Standing())-2] == healthy {
		return p.result, errors.Join(err, p.fail(ctx, lock))
	}
	// The failed revision stays locked until its rollback is, so that no other run gets between them.
	back, backErr := p.rollBack(ctx, healthy, func() error { return p.fail(ctx, lock) })
	p.result.Rollback, p.result.NotUndone = back, p.notUndone()
	if backErr != nil {
		backErr = fmt.Errorf("roll back to revision %d: %w", healthy.Version, backErr)
	}
	return p.result, cmp.Or(err, backErr)
}

// foresee shows what may fail later on. It matters most while hooks run.
func (p *proposal) foresee(ctx context.Context) {
	if len(p.record.Hooks) == 0 && len(p.waves) == 1 {
		return // the watches show the same within moments
	}
	findings, _ := p.check().References(ctx) // the wait reports a cluster that cannot be read
	for _, finding := range findings {
		if finding.Class.Faulty() {
			p.warn(finding.Object.String() + ": " + finding.Message)
		}
	}
}

func (p *proposal) notUndone() (lasting []string) {
	for _, hook := range p.result.Hooks {
		lasting = append(lasting, "what the "+hook+" did")
	}
	for _, s := range p.allSteps() {
		switch {
		case s.Result == nil || s.Action == apply.Unchanged:
		case s.Shared:
			lasting = append(lasting, "the change to "+s.Key.String())
		case s.Key.Kind == "Job" && s.Action != apply.Update:
			lasting = append(lasting, "what "+s.Key.String()+" did")
		}
	}
	return lasting
}

// repair makes no revision. It restores what was changed by hand, and reports live health.
func (p *proposal) repair(ctx context.Context) (*Result, error) {
	p.result.Revision = p.history.Last().Version
	removals, err := p.removals(ctx)
	if err != nil {
		return nil, err
	}
	removals = slices.DeleteFunc(removals, func(r *apply.Removal) bool { return r.Action != apply.Delete })
	return p.converge(ctx, fmt.Sprintf("%s: still revision %d, %s", p.Name, p.result.Revision, p.counts()), removals)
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
	if errors.Is(err, store.ErrTaken) {
		return nil, err
	} else if announce(); err == nil {
		err = r.await(ctx, r.applier, r.awaited)
	}
	r.result.addRemovals(removals)
	return r.result, r.conclude(ctx, err)
}
