package health_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"landfall.dev/landfall/health"
)

func compile(text string) (*health.Rules, error) {
	rules, err := health.ParseRules("rules.yaml", []byte(text))
	if err != nil {
		return nil, err
	}
	return health.NewRules(rules...)
}

func TestEveryBuiltInRuleCompiles(t *testing.T) {
	files, _ := filepath.Glob("rules/*.yaml")
	for _, name := range files {
		text, _ := os.ReadFile(name)
		if _, err := compile(string(text)); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	if len(files) == 0 {
		t.Fatal("no rules")
	}
}

func TestFluxEntriesAreRules(t *testing.T) {
	rules, err := compile("\ufeff" + strings.ReplaceAll(`# as it stands in a Kustomization
spec:
  healthCheckExprs:
    - apiVersion: example.com/v1
      kind: Widget
      inProgress: status.conditions.filter(e, e.type == 'Busy').exists(e, e.status == 'True')
      failed: status.code == 2
      current: status.code == 1
`, "\n", "\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	const kind = "example.com/v2 Widget"
	expect(t, rules, []example{
		{"current", kind, "status: {code: 1}", health.Healthy},
		{"failed", kind, "status: {code: 2}", health.Failed},
		{"in progress comes first", kind, "status: {code: 2, conditions: [{type: Busy, status: 'True'}]}", health.Progressing},
		{"not observed", kind, "status: {code: 1, observedGeneration: 1}", health.Progressing},
		{"no status yet", kind, "spec: {}", health.Progressing},
	})
}

func TestABadRuleIsPointedAt(t *testing.T) {
	for text, want := range map[string]string{
		"- apiVersion: a.b/v1\n  current: stauts.ok\n":      "rules.yaml:2: current: at 1:1: undeclared reference to 'stauts'",
		"- apiVersion: a.b/v1\n\n  failed: status.a ==\n":   "rules.yaml:3: failed: at 1:12: Syntax error",
		"- apiVersion: a.b/v1\n  current: \"'yes'\"\n":      "rules.yaml:2: current: it gives string, not bool",
		"- apiVersion: a.b/v1\n  healthy: 'true'\n":         `rules.yaml:2: a rule has no field "healthy"`,
		"- kind: A\n  current: 'true'\n":                    "rules.yaml:1: rule: it needs an apiVersion",
		"- apiVersion: a.b/v1\n  current: 'true\n  kind: [": "invalid YAML",
	} {
		if _, err := compile(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestARuleThatCostsTooMuchIsStopped(t *testing.T) {
	rules, err := compile("apiVersion: example.com/v1\ncurrent: lists.range(1000).all(a, lists.range(1000).all(b, lists.range(1000).all(c, true)))")
	if err != nil {
		t.Fatal(err)
	}
	if result := rules.Of(parse(t, "example.com/v1 Widget", ""), now); result.Status != health.Unknown || !strings.Contains(result.Message, "cost limit") {
		t.Errorf("%+v", result)
	}
}

func FuzzParseRules(f *testing.F) {
	f.Add("- {apiVersion: a/v1, current: 'true'}\n---\nspec: {healthRules: &a [*a]}")
	f.Fuzz(func(t *testing.T, text string) {
		if rules, err := health.ParseRules("f", []byte(text)); err == nil && len(rules) == 0 {
			t.Error("neither rules nor an error")
		}
	})
}
