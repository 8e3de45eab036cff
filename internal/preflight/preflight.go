// Package preflight finds what would go wrong with a deploy, before it changes anything.
package preflight

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"landfall.dev/landfall/diagnose"
	"landfall.dev/landfall/internal/apply"
	"landfall.dev/landfall/internal/kube"
	"landfall.dev/landfall/watch"
)

// Check is one deploy to look at.
type Check struct {
	Client *kube.Client
	View   *watch.View
	Steps  []*apply.Step
	// Namespace returns a Namespace, or nil if it cannot be read.
	Namespace func(name string) *unstructured.Unstructured
}

func (c Check) changed() []*apply.Step {
	return slices.DeleteFunc(slices.Clone(c.Steps), func(s *apply.Step) bool { return s.Action == apply.Unchanged })
}

func (c Check) dryRunner() *apply.Applier {
	return &apply.Applier{Client: c.Client, View: c.View, DryRun: true, Warn: func(string) {}}
}

// declaredOnly is a cluster of which only the manifests are known.
type declaredOnly struct {
	*diagnose.Snapshot
	declared *diagnose.Declared
}

func (d declaredOnly) Declared() *diagnose.Declared { return d.declared }

// Certain returns what is sure to fail. It asks the cluster only to confirm a suspicion.
func (c Check) Certain(ctx context.Context) ([]Finding, error) {
	bodies := make([]*unstructured.Unstructured, len(c.Steps))
	for i, s := range c.Steps {
		bodies[i] = s.Body
	}
	unsure := func(f Finding) bool { return f.Class != diagnose.Certain }
	findings := slices.DeleteFunc(c.foresee(declaredOnly{diagnose.NewSnapshot(bodies), diagnose.NewDeclared(bodies)}), unsure)
	if len(findings) > 0 {
		var err error
		if findings, err = c.References(ctx); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(append(findings, c.podSecurity(ctx)...), unsure), nil
}

// References returns the causes that the manifests and the objects that they name give away.
func (c Check) References(ctx context.Context) (findings []Finding, err error) {
	err = c.View.Consult(ctx, func(cluster diagnose.Cluster) { findings = c.foresee(cluster) })
	return findings, err
}

func (c Check) foresee(cluster diagnose.Cluster) (findings []Finding) {
	for _, s := range c.changed() {
		for _, cause := range diagnose.Foresee(s.Body, cluster) {
			findings = append(findings, Find(s.Object, cause))
		}
	}
	return findings
}
