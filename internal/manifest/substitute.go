package manifest

import (
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
)

// SubstituteAnnotation, set to "disabled", keeps the "${...}" of an object as it is.
const SubstituteAnnotation = "landfall.dev/substitute"

func substitutionDisabled(root *yaml.Node) bool {
	node, rest := descend(root, "metadata.annotations."+SubstituteAnnotation)
	return rest == "" && node.value.Value == "disabled"
}

// substituteScalar works on a parsed scalar, so that no variable can add
// structure. An unquoted scalar takes the type of its new text.
func substituteScalar(node *yaml.Node, variables map[string]string) (any, error) {
	text, failedAt, err := substitute(node.Value, variables)
	if err != nil {
		line := node.Line
		if node.Style&yaml.LiteralStyle != 0 {
			line += 1 + strings.Count(node.Value[:failedAt], "\n")
		}
		return nil, &Error{Line: line, Err: err}
	}
	if node.Style != 0 || text == "" {
		return text, nil
	}
	return scalar(&yaml.Node{Kind: yaml.ScalarNode, Value: text, Line: node.Line})
}

func substitute(text string, variables map[string]string) (result string, failedAt int, err error) {
	var out strings.Builder
	for rest := text; ; {
		before, after, found := strings.Cut(rest, "${")
		out.WriteString(before)
		if !found {
			return out.String(), 0, nil
		}
		if strings.HasSuffix(before, "$") {
			out.WriteByte('{')
			rest = after
			continue
		}
		expression, tail, closed := strings.Cut(after, "}")
		value, err := evaluate(expression, closed, variables)
		if err == nil && out.Len()+len(value) > MaxDocumentSize {
			err = TooLarge("the size of a substituted value", MaxDocumentSize)
		}
		if err != nil {
			return "", len(text) - len(after), err
		}
		out.WriteString(value)
		rest = tail
	}
}

func evaluate(expression string, closed bool, variables map[string]string) (string, error) {
	name, fallback, hasDefault := strings.Cut(expression, ":")
	knownOperator := !hasDefault || strings.HasPrefix(fallback, "=") || strings.HasPrefix(fallback, "-")
	if !closed || !isIdentifier(name) || !knownOperator || strings.Contains(fallback, "${") {
		return "", errors.New("expected ${NAME} or ${NAME:=default}: write $${ for a literal ${")
	}
	value, set := variables[name]
	switch {
	case value == "" && hasDefault:
		return fallback[1:], nil
	case !set:
		return "", fmt.Errorf("variable %s is not set: set it, give it a default with :=, or write $${ for a literal ${", name)
	}
	return value, nil
}

func isIdentifier(name string) bool {
	for i := range len(name) {
		if !isLetter(name[i]) && name[i] != '_' && (i == 0 || !isDigit(name[i])) {
			return false
		}
	}
	return name != ""
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
