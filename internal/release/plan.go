package release

import (
	"context"
	"fmt"
	"slices"
	"strings"

	helmrelease "helm.sh/helm/v4/pkg/release/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"landfall.dev/landfall/diagnose"
	"landfall.dev/landfall/internal/apply"
	"landfall.dev/landfall/internal/diff"
	"landfall.dev/landfall/internal/kube"
	"landfall.dev/landfall/internal/preflight"
	"landfall.dev/landfall/object"
)

// Plan says what Apply would change, and what would go wrong. It changes nothing.
func (r *Release) Plan(ctx context.Context, load Load) (*Result, error) {
	return r.operate(ctx, false, func(ctx context.Context, op *operation) (*Result, error) {
		p, err := op.propose(ctx, load)
		if err != nil {
			return nil, err
		} else if err := p.check().Fields(ctx); err != nil {
			return nil, Invalid(err)
		}
		result := p.result
		if result.Revision, result.NewRevision = op.history.Next(), !p.same; p.same {
			result.Revision--
		}
		if result.Findings, err = p.check().All(ctx); err != nil {
			return nil, err
		}
		p.planSteps(ctx)
		if err := p.planRemovals(ctx); err != nil {
			return nil, err
		}
		p.planHooks()
		result.Status, result.Objects = diagnose.Worst(preflight.Reports(result.Findings)), []diagnose.Report{}
		for i, finding := range result.Findings {
			result.Findings[i].Source = p.sources.Position(finding.Object, finding.Field)
		}
		for _, note := range p.applier.View.Notes() {
			op.warn(note)
		}
		return result, ctx.Err()
	})
}

func (p *proposal) planSteps(ctx context.Context) {
	p.applier.DryRun = true
	steps := p.allSteps()
	refusals, changes := make([]error, len(steps)), make([]Change, len(steps))
	kube.Each(steps, func(i int, s *apply.Step) {
		if s.Action == apply.Unchanged {
			return
		}
		refusals[i] = p.applier.Carry(ctx, s)
		changes[i] = Change{Key: s.Key, Action: s.Action, Drift: s.Drift, Diff: diff.Objects(s.Live, s.Foreseen())}
	})
	for i, s := range steps {
		for _, refusal := range apply.Refusals(refusals[i]) {
			if !p.awaitsRelease(refusal) {
				p.result.Findings = append(p.result.Findings, preflight.Find(s.Object, refusal.Cause()))
			}
		}
		if s.Action == apply.Unchanged || changes[i].Diff == "" && s.Action != apply.Recreate {
			p.result.Unchanged++
		} else {
			p.result.Changes = append(p.result.Changes, changes[i])
		}
	}
}

// awaitsRelease reports whether a dry run failed only for want of something that the apply makes first.
func (p *proposal) awaitsRelease(refusal *apply.Refusal) bool {
	if strings.HasPrefix(refusal.Err.Error(), "namespaces ") && apierrors.IsNotFound(refusal.Err) {
		namespace := refusal.Step.Key.Namespace
		return p.CreateNamespace && namespace == p.Namespace || p.documents[object.NewKey(object.Namespace, "", namespace)].Object != nil
	}
	absent := apierrors.IsNotFound(refusal.Err) || strings.HasSuffix(refusal.Err.Error(), "not found")
	return absent || slices.ContainsFunc(p.allSteps(), func(s *apply.Step) bool {
		return s.Action != apply.Unchanged && s.Key.GroupKind() == object.CRD && s.Key.Name == refusal.Step.Resource.Name+"."+refusal.Step.Key.Group
	})
}

func (p *proposal) planRemovals(ctx context.Context) error {
	pruning, err := p.planPruning(ctx)
	removals := pruning.removals
	if p.same {
		removals = pruning.deletions()
	}
	p.result.addRemovals(removals)
	refusals := make([]error, len(removals))
	kube.Each(removals, func(i int, r *apply.Removal) {
		if r.Action == apply.Delete {
			refusals[i] = p.Client.TryDelete(ctx, r.Resource, r.Key.Namespace, r.Key.Name)
		}
	})
	for i, refusal := range refusals {
		if refusal != nil {
			cause := diagnose.Cause{Class: diagnose.MayHeal, Reason: "NotPruned", Message: "it could not be deleted: " + refusal.Error()}
			p.result.Findings = append(p.result.Findings, preflight.Find(removals[i].Object, cause))
		}
	}
	return err
}

func (p *proposal) planHooks() {
	for _, event := range []helmrelease.HookEvent{p.pre, p.post} {
		steps, _ := p.hooksFor(event) // they have been resolved before
		for _, h := range steps {
			if !p.same && h.runs() {
				p.result.Hooks = append(p.result.Hooks, fmt.Sprintf("%s hook %s", event, h.Key))
			}
		}
	}
}
