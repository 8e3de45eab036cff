// Package render turns a source into objects: plain manifests, Kustomize or a Helm chart.
package render

import (
	"context"
	"errors"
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
	Fetcher source.Fetcher
	Values  map[string]any
	Reuse   Reuse
	// SkipSchema turns off the check of values, and SkipCRDs leaves out a chart's crds/.
	SkipSchema, SkipCRDs bool
	Transform
}

// Target is the release that is rendered for.
type Target struct {
	Name, Namespace string
	Revision        int
	Upgrade         bool
	// Client may be nil for a chart that looks nothing up.
	Client *kube.Client
	// Config and Chart are those of the revision that is upgraded.
	Config map[string]any
	Chart  func() (*chart.Chart, error)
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
	// Shown turns the path of a hook into the one that the user knows.
	Shown func(string) string
	// Situational is set if the output may depend on the revision's number, or on its being an upgrade.
	Situational bool
}

// Loaded is a source that has been read, and has yet to meet its target.
type Loaded struct {
	input     Input
	chart     *chartFiles
	documents []manifest.Document
	// Warnings tell of files that were skipped.
	Warnings []string
}

// Load does all the work that needs no cluster.
func Load(ctx context.Context, input Input) (_ *Loaded, err error) {
	if err := input.Content.Contained(); err != nil {
		return nil, err
	}
	l := &Loaded{input: input}
	has := func(name string) bool {
		if input.Content.Dir == "" {
			return input.Content.Files[path.Join(input.Content.Path, name)] != nil
		}
		_, err := os.Stat(filepath.Join(input.Content.Dir, name))
		return err == nil
	}
	reader := manifest.Reader{Variables: input.Variables, Note: func(note string) { l.Warnings = append(l.Warnings, note) }}
	switch {
	case has("Chart.yaml"):
		l.chart, err = loadChart(ctx, input.Content, input.Fetcher, 0)
		return l, err
	case len(input.Values) > 0:
		return nil, errors.New("values were given, but the source is not a chart: it has no Chart.yaml")
	case slices.ContainsFunc(kustomizationNames, has):
		l.documents, err = kustomize(input.Content, input.Fetcher.Guard != nil, reader)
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
	if l.chart != nil {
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
