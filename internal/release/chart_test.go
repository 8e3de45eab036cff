package release_test

import (
	"fmt"
	"strings"
	"testing"

	"landfall.dev/landfall/gate"
	"landfall.dev/landfall/internal/apply"
	tc "landfall.dev/landfall/internal/testcluster"
)

func hook(name string, exit int, events, more string) string {
	return tc.Job(name, exit, fmt.Sprintf("helm.sh/hook: %q, %s", events, more))
}

func TestHooksRunInEveryPhaseByWeight(t *testing.T) {
	r := newRig(t)
	hooks := hook(
		"a-late",
		0,
		"pre-install",
		`helm.sh/hook-weight: "5"`,
	) + hook(
		"z-early",
		0,
		"pre-install",
		`helm.sh/hook-weight: "-1", helm.sh/hook-delete-policy: hook-succeeded`,
	) +
		hook(
			"before",
			0,
			"pre-upgrade,pre-rollback,pre-delete",
			"",
		) + hook(
		"check",
		0,
		"test",
		"",
	) +
		strings.Replace(
			hook("x", 0, "post-install,post-upgrade,post-rollback,post-delete", ""),
			"name: x,",
			"generateName: after-,",
			1,
		)
	source := func(value string) []string {
		return []string{"templates/a.yaml", tc.ConfigMap("a", value), "templates/hooks.yaml", hooks}
	}
	expect := func(ran []string, want ...string) {
		t.Helper()
		for i := range want {
			if len(ran) != len(want) || !strings.HasPrefix(ran[i], want[i]) {
				t.Fatalf("ran %q, want %q", ran, want)
			}
		}
	}
	expect(r.passes(chart(nil, source("1")...)).Hooks, "pre-install hook Job/z-early", "pre-install hook Job/a-late", "post-install hook Job/after-")
	r.Expect("job/z-early", "kind", "")
	r.Expect("job/a-late", "kind", "Job")
	expect(r.passes(chart(nil, source("2")...)).Hooks, "pre-upgrade", "post-upgrade")
	expect(r.ends(gate.Passed)(r.Test(t.Context(), func(string) bool { return true })).Hooks, "test hook Job/check")
	expect(r.ends(gate.Passed)(r.Rollback(t.Context(), 1)).Hooks, "pre-rollback", "post-rollback")
	expect(r.ends(gate.Passed)(r.Release.Delete(t.Context(), false)).Hooks, "pre-delete", "post-delete")
}

func TestAFailedHookIsDiagnosedAndARollbackSaysWhatItLeaves(t *testing.T) {
	r := newRig(t)
	r.passes(chart(nil, "templates/a.yaml", tc.ConfigMap("a", "1")))
	result := r.fails(chart(nil, "templates/a.yaml", tc.ConfigMap("a", "2")+hook("migrate", 7, "pre-upgrade", "helm.sh/hook-delete-policy: hook-failed")))
	if r.expectCause(result, "Job/migrate"); result.Rollback != nil || fmt.Sprint(result.Objects[0].Causes[0].Log) != "[last words]" {
		t.Errorf("%+v", result)
	}
	r.Expect("job/migrate", "kind", "")
	result = r.fails(chart(nil, "templates/a.yaml", tc.ConfigMap("a", "2")+hook("migrate", 0, "pre-upgrade", "")+hook("verify", 1, "post-upgrade", "")))
	if !result.Rollback.Passed() || !strings.Contains(fmt.Sprint(result.NotUndone), "Job/migrate") {
		t.Errorf("%+v", result)
	}
	r.Expect("cm/a", "data.value", "1")
}

func TestLookupKeepsAGeneratedPassword(t *testing.T) {
	r := newRig(t)
	secret := `apiVersion: v1
kind: Secret
metadata: {name: db}
data: {password: {{ dig "data" "password" (randAlphaNum 20 | b64enc) (lookup "v1" "Secret" .Release.Namespace "db") | quote }}}
`
	r.passes(chart(nil, "templates/s.yaml", secret))
	password := r.Get("secret/db").At("data", "password").Text()
	r.passes(chart(map[string]any{"other": "value"}, "templates/s.yaml", secret))
	r.Expect("secret/db", "data.password", password)
	r.expectStatuses("superseded deployed")
}

