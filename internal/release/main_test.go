package release_test

import (
	"context"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/client-go/rest"

	"landfall.dev/landfall/diagnose"
	"landfall.dev/landfall/gate"
	"landfall.dev/landfall/internal/apply"
	"landfall.dev/landfall/internal/kube"
	"landfall.dev/landfall/internal/release"
	"landfall.dev/landfall/internal/render"
	"landfall.dev/landfall/internal/source"
	"landfall.dev/landfall/internal/store"
	tc "landfall.dev/landfall/internal/testcluster"
	"landfall.dev/landfall/watch"
)

func TestMain(m *testing.M) { os.Exit(tc.Main(m)) }

// rig is the release "app" in a namespace of its own.
type rig struct {
	tc.Space
	*release.Release
}

func newRig(t *testing.T) rig {
	t.Parallel()
	return rig{Space: tc.NewSpace(t)}.through(tc.Config(t))
}

// through returns the same release as another process would see it.
func (r rig) through(config *rest.Config) rig {
	client, err := kube.New(config)
	if err != nil {
		r.T.Fatal(err)
	}
	r.Release = &release.Release{Name: "app", Namespace: r.Space.Name, Client: client, Watcher: watch.On(client, watch.Options{})}
	r.Gate = gate.Options{Timeout: 2 * time.Minute}
	return r
}

func load(content *source.Content, values map[string]any) release.Load {
	return func() (*render.Loaded, error) {
		return render.Load(context.Background(), render.Input{Content: content, Values: values})
	}
}

func plain(manifests ...string) release.Load {
	return load(source.Single("app.yaml", []byte(strings.Join(manifests, ""))), nil)
}

// chart takes names and texts of files in turn.
func chart(values map[string]any, files ...string) release.Load {
	content := &source.Content{Path: ".", Files: map[string][]byte{"Chart.yaml": []byte("apiVersion: v2\nname: demo\nversion: 1.0.0\n")}}
	for pair := range slices.Chunk(files, 2) {
		content.Files[pair[0]] = []byte(pair[1])
	}
	return load(content, values)
}

func web(version string) string    { return tc.Workload("Deployment", "web", tc.Image, version) }
func broken(version string) string { return tc.Workload("Deployment", "web", tc.MissingImage, version) }

func (r rig) ends(want gate.Outcome) func(*release.Result, error) *release.Result {
	return func(result *release.Result, err error) *release.Result {
		r.T.Helper()
		if err != nil || result.Outcome != want {
			r.T.Fatalf("want %s, got error %v and result %+v", want, err, result)
		}
		return result
	}
}

func (r rig) passes(source release.Load) *release.Result {
	r.T.Helper()
	return r.ends(gate.Passed)(r.Apply(r.T.Context(), source))
}

func (r rig) fails(source release.Load) *release.Result {
	r.T.Helper()
	return r.ends(gate.Failed)(r.Apply(r.T.Context(), source))
}

func (r rig) refuses(source release.Load, words string) {
	r.T.Helper()
	if result, err := r.Apply(r.T.Context(), source); result != nil || err == nil || !strings.Contains(err.Error(), words) {
		r.T.Fatalf("want an error with %q, got %v and result %+v", words, err, result)
	}
}

func (r rig) history() *store.History {
	r.T.Helper()
	history, err := store.Load(r.T.Context(), r.Space.Client, r.Space.Name, "app")
	if err != nil {
		r.T.Fatal(err)
	}
	return history
}

func (r rig) expectStatuses(want string) {
	r.T.Helper()
	var got []string
	for _, entry := range r.history().Entries {
		got = append(got, entry.Status.String())
	}
	if strings.Join(got, " ") != want {
		r.T.Errorf("history is %v, want %s", got, want)
	}
}

func (r rig) expectObjects(kind, want string) {
	r.T.Helper()
	if got := strings.Join(r.List(kind, "app.kubernetes.io/managed-by=Helm"), " "); got != want {
		r.T.Errorf("%s: there are %q, want %q", kind, got, want)
	}
}

func change(result *release.Result, name string) release.Change {
	for _, change := range result.Changes {
		if change.String() == name {
			return change
		}
	}
	return release.Change{Action: apply.Unchanged}
}

func (r rig) expectAction(result *release.Result, name string, want apply.Action) {
	r.T.Helper()
	if got := change(result, name); got.Action != want {
		r.T.Errorf("%s: got %+v, want %s", name, got, want)
	}
}

func (r rig) expectCause(result *release.Result, words string) {
	r.T.Helper()
	if cause := release.Cause(result.Objects); !strings.Contains(cause, words) {
		r.T.Errorf("the cause is %q, want %q in it", cause, words)
	}
}

// onReports is an observer that is called when the wait is under way.
type onReports func()

func (onReports) Stage(string)                {}
func (onReports) Warn(string)                 {}
func (f onReports) Reports([]diagnose.Report) { f() }
