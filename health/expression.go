package health

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/ext"
	"github.com/google/cel-go/interpreter"
)

// The limits on one expression. docs/limits.md states them.
const (
	maxCost       = 1_000_000
	maxExpression = 10_000
)

var environment = sync.OnceValues(func() (*cel.Env, error) {
	options := []cel.EnvOption{
		cel.OptionalTypes(), cel.CrossTypeNumericComparisons(true), cel.DefaultUTCTimeZone(true), cel.ParserExpressionSizeLimit(maxExpression),
		ext.Strings(), ext.Lists(), ext.Sets(), ext.Encoders(), ext.Bindings(),
		cel.Variable("now", cel.TimestampType), cel.Variable("met", cel.ListType(cel.StringType)), cel.Variable("unmet", cel.ListType(cel.StringType)),
	}
	for _, name := range []string{"self", "apiVersion", "kind", "metadata", "spec", "status", "data", "conditions"} {
		options = append(options, cel.Variable(name, cel.DynType))
	}
	return cel.NewEnv(options...)
})

// compile returns an error that shows the place in the expression.
func compile(text string, want *cel.Type) (cel.Program, error) {
	env, err := environment()
	if err != nil {
		return nil, err
	}
	checked, issues := env.Compile(text)
	if issues.Err() != nil {
		return nil, errors.New(strings.ReplaceAll(issues.String(), "ERROR: <input>:", "at "))
	} else if got := checked.OutputType(); got != cel.DynType && !got.IsExactType(want) {
		return nil, fmt.Errorf("it gives %s, not %s", got, want)
	}
	return env.Program(checked, cel.CostLimit(maxCost), cel.CostTracking(pricer{env}), cel.CustomDecoratorV2(pricer{env}.guard))
}

// absent reports whether an expression failed only for a field that is not there yet.
func absent(err error) bool {
	text := err.Error()
	return strings.HasPrefix(text, "no such key") || strings.HasPrefix(text, "no such attribute") || strings.HasPrefix(text, "index out of bounds")
}

// variables gives an expression its object.
type variables struct{ subject }

func (v variables) Parent() interpreter.Activation { return nil }

func (v variables) ResolveName(name string) (any, bool) {
	switch name {
	case "self":
		return v.root.Raw(), true
	case "now":
		return v.now, true
	case "conditions", "met", "unmet":
		return v.conditionsAs(name), true
	case "spec", "status", "data", "metadata":
		if !v.root.At(name).Exists() {
			return map[string]any{}, true
		}
	}
	return v.root.At(name).Raw(), v.root.At(name).Exists()
}

// conditionsAs leaves out the conditions that are about an older generation.
func (v variables) conditionsAs(name string) any {
	byType, types := map[string]any{}, []string{}
	for _, entry := range v.status.At("conditions").List() {
		if c := (condition{entry}); !v.behind(entry) {
			byType[c.At("type").Text()] = map[string]string{"status": c.At("status").Text(), "reason": c.reason(), "message": c.message()}
			if name == "met" && c.isTrue() || name == "unmet" && c.isFalse() {
				types = append(types, c.At("type").Text())
			}
		}
	}
	if name == "conditions" {
		return byType
	}
	return types
}
