package render_test

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"sigs.k8s.io/kustomize/api/types"

	"landfall.dev/landfall/internal/render"
	"landfall.dev/landfall/internal/source"
)

func TestMain(m *testing.M) {
	render.WorkIfAsked()
	os.Exit(m.Run())
}

func files(pairs ...string) *source.Content {
	content := &source.Content{Path: "app", Files: map[string][]byte{}}
	for pair := range slices.Chunk(pairs, 2) {
		content.Files[pair[0]] = []byte(pair[1])
	}
	return content
}

func rendered(t *testing.T, input render.Input, target render.Target) (*render.Result, error) {
	loaded, err := render.Load(t.Context(), input)
	if target.Name = "shop"; err != nil {
		return nil, err
	}
	return loaded.Render(t.Context(), target)
}

// expect takes words of the manifest, or of the error. A worker must give the same.
func expect(t *testing.T, input render.Input, target render.Target, wanted ...string) {
	t.Helper()
	text := func(result *render.Result, err error) string {
		if err != nil {
			return "error: " + err.Error()
		}
		return result.Manifest + result.Notes
	}
	got := text(rendered(t, input, target))
	if input.Workers == nil && input.Reuse != render.ReuseValues {
		input.Workers = render.NewWorkers()
		if diff := cmp.Diff(got, text(rendered(t, input, target))); diff != "" {
			t.Errorf("a worker gives another result: %s", diff)
		}
	}
	for _, want := range wanted {
		if absent, negated := strings.CutPrefix(want, "!"); strings.Contains(got, absent) == negated {
			t.Errorf("want %q, got %s", want, got)
		}
	}
}

const (
	metadata = "apiVersion: v2\nname: app\nversion: 1.0.0\n"
	shown    = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: {{ .Chart.Name }}}\ndata: {all: '{{ .Values.a }} {{ .Values.b }} {{ .Values.c }}'}\n"
	pod      = "apiVersion: v1\nkind: Pod\nmetadata: {name: p}\nspec: {containers: [{name: a, image: 'app:1', args: ['${MODE}']}]}\n"
)

func TestValuesOfTheRevisionBefore(t *testing.T) {
	content := files("app/Chart.yaml", metadata, "app/values.yaml", "{a: default, b: default, c: new-default}", "app/templates/a.yaml", shown)
	target := render.Target{Upgrade: true, Config: map[string]any{"a": "old"}, Chart: func() (*chart.Chart, error) {
		return &chart.Chart{Metadata: &chart.Metadata{Name: "app"}, Values: map[string]any{"c": "old-default"}}, nil
	}}
	given := map[string]any{"b": "given"}
	expect(t, render.Input{Content: content}, target, "old default new-default")
	expect(t, render.Input{Content: content, Values: given}, target, "default given new-default")
	expect(t, render.Input{Content: content, Reuse: render.ResetValues}, target, "default default new-default")
	expect(t, render.Input{Content: content, Values: given, Reuse: render.ReuseValues}, target, "old given old-default")
	expect(t, render.Input{Content: content, Values: given, Reuse: render.ResetThenReuseValues}, target, "old given new-default")
}

func TestDependenciesSchemasAndNotes(t *testing.T) {
	content := files(
		"app/Chart.yaml",
		metadata+"dependencies: [{name: db, version: 1.x, repository: 'file://../db', condition: db.enabled}]\n",
		"app/templates/a.yaml",
		shown,
		"app/templates/NOTES.txt",
		"Welcome to {{ .Release.Name }}",
		"app/values.schema.json",
		`{"properties": {"a": {"type": "string", "pattern": "^[a-z]+$"}}}`,
		"app/.helmignore",
		"drafts/\n",
		"app/templates/drafts/x.yaml",
		"{{ fail \"ignored\" }}",
		"db/Chart.yaml",
		strings.Replace(metadata, "app", "db", 1),
		"db/templates/a.yaml",
		shown,
	)
	expect(
		t,
		render.Input{Content: content, Values: map[string]any{"db": map[string]any{"a": "below"}}},
		render.Target{},
		"app/charts/db/templates/a.yaml",
		"below",
		"Welcome to shop",
	)
	expect(t, render.Input{Content: content, Values: map[string]any{"db": map[string]any{"enabled": false}}}, render.Target{}, "!charts/db", "!error")
	expect(t, render.Input{Content: content, Values: map[string]any{"a": "Hunter2"}}, render.Target{}, "error", "/a", "!Hunter2")
}