func definition(group, version, properties string) string {
	return fmt.Sprintf(`---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.%s}
spec:
  group: %[1]s
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions: [{name: %s, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {%s}}}}}}]
`, group, version, properties)
}

func TestAChartsCRDsAreUpgradedUnlessAStoredVersionWouldGo(t *testing.T) {
	r := newRig(t)
	group := r.Space.Name + ".example.com"
	crd := "CustomResourceDefinition/widgets." + group
	source := func(version, properties, spec string) []string {
		return []string{
			"crds/w.yaml",
			definition(group, version, properties),
			"templates/w.yaml",
			"apiVersion: " + group + "/v1\nkind: Widget\nmetadata: {name: w}\nspec: {" + spec + "}\n",
		}
	}
	r.refuses(chart(nil, source("v1", "a: {type: string}", "typo: x")...), "unknown field spec.typo")
	r.passes(chart(nil, source("v1", "a: {type: string}", "a: x")...))
	r.expectAction(r.passes(chart(nil, source("v1", "a: {type: string}", "a: x")...)), crd, apply.Unchanged)
	r.expectAction(r.passes(chart(nil, source("v1", "a: {type: string}, b: {type: string}", "b: x")...)), crd, apply.Update)
	r.Expect("widgets."+group+"/w", "spec.b", "x")
	if result := r.passes(chart(nil, source("v2", "b: {type: string}", "b: x")...)); !strings.Contains(fmt.Sprint(result.Warnings), "stored as v1") {
		t.Errorf("the warnings are %v", result.Warnings)
	}
	r.ends(gate.Passed)(r.Release.Delete(t.Context(), true))
	r.Expect(crd, "kind", "CustomResourceDefinition")
}

func TestAStoredManifestMayNameAVersionThatIsNoLongerServed(t *testing.T) {
	r := newRig(t)
	group := r.Space.Name + ".example.com"
	widget := func(version, name string) string {
		return "---\napiVersion: " + group + "/" + version + "\nkind: Widget\nmetadata: {name: " + name + "}\n"
	}
	second := "}, {name: v1, served: true, storage: %t, schema: {openAPIV3Schema: {type: object}}}]\n"
	both := strings.Replace(definition(group, "v1beta1", ""), "}]\n", fmt.Sprintf(second, false), 1)
	r.Put(both + widget("v1", "probe"))
	r.passes(plain(widget("v1beta1", "stays"), widget("v1beta1", "goes")))
	uid := r.Get("widgets."+group+"/stays").At("metadata", "uid").Text()
	r.Put(strings.Replace(both, "served: true", "served: false", 1))
	tc.Soon(func() bool {
		api, _ := r.Release.Client.Rediscover(t.Context())
		return !strings.Contains(fmt.Sprint(api.Versions()), group+"/v1beta1")
	})
	r.passes(plain(widget("v1", "stays")))
	r.expectObjects("widgets."+group, "stays")
	r.Expect("widgets."+group+"/stays", "metadata.uid", uid)
	r.ends(gate.Passed)(r.Rollback(t.Context(), 1))
	r.ends(gate.Passed)(r.Release.Delete(t.Context(), true))
	r.expectObjects("widgets."+group, "")
}

func TestAnObjectWhoseKindIsGoneShowsAsMissing(t *testing.T) {
	r := newRig(t)
	group := r.Space.Name + ".example.com"
	r.passes(chart(nil, "crds/w.yaml", definition(group, "v1", ""), "templates/w.yaml", "apiVersion: "+group+"/v1\nkind: Widget\nmetadata: {name: w}\n"))
	r.Space.Delete("crd/widgets." + group)
	tc.Soon(func() bool {
		api, _ := r.Release.Client.Rediscover(t.Context())
		return !strings.Contains(fmt.Sprint(api.Versions()), group)
	})
	live, err := r.Follow(t.Context(), r.history())
	if err != nil {
		t.Fatal(err)
	}
	if reports, _ := live.View.Sync(t.Context()); len(reports) != 1 || reports[0].Status != "Missing" {
		t.Errorf("%+v", reports)
	}
	r.ends(gate.Passed)(r.Release.Delete(t.Context(), true))
}
