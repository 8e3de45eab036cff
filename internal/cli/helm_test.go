package cli_test

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"landfall.dev/landfall/internal/kube"
	"landfall.dev/landfall/internal/release"
	"landfall.dev/landfall/internal/store"
	tc "landfall.dev/landfall/internal/testcluster"
	"landfall.dev/landfall/watch"
)

func (s shell) chart() string {
	return s.write("chart/Chart.yaml", "apiVersion: v2\nname: demo\nversion: 1.0.0\n", "chart/values.yaml", "data: {}\n", "chart/templates/web.yaml", good,
		"chart/templates/settings.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\ndata: {{ toJson .Values.data }}\n")
}

func (s shell) expectSettings(want map[string]any) {
	s.T.Helper()
	if diff := cmp.Diff(want, s.Get("cm/settings").At("data").Map()); diff != "" {
		s.T.Error(diff)
	}
}

// Helm 4 without server-side apply writes as Helm 3 does.
func TestAReleaseGoesFromHelmToLandfallAndBack(t *testing.T) {
	for name, mode := range map[string]string{"server-side": "--server-side=true", "client-side": "--server-side=false"} {
		t.Run(name, func(t *testing.T) {
			s := newShell(t)
			chart := s.chart()
			s.helm("install", "shop", chart, mode, "--set", "data.a=x,data.old=x")
			s.run(0, "apply", "shop", chart).has("still revision 1")
			s.run(0, "apply", "shop", chart, "--set", "data.a=y,data.ours=y").has("revision 2, 1 changed, 1 unchanged")
			s.expectSettings(map[string]any{"a": "y", "ours": "y"})
			s.helm("list").has("deployed", "demo-1.0.0")
			s.helm("history", "shop").has("superseded", "Upgrade complete")
			s.helm("get", "values", "shop").has("ours:")
			ours, theirs := s.helm("get", "manifest", "shop").out, s.helm("template", "shop", chart, "--set", "data.a=y,data.ours=y").out
			if !cmp.Equal(strings.Fields(ours), strings.Fields(theirs)) {
				t.Error(cmp.Diff(theirs, ours))
			}
			s.helm("upgrade", "shop", chart, mode, "--set", "data.a=z")
			s.expectSettings(map[string]any{"a": "z"})
			s.run(0, "rollback", "shop", "1")
			s.expectSettings(map[string]any{"a": "x", "old": "x"})
			s.helm("rollback", "shop", "2")
			s.expectSettings(map[string]any{"a": "y", "ours": "y"})
			s.helm("uninstall", "shop", "--keep-history")
			s.run(0, "apply", "shop", chart).has("revision 6, 2 changed")
			s.expectSettings(nil)
		})
	}
}

func TestHelmWorksOnPlainManifests(t *testing.T) {
	s := newShell(t)
	s.run(0, "apply", "shop", s.write("a.yaml", tc.ConfigMap("settings", "1")))
	s.run(0, "apply", "shop", s.write("a.yaml", tc.ConfigMap("settings", "2")))
	s.helm("get", "all", "shop").has(`value: "2"`)
	s.helm("rollback", "shop")
	s.Expect("cm/settings", "data.value", "1")
	s.helm("uninstall", "shop")
	s.Expect("cm/settings", "kind", "")
}

func TestFieldsOfKubectlGoWithItsObjects(t *testing.T) {
	s := newShell(t)
	_, err := s.Client.Do(
		t.Context(),
		kube.Request{Method: "POST", Path: kube.Core("ConfigMap").Path(s.Name, ""), Query: map[string][]string{"fieldManager": {"kubectl-client-side-apply"}},
			Body: []byte(`{"metadata":{"name":"settings","annotations":{"kubectl.kubernetes.io/last-applied-configuration":"{}"}},"data":{"stale":"x"}}`)},
	)
	if err != nil {
		t.Fatal(err)
	}
	s.run(0, "apply", "shop", s.write("a.yaml", tc.ConfigMap("settings", "1")), "--take-ownership")
	s.expectSettings(map[string]any{"value": "1"})
}

func TestARevisionThatHelmLeftPendingIsRecovered(t *testing.T) {
	s := newShell(t)
	s.helm("install", "shop", s.chart())
	s.helm("upgrade", "shop", s.chart(), "--set", "data.a=x")
	s.Patch("secret/sh.helm.release.v1.shop.v1", `{"metadata":{"labels":{"status":"deployed"}}}`)
	s.Patch("secret/sh.helm.release.v1.shop.v2", `{"metadata":{"labels":{"status":"pending-upgrade"}}}`)
	r := release.Release{
		Name:      "shop",
		Namespace: s.Name,
		Client:    s.Client,
		Watcher:   watch.On(s.Client, watch.Options{}),
		Options:   release.Options{Lease: 3 * time.Second},
	}
	if result, err := r.Rollback(t.Context(), 0); !result.Passed() {
		t.Fatal(result, err)
	}
	s.expectSettings(nil)
	if history, _ := store.Load(t.Context(), s.Client, s.Name, "shop"); history.Find(2).Status != "failed" {
		t.Errorf("revision 2 is %s", history.Find(2).Status)
	}
}
