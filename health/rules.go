package health

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/cel-go/cel"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Rules is a set of rules that come before the built-in ones. A nil one is empty.
type Rules struct {
	own       []*program
	noBuiltIn bool
}

// NewRules compiles rules. The first that covers a kind judges it.
func NewRules(rules ...Rule) (*Rules, error) {
	set := &Rules{}
	for _, rule := range rules {
		p := newProgram(rule)
		if _, err := p.compiled(); err != nil {
			return nil, err
		}
		set.own = append(set.own, p)
	}
	return set, nil
}

// WithoutBuiltIn returns a set that leaves to the general reader what its own rules do not cover.
func (r *Rules) WithoutBuiltIn() *Rules { return &Rules{own: cmp.Or(r, &Rules{}).own, noBuiltIn: true} }

// Of is the package's Of, with these rules first.
func (r *Rules) Of(obj *unstructured.Unstructured, now time.Time) Result {
	return judge(obj, now, func(s subject) Result {
		if r != nil {
			if result, decided := covering(r.own, s.kind).judge(s); decided {
				return result
			}
		}
		if result, decided := builtIn(s); decided {
			return result
		} else if r == nil || !r.noBuiltIn {
			if result, decided := covering(builtInRules(), s.kind).judge(s); decided {
				return result
			}
		}
		return general(s)
	})
}

//go:embed rules/*.yaml
var ruleFiles embed.FS

// builtInRules are read when the first custom resource is judged. A test sees to it that they are valid.
var builtInRules = sync.OnceValue(func() (programs []*program) {
	files, _ := ruleFiles.ReadDir("rules")
	for _, file := range files {
		data, _ := ruleFiles.ReadFile("rules/" + file.Name())
		rules, _ := ParseRules(file.Name(), data)
		for _, rule := range rules {
			programs = append(programs, newProgram(rule))
		}
	}
	// A rule that names its kinds comes before one for a whole group.
	slices.SortStableFunc(programs, func(a, b *program) int { return min(len(b.kinds), 1) - min(len(a.kinds), 1) })
	return programs
})

// program is a rule that compiles when it is first needed.
type program struct {
	Rule
	group    string
	kinds    []string
	compiled func() (map[string]cel.Program, error)
}

func newProgram(rule Rule) *program {
	p := &program{Rule: rule, kinds: strings.FieldsFunc(rule.Kind, func(r rune) bool { return r == ',' || r <= ' ' })}
	if p.group, _, _ = strings.Cut(rule.APIVersion, "/"); p.group == "v1" {
		p.group = ""
	}
	p.compiled = sync.OnceValues(p.compile)
	return p
}

func covering(programs []*program, kind schema.GroupKind) *program {
	for _, p := range programs {
		suffix, wildcard := strings.CutPrefix(p.group, "*")
		inGroup := p.group == kind.Group || wildcard && strings.HasSuffix(kind.Group, suffix)
		named := func(name string) bool { return strings.EqualFold(name, kind.Kind) }
		if inGroup && (len(p.kinds) == 0 || slices.ContainsFunc(p.kinds, named)) {
			return p
		}
	}
	return nil
}

// outcomes are a rule's tests, in order.
var outcomes = []struct {
	field  string
	status Status
}{{"suspended", Suspended}, {"inProgress", Progressing}, {"failed", Failed}, {"degraded", Degraded}, {"current", Healthy}}

func (p *program) fault(field string, err error) error {
	if place := cmp.Or(p.places[field], p.places[""]); place != "" {
		return fmt.Errorf("%s: %s: %w", place, cmp.Or(field, "rule"), err)
	}
	return fmt.Errorf("rule for %s: %s: %w", cmp.Or(p.Kind, p.group), field, err)
}

func (p *program) compile() (map[string]cel.Program, error) {
	programs, texts := map[string]cel.Program{}, p.fields()
	for _, name := range []string{"suspended", "inProgress", "failed", "degraded", "current", "message"} {
		want := cel.BoolType
		if name == "message" {
			want = cel.StringType
		}
		if text := *texts[name]; text != "" {
			compiled, err := compile(text, want)
			if err != nil {
				return nil, p.fault(name, err)
			}
			programs[name] = compiled
		}
	}
	if p.APIVersion == "" || len(programs) == 0 {
		return nil, p.fault("", errors.New("it needs an apiVersion and at least one expression"))
	}
	return programs, nil
}

func (p *program) judge(s subject) (Result, bool) {
	if p == nil {
		return Result{}, false
	} else if p.Current == "true" && p.Suspended+p.InProgress+p.Failed+p.Degraded+p.Message == "" {
		return exists(), true
	}
	programs, err := p.compiled()
	for _, outcome := range outcomes {
		if outcome.status != Suspended && laggingGeneration(s) != "" {
			return s.awaitingController(), true
		} else if programs[outcome.field] == nil || err != nil {
			continue
		}
		value, _, failure := programs[outcome.field].Eval(variables{s})
		if failure == nil && value.Value() == true {
			return p.result(s, outcome.status, outcome.field), true
		} else if failure == nil && value.Value() != false {
			err = p.fault(outcome.field, fmt.Errorf("it gives %s, not bool", value.Type().TypeName()))
		} else if failure != nil && !absent(failure) {
			err = p.fault(outcome.field, failure)
		}
	}
	if err != nil {
		return Result{Status: Unknown, Reason: "RuleError", Message: err.Error(), Basis: "rule"}, true
	}
	return p.result(s, Progressing, "current"), p.Current != ""
}

// result borrows the general reader's words where it agrees and the rule has none.
func (p *program) result(s subject, status Status, field string) Result {
	result := Result{Status: status, Reason: string(status), Message: "its rule finds it " + strings.ToLower(string(status)), Basis: "rule " + field}
	if read := general(s); (read.Status == Healthy) == (status == Healthy) && read.Reason != ReasonNoEvidence {
		if result.Message = read.Message; read.Reason != ReasonNoStatus {
			result.Reason = read.Reason
		}
	}
	if programs, _ := p.compiled(); programs["message"] != nil {
		if value, _, err := programs["message"].Eval(variables{s}); err == nil {
			text, _ := value.Value().(string)
			result.Message = cmp.Or(text, result.Message)
		}
	}
	return result
}
