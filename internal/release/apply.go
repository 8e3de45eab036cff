package release

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"helm.sh/helm/v4/pkg/release/common"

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
		if findings, err := p.check().Certain(ctx); err != nil {
			return nil, err
		} else if len(findings) > 0 {
			return p.refuse(findings), nil
		}
		return p.deploy(ctx)
	})
}

// refuse ends a deploy that is certain to fail, before its first write.
func (p *proposal) refuse(findings []preflight.Finding) *Result {
	p.stage("%s: stopped before the first write", p.Name)
	reports := preflight.Reports(findings)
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
	standing := p.history.Standing()
	nothingToUndo := healthy == nil || p.record.Untouched && standing[len(standing)-2] == healthy
	if nothingToUndo || p.NoRollback || p.result.Outcome == Interrupted {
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
