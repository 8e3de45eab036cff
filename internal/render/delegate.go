package render

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"landfall.dev/landfall/internal/manifest"
	"landfall.dev/landfall/internal/parallel"
	"landfall.dev/landfall/internal/source"
)

// maxDependencies bounds the charts that are fetched for one.
const maxDependencies = 100

// needsWorker is false for a few plain manifests: their parser keeps to its own limits, and knows their lines.
func (i Input) needsWorker() bool {
	if i.Workers == nil {
		return false
	}
	size := 0
	for name, data := range i.Content.Files {
		if _, meant := source.Within(i.Content.Path, name); meant && manifest.HasExtension(name) {
			size += len(data)
		}
	}
	return size > manifest.MaxDocumentSize/4 || i.patches() || i.has("Chart.yaml") || slices.ContainsFunc(kustomizationNames, i.has)
}

// renderInWorker fetches dependencies between orders, so that a slow host holds up no worker.
func (l *Loaded) renderInWorker(ctx context.Context, target Target) (*Result, error) {
	for {
		outcome, err := l.input.Workers.run(ctx, order{Input: &l.input, Target: target, Dependencies: l.dependencies})
		switch {
		case err != nil:
			return nil, err
		case outcome.Result != nil:
			return outcome.Result, nil
		case len(outcome.Needs) == 0:
			return nil, errors.New(outcome.Error)
		case len(l.dependencies)+len(outcome.Needs) > maxDependencies:
			return nil, manifest.TooMany("chart dependencies", maxDependencies)
		}
		fetched, err := parallel.Map(outcome.Needs, func(spec source.Spec) (dependency, error) {
			content, err := l.input.fetchDependency(ctx, spec)
			return dependency{spec, content}, err
		})
		if l.dependencies = append(l.dependencies, fetched...); err != nil {
			return nil, fmt.Errorf("a dependency of the chart: %w", err)
		}
	}
}
