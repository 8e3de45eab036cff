package health

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"landfall.dev/landfall/internal/manifest"
)

// Rule judges a kind by CEL expressions. The first that is true decides, in the
// order of the fields here. An entry of Flux's healthCheckExprs is a valid rule.
type Rule struct {
	// APIVersion gives the group, which may start with "*.". The version is ignored.
	APIVersion string `json:"apiVersion"`
	// Kind is one kind, several with commas between, or empty for all of the group.
	Kind string `json:"kind,omitempty"`
	// Suspended is true for an object that is paused on purpose.
	Suspended string `json:"suspended,omitempty"`
	// InProgress is true while the object is on its way.
	InProgress string `json:"inProgress,omitempty"`
	// Failed is true if it will not heal without a change. A deploy fails at once.
	Failed string `json:"failed,omitempty"`
	// Degraded is true if something is wrong that may heal.
	Degraded string `json:"degraded,omitempty"`
	// Current is true if it is healthy. If it is false, the object is
	// Progressing; if it is left out, the general reader decides.
	Current string `json:"current,omitempty"`
	// Message gives a line for people.
	Message string `json:"message,omitempty"`

	// places says where each field was written.
	places map[string]string
}

func (r *Rule) fields() map[string]*string {
	return map[string]*string{
		"apiVersion": &r.APIVersion, "kind": &r.Kind, "suspended": &r.Suspended, "inProgress": &r.InProgress,
		"failed": &r.Failed, "degraded": &r.Degraded, "current": &r.Current, "message": &r.Message,
	}
}

// ParseRules reads a YAML file of rules: lists of them, single ones, or objects
// that have them under healthRules or healthCheckExprs, also within their spec.
func ParseRules(file string, data []byte) (rules []Rule, err error) {
	text, err := manifest.Text(file, data)
	if err != nil {
		return nil, err
	}
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) && len(rules) > 0 {
			return rules, nil
		} else if errors.Is(err, io.EOF) {
			return nil, &manifest.Error{File: file, Err: errors.New("it has no rules")}
		} else if err != nil {
			return nil, manifest.Explain(file, text)
		}
		for _, node := range ruleNodes(document.Content[0]) {
			rule, err := parseRule(file, node)
			if err != nil {
				return nil, err
			}
			rules = append(rules, rule)
		}
	}
}

func ruleNodes(node *yaml.Node) (rules []*yaml.Node) {
	if node.Kind == yaml.SequenceNode || node.Tag == "!!null" {
		for _, item := range node.Content {
			rules = append(rules, ruleNodes(item)...)
		}
		return rules
	}
	for i := 0; i+1 < len(node.Content); i += 2 {
		if slices.Contains([]string{"items", "spec", "healthRules", "healthCheckExprs"}, node.Content[i].Value) {
			return ruleNodes(node.Content[i+1])
		}
	}
	return []*yaml.Node{node}
}

func parseRule(file string, node *yaml.Node) (Rule, error) {
	rule := Rule{places: map[string]string{"": fmt.Sprintf("%s:%d", file, node.Line)}}
	var entries map[string]yaml.Node
	if node.Decode(&entries) != nil {
		return rule, &manifest.Error{File: file, Line: node.Line, Err: errors.New("a rule is a map that has each field once")}
	}
	fields := rule.fields()
	for name, value := range entries {
		if fields[name] == nil {
			return rule, &manifest.Error{File: file, Line: value.Line, Err: fmt.Errorf("a rule has no field %q", name)}
		} else if value.Decode(fields[name]) != nil {
			return rule, &manifest.Error{File: file, Line: value.Line, Err: fmt.Errorf("%s must be text", name)}
		}
		rule.places[name] = fmt.Sprintf("%s:%d", file, value.Line)
	}
	return rule, nil
}
