package health_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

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

func TestRulesAsPeopleSaveThem(t *testing.T) {
	const rule = "{apiVersion: example.com/v1, kind: widget, failed: status.code == 2}"
	powershell, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("- " + rule + "\r\n")
	for _, text := range []string{
		powershell, "---\n# none\n---\n" + rule + "\n---\n", "- &a " + rule + "\n- {<<: *a, kind: Other}\n- *a\n",
		"apiVersion: v1\nkind: List\nitems:\n- kind: Release\n  spec: {healthRules: [" + rule + "]}\n  status: {}\n",
	} {
		rules, err := compile(text)
		if err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		expect(t, rules, []example{{text, "example.com/v1 Widget", "status: {code: 2}", health.Failed}})
	}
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

func judgeBy(t *testing.T, expression string) health.Result {
	rules, err := health.NewRules(health.Rule{APIVersion: "example.com/v1", Current: expression})
	if err != nil {
		t.Fatal(err)
	}
	return rules.Of(parse(t, "example.com/v1 Widget", "status: {text: a-b, list: [2, 1, 2], map: {a: [1]}}"), now)
}

func TestARuleThatCostsTooMuchIsStopped(t *testing.T) {
	const shared = "cel.bind(a, lists.range(3000), cel.bind(b, a.map(x, a), cel.bind(c, a.map(x, b), %s)))"
	for _, expression := range []string{
		"lists.range(1000).all(a, lists.range(1000).all(b, lists.range(1000).all(c, true)))",
		"cel.bind(a, '" + strings.Repeat("x", 400) + "', cel.bind(b, a.replace('x', a), b.replace('x', b) != ''))",
		fmt.Sprintf(shared, "c == c"), fmt.Sprintf(shared, "c in [c]"), fmt.Sprintf(shared, "size(c.flatten(2)) > 0"), fmt.Sprintf(shared, "'%s'.format([c]) != ''"),
		fmt.Sprintf(shared, "sets.equivalent(c, c)"), fmt.Sprintf(shared, "size(c.distinct()) > 0"), fmt.Sprintf(shared, "{1: optional.of(c)} != {1: optional.of(c)}"),
	} {
		if result := judgeBy(t, expression); result.Status != health.Unknown || !strings.Contains(result.Message, "cost limit") {
			t.Errorf("%s: %+v", expression, result)
		}
	}
}

func TestPricedFunctionsKeepTheirMeaning(t *testing.T) {
	for _, expression := range []string{
		"status.map == {'a': [1.0]}", "status.text != 1", "!(status.text != 'a-b')", "1 in status.list", "'a' in status.map", "[status.list].flatten() == status.list",
		"'%s!'.format([status.text]) == 'a-b!'", "status.list.sort() == [1, 2, 2]", "status.list.sortBy(x, -x)[2] == 1", "status.list.distinct() == [2, 1]",
		"status.text.replace('-', '+') == 'a+b'", "status.text.replace('-', '', 1) == 'ab'", "status.text.indexOf('b') == 2", "status.text.lastIndexOf('a', 1) == 0",
		"status.text.matches('^a')", "matches(status.text, 'b$')", "['a', 'b'].join('-') == status.text", "['a', 'b'].join() == 'ab'", "sets.contains(status.list, [1])",
		"status.absent == 1 || true",
	} {
		if result := judgeBy(t, expression); result.Status != health.Healthy {
			t.Errorf("%s: %+v", expression, result)
		}
	}
	if result := judgeBy(t, "status.absent != 1"); result.Status != health.Progressing {
		t.Errorf("an absent field: %+v", result)
	}
}

func FuzzParseRules(f *testing.F) {
	f.Add("- {apiVersion: a/v1, failed: \"1 in status.a\", message: \"status.a.join(kind)\"}")
	f.Add("- {apiVersion: a/v1, current: 'true'}\n---\nspec: {healthRules: &a [*a]}")
	f.Fuzz(func(t *testing.T, text string) {
		rules, err := health.ParseRules("f", []byte(text))
		if err == nil && len(rules) == 0 {
			t.Error("neither rules nor an error")
		} else if compiled, err := health.NewRules(rules...); err == nil && compiled.Of(parse(t, "a/v1 A", "status: {a: [1, b]}"), now).Reason == "" {
			t.Error("a result without a reason")
		}
	})
}