func TestValueFlags(t *testing.T) {
	dir := t.TempDir()
	name := filepath.Join(dir, "my values.yaml")
	_ = os.WriteFile(name, []byte("\xff\xfea\x00:\x00 \x00f\x00\r\x00\n\x00b\x00:\x00 \x00f\x00\r\x00\n\x00"), 0o600)
	got, err := render.ValueFlags{
		Files:    []string{name},
		Set:      []string{"b=1,c[0]=x"},
		Strings:  []string{"d=2"},
		JSON:     []string{`e={"f":true}`},
		Literals: []string{"g=a,b"},
	}.Merge(
		t.Context(),
		nil,
	)
	if diff := cmp.Diff(map[string]any{"a": "f", "b": int64(1), "c": []any{"x"}, "d": "2", "e": map[string]any{"f": true}, "g": "a,b"}, got); diff != "" {
		t.Error(err, diff)
	}
	if _, err := (render.ValueFlags{Set: []string{"password=a,hunter2"}}).Merge(t.Context(), nil); err == nil || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v", err)
	}
	if _, err := render.ParseValues("v.yaml", []byte("a: 1\n\tb: 2\n")); err == nil || !strings.Contains(err.Error(), "v.yaml:2") {
		t.Errorf("got %v", err)
	}
}

func TestKustomizeAndTransforms(t *testing.T) {
	content := files(
		"app/kustomization.yaml",
		"\ufeffresources: [../base]\r\nnamePrefix: x-\r\n",
		"base/kustomization.yaml",
		"resources: [p.yaml]",
		"base/p.yaml",
		pod,
	)
	expect(t, render.Input{Content: content}, render.Target{}, "name: x-p", "${MODE}")
	transform := render.Transform{Variables: map[string]string{"MODE": "a: b"}, Images: []types.Image{{Name: "app", NewTag: "2"}},
		Patches: []types.Patch{{Patch: "apiVersion: v1\nkind: Pod\nmetadata: {name: x-p, labels: {patched: here}}"}}}
	expect(t, render.Input{Content: content, Transform: transform}, render.Target{}, "app:2", `"a: b"`, "patched: here")
	expect(t, render.Input{Content: content, Transform: render.Transform{Variables: map[string]string{}}}, render.Target{}, "error", "MODE")
}

// The hosts cannot exist and the guard's lookup is a fake, so nothing is sent.
func TestAConfinedSourceLoadsNothingElse(t *testing.T) {
	guard := &source.Guard{
		Lookup: func(context.Context, string, string) ([]netip.Addr, error) { return nil, errors.New("fake lookup") },
		Dial:   func(context.Context, string, string) (net.Conn, error) { return nil, errors.New("fake dialer") },
	}
	confined := func(pairs ...string) render.Input {
		return render.Input{Content: files(pairs...), Fetcher: source.Fetcher{Guard: guard}}
	}
	for _, recipe := range []string{
		"resources: ['https://a.invalid/b']", "components: ['git@a.invalid:b/c']", "patches: [{path: 'http://a.invalid/p'}]", "configMapGenerator: [{name: a, files: ['k=http://a.invalid/f']}]",
		`transformers: ["apiVersion: builtin\nkind: PatchTransformer\nmetadata: {name: a}\npath: http://a.invalid/p"]`,
	} {
		expect(t, confined("app/kustomization.yaml", recipe), render.Target{}, "is remote")
	}
	expect(t, confined("app/kustomization.yaml", "configMapGenerator: [{name: a, literals: ['url=https://a.invalid']}]"), render.Target{}, "!error")
	outside := filepath.Join(t.TempDir(), "p.yaml")
	_ = os.WriteFile(outside, []byte(pod), 0o600)
	expect(t, confined("app/kustomization.yaml", "resources: ['"+outside+"']"), render.Target{}, "error")
	expect(t, confined("app/Chart.yaml", metadata, "app/values.schema.json", `{"$ref": "file://`+outside+`"}`), render.Target{}, "does not load")
	expect(
		t,
		confined("app/Chart.yaml", metadata+"dependencies: [{name: db, repository: 'file://"+filepath.Dir(outside)+"'}]"),
		render.Target{},
		"Chart.yaml file is missing",
	)
}

