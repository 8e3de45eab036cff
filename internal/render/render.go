// Package render turns a source into objects: plain manifests, Kustomize or a Helm chart.
package render

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	chart "helm.sh/helm/v4/pkg/chart/v2"
	helmrelease "helm.sh/helm/v4/pkg/release/v1"

	"landfall.dev/landfall/internal/kube"
	"landfall.dev/landfall/internal/manifest"
	"landfall.dev/landfall/internal/parallel"
	"landfall.dev/landfall/internal/source"
)

// Input is what the user gives.
type Input struct {
	Content *source.Content
	// Fetcher fetches a chart's dependencies. Its guard, if set, confines the rendering too.
	Fetcher source.Fetcher `json:"-"`
	// Workers, if set, render all but a small set of plain manifests, within limits on memory and time.
	Workers *Workers `json:"-"`
	Values  map[string]any
	Reuse   Reuse
	// SkipSchema turns off the check of values, and SkipCRDs leaves out a chart's crds/.
	SkipSchema, SkipCRDs bool
	Transform
	// fetch stands in for the Fetcher in a worker.
	fetch fetchFunc
}

func (i Input) confined() bool { return i.Fetcher.Guard != nil || i.fetch != nil }

func (i Input) has(name string) bool {
	if i.Content.Dir == "" {
		return i.Content.Files[path.Join(i.Content.Path, name)] != nil
	}
	_, err := os.Stat(filepath.Join(i.Content.Dir, name))
	return err == nil
}

// Target is the release that is rendered for.
type Target struct {
	Name, Namespace string
	Revision        int
	Upgrade         bool
	// Client may be nil for a chart that looks nothing up.
	Client *kube.Client `json:"-"`
	// Config and Chart are those of the revision that is upgraded.
	Config map[string]any
	Chart  func() (*chart.Chart, error) `json:"-"`

	cluster cluster
}

// Result is a rendered source.
type Result struct {
	Chart     *chart.Chart
	Config    map[string]any
	Manifest  string
	Documents []manifest.Document
	CRDs      []manifest.Document
	Hooks     []*helmrelease.Hook
	Notes     string
	// Situational is set if the output may depend on the revision's number, or on its being an upgrade.
	Situational bool
	// dir is the chart's local folder, if any.
	dir string
}

// Loaded is a source that has been read, and has yet to meet its target.
type Loaded struct {
	input     Input
	chart     *chartFiles
	documents []manifest.Document
	// dependencies are those that a worker has asked for.
	dependencies []dependency
	// Warnings tell of files that were skipped.
	Warnings []string
}

// Load does all the work that needs no cluster.
func Load(ctx context.Context, input Input) (_ *Loaded, err error) {
	if err := input.Content.Contained(); err != nil {
		return nil, err
	}
	l := &Loaded{input: input}
	reader := manifest.Reader{Variables: input.Variables, Note: func(note string) { l.Warnings = append(l.Warnings, note) }}
	switch {
	case input.needsWorker():
		return l, nil
	case input.has("Chart.yaml"):
		l.chart, err = loadChart(ctx, input.Content, input.fetchDependency, 0)
		return l, err
	case len(input.Values) > 0:
		return nil, errors.New("values were given, but the source is not a chart: it has no Chart.yaml")
	case slices.ContainsFunc(kustomizationNames, input.has):
		l.documents, err = kustomize(input.Content, input.confined(), reader)
	default:
		l.documents, err = plain(input.Content, reader)
	}
	for _, doc := range l.documents {
		manifest.Clean(doc.Object)
	}
	if err == nil {
		l.documents, err = input.apply(l.documents)
	}
	return l, err
}

// Documents returns the objects of a source that is not a chart.
func (l *Loaded) Documents() []manifest.Document { return l.documents }

// Render gives the objects for one revision.
func (l *Loaded) Render(ctx context.Context, target Target) (*Result, error) {
	live := &liveCluster{client: target.Client, answers: map[lookup][]byte{}}
	target.cluster = live
	result, err := l.render(ctx, target)
	if live.fault != nil {
		return nil, fmt.Errorf("the chart could not ask the cluster: %w", live.fault)
	}
	return result, err
}

func (l *Loaded) render(ctx context.Context, target Target) (*Result, error) {
	if l.input.needsWorker() {
		return l.renderInWorker(ctx, target)
	} else if l.chart != nil {
		return l.renderChart(ctx, target)
	}
	// A record needs a chart for Helm to open it.
	stub := &chart.Chart{Metadata: &chart.Metadata{APIVersion: chart.APIVersionV2, Name: target.Name, Version: "0.0.0"}}
	return &Result{Chart: stub, Documents: l.documents, Manifest: encode(l.documents)}, nil
}

func encode(documents []manifest.Document) string {
	pieces, _ := parallel.Map(documents, func(doc manifest.Document) (string, error) {
		return manifest.Piece(filepath.ToSlash(doc.File), manifest.Encode(doc.Object)), nil
	})
	return strings.Join(pieces, "")
}

func plain(content *source.Content, reader manifest.Reader) ([]manifest.Document, error) {
	if content.Dir != "" {
		return reader.Read(content.Dir, nil)
	} else if data, single := content.Files[content.Path]; single {
		return reader.Parse(content.Path, data)
	}
	var files []manifest.File
	for _, name := range slices.Sorted(maps.Keys(content.Files)) {
		if rest, inside := source.Within(content.Path, name); inside && !strings.Contains("/"+rest, "/.") && manifest.HasExtension(name) {
			if err := manifest.RefuseRecipe(path.Base(name)); err != nil {
				return nil, &manifest.Error{File: name, Err: err}
			}
			files = append(files, manifest.File{Name: name, Data: content.Files[name], Optional: true})
		}
	}
	return reader.ParseFiles(files)
}
