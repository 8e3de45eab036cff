package render

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/common/util"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"
	helmrelease "helm.sh/helm/v4/pkg/release/v1"
	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"

	"landfall.dev/landfall/internal/field"
	"landfall.dev/landfall/internal/manifest"
)

func compatible(constraint, version string) bool {
	return constraint == "" || chartutil.IsCompatibleRange(constraint, version)
}

func (l *Loaded) renderChart(ctx context.Context, target Target) (*Result, error) {
	loaded, err := l.chart.fresh()
	if err != nil {
		return nil, err
	} else if loaded.Metadata.Type == "library" {
		return nil, fmt.Errorf("chart %s is a library, and cannot be installed", loaded.Name())
	}
	result := &Result{Chart: loaded, dir: l.chart.dir}
	if result.Config, err = l.config(loaded, target); err != nil {
		return nil, err
	}
	if err := chartutil.ProcessDependencies(loaded, result.Config); err != nil {
		return nil, fmt.Errorf("chart %s: %w", loaded.Name(), err)
	}
	result.Situational = anyChart(loaded, isSituational)
	if result.CRDs, err = l.definitions(result); err != nil {
		return nil, err
	}
	files, err := l.execute(ctx, result, target)
	if err != nil {
		return nil, fmt.Errorf("render chart %s: %w", loaded.Name(), err)
	}
	result.Notes = files[path.Join(loaded.Name(), "templates", "NOTES.txt")]
	return result, l.sortOut(files, result)
}

func anyChart(root *chart.Chart, holds func(*chart.Chart) bool) bool {
	return holds(root) || slices.ContainsFunc(root.Dependencies(), func(c *chart.Chart) bool { return anyChart(c, holds) })
}

func isSituational(c *chart.Chart) bool {
	return slices.ContainsFunc(c.Templates, func(file *common.File) bool {
		return slices.ContainsFunc([]string{".Revision", ".IsUpgrade", ".IsInstall"}, func(word string) bool { return bytes.Contains(file.Data, []byte(word)) })
	})
}

func (l *Loaded) definitions(result *Result) ([]manifest.Document, error) {
	var files []manifest.File
	for _, crd := range result.Chart.CRDObjects() {
		if !l.input.SkipCRDs {
			files = append(files, manifest.File{Name: result.Shown(crd.Filename), Data: crd.File.Data, Rendered: true})
		}
	}
	documents, err := manifest.Reader{}.ParseFiles(files)
	for _, doc := range documents {
		manifest.Clean(doc.Object)
	}
	return documents, err
}

func (l *Loaded) execute(ctx context.Context, result *Result, target Target) (map[string]string, error) {
	capabilities, err := capabilitiesOf(ctx, target.cluster, result.CRDs)
	if err != nil {
		return nil, err
	} else if needed := result.Chart.Metadata.KubeVersion; !compatible(needed, capabilities.KubeVersion.String()) {
		return nil, fmt.Errorf("it needs Kubernetes %s, and the cluster runs %s", needed, capabilities.KubeVersion.Version)
	} else if l.input.confined() && !l.input.SkipSchema && anyChart(result.Chart, loadsSchemas) {
		return nil, fmt.Errorf("its values schema refers to another file or URL, which the controller does not load")
	}
	options := common.ReleaseOptions{
		Name:      target.Name,
		Namespace: target.Namespace,
		Revision:  target.Revision,
		IsInstall: !target.Upgrade,
		IsUpgrade: target.Upgrade,
	}
	values, err := util.ToRenderValuesWithSchemaValidation(result.Chart, result.Config, options, capabilities, l.input.SkipSchema)
	if err != nil {
		return nil, fmt.Errorf("%s", quotedValue.ReplaceAllString(err.Error(), "${1}the value $2"))
	}
	renderer := engine.Engine{CustomTemplateFuncs: template.FuncMap{"lookup": lookupIn(ctx, target.cluster)}}
	return renderer.RenderWithContext(ctx, result.Chart, values)
}

// quotedValue finds a value, which may be a password, in the schema validator's messages.
var quotedValue = regexp.MustCompile(`(at '[^']*': )'.*' (does not match|is not valid)`)

// Shown returns a chart's file as the user knows it.
func (r *Result) Shown(name string) string {
	_, within, _ := strings.Cut(name, "/")
	return filepath.Join(r.dir, within)
}

type piece struct {
	file, text string
	documents  []manifest.Document
}

// sortOut parts hooks from the manifest, and puts both in Helm's order, on which Helm relies in a rollback.
func (l *Loaded) sortOut(files map[string]string, result *Result) error {
	var pieces []piece
	var unparsed []manifest.File
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if strings.HasSuffix(name, "NOTES.txt") {
			continue
		}
		split := releaseutil.SplitManifests(files[name])
		for i := range len(split) {
			text := split["manifest-"+strconv.Itoa(i)]
			pieces = append(pieces, piece{file: name, text: text})
			unparsed = append(unparsed, manifest.File{Name: result.Shown(name), Data: []byte(text), Rendered: true})
		}
	}
	parsed, err := manifest.Reader{Variables: l.input.Variables}.ParseEach(unparsed)
	if err != nil {
		return err
	}
	for i := range pieces {
		if pieces[i].documents = parsed[i]; l.input.Variables != nil {
			pieces[i].text = encode(parsed[i])
		}
	}
	pieces = slices.DeleteFunc(pieces, func(p piece) bool { return len(p.documents) == 0 })
	slices.SortStableFunc(pieces, func(a, b piece) int {
		return helmOrder(a.documents[0].Object.GetKind(), b.documents[0].Object.GetKind())
	})
	var text strings.Builder
	hooks := map[string]string{}
	for _, p := range pieces {
		if field.Of(p.documents[0].Object).At("metadata", "annotations", helmrelease.HookAnnotation).Exists() {
			hooks[p.file] += "\n---\n" + p.text
		} else {
			result.Documents = append(result.Documents, p.documents...)
			text.WriteString(manifest.Piece(p.file, p.text))
		}
	}
	if result.Hooks, _, err = releaseutil.SortManifests(hooks, nil, releaseutil.InstallOrder); err != nil {
		return err
	}
	if result.Manifest = text.String(); l.input.patches() {
		result.Documents, err = l.input.apply(result.Documents)
		result.Manifest = encode(result.Documents)
	}
	return err
}

func helmOrder(a, b string) int {
	// An unknown kind's -1 becomes the highest rank.
	rank := func(kind string) uint { return uint(slices.Index(releaseutil.InstallOrder, kind)) }
	return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a, b))
}