func pack(pairs ...string) string {
	var text strings.Builder
	zipped, tree := gzip.NewWriter(&text), fstest.MapFS{}
	for name, data := range files(pairs...).Files {
		tree[name] = &fstest.MapFile{Data: data}
	}
	packed := tar.NewWriter(zipped)
	_, _, _ = packed.AddFS(tree), packed.Close(), zipped.Close()
	return text.String()
}

func TestPackagedSubchartsShareOneLimit(t *testing.T) {
	named := func(name string) string { return strings.Replace(metadata, "app", name, 1) }
	db := pack("db/Chart.yaml", named("db"), "db/charts/disk-1.tgz", pack("disk/Chart.yaml", named("disk"), "disk/templates/a.yaml", shown))
	expect(
		t,
		render.Input{Content: files("app/Chart.yaml", metadata, "app/charts/db-1.0.0.tgz", db)},
		render.Target{},
		"app/charts/db/charts/disk/templates/a.yaml",
	)
	large := pack("db/Chart.yaml", named("db"), "db/large", strings.Repeat("a", 90<<20))
	expect(
		t,
		render.Input{
			Content: files("app/Chart.yaml", metadata, "app/charts/a.tgz", large, "app/charts/b.tgz", large, "app/charts/c.tgz", large),
			Workers: render.NewWorkers(),
		},
		render.Target{},
		"unpacked size is over the limit",
	)
}

func TestAliasesAreBoundedInWhatOtherLibrariesRead(t *testing.T) {
	wide := "s: &s " + strings.Repeat("x", 1<<20) + "\nl: [" + strings.Repeat("*s, ", 5000) + "a]\n"
	for _, content := range []*source.Content{
		files("app/Chart.yaml", metadata, "app/values.yaml", wide), files("app/Chart.yaml", metadata+wide),
		files("app/kustomization.yaml", "resources: [p.yaml]", "app/p.yaml", pod+wide),
		files("app/kustomization.yaml", "resources: [p.yaml]\npatches: [{patch: "+strconv.Quote(pod+wide)+"}]", "app/p.yaml", pod),
	} {
		expect(t, render.Input{Content: content}, render.Target{}, "aliases is over the limit")
	}
	if _, err := render.ParseValues("v.yaml", []byte(wide)); !strings.Contains(fmt.Sprint(err), "v.yaml:1: the expansion of aliases") {
		t.Errorf("got %v", err)
	}
	expect(
		t,
		render.Input{Content: files("app/Chart.yaml", metadata, "app/values.yaml", "a: &a one\nb: *a\nc: x &y *z", "app/templates/a.yaml", shown)},
		render.Target{},
		"one one x &y *z",
	)
}

func TestAWorkerEndsATemplateThatRunsAway(t *testing.T) {
	workers := render.NewWorkers()
	of := func(template string) render.Input {
		return render.Input{Content: files("app/Chart.yaml", metadata, "app/templates/a.yaml", template), Workers: workers}
	}
	expect(t, of(`{{ repeat 4000000000 "x" | len }}`), render.Target{}, "memory that rendering takes is over the limit")
	expect(t, of(`{{ $a := dict }}{{ $_ := set $a "a" $a }}{{ print $a }}`), render.Target{}, "memory that rendering takes is over the limit")
	expect(t, of(shown), render.Target{}, "name: app")
	workers.Time = time.Second
	expect(t, of(`{{ range 1000000 }}{{ range 1000000 }}{{ end }}{{ end }}`), render.Target{}, "time that rendering takes is over the limit of 1s")
}

func TestDependenciesAreFetchedForAWorker(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/index.yaml" {
			_, _ = io.WriteString(w, "entries: {db: [{version: 1.0.0, urls: [db]}], disk: [{version: 1.0.0, urls: [disk]}]}")
			return
		}
		own := strings.Replace(metadata, "app", r.URL.Path[1:], 1)
		if r.URL.Path == "/db" {
			own += "dependencies: [{name: disk, version: 1.x, repository: 'http://" + r.Host + "'}]"
		}
		_, _ = io.WriteString(w, pack("a/Chart.yaml", own, "a/templates/a.yaml", shown))
	}))
	defer server.Close()
	content := files("app/Chart.yaml", metadata+"dependencies: [{name: db, version: 1.x, repository: '"+server.URL+"'}]")
	expect(t, render.Input{Content: content}, render.Target{}, "name: db", "name: disk")
}
