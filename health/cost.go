package health

import (
	"slices"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/functions"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"github.com/google/cel-go/interpreter"
)

// CEL charges for a call after it has run, and counts a list that holds another many times as
// short. One call could then take all memory or time, so the calls below are priced beforehand.

// pricer prices calls by the whole size of their arguments.
type pricer struct{ env *cel.Env }

// priceOf returns nil for a function whose work CEL's own count bounds.
func priceOf(function string) func(args []ref.Val) uint64 {
	switch function {
	case operators.Equals, operators.NotEquals, operators.In, "flatten", "format", "sort", "@sortByAssociatedKeys":
		return func(args []ref.Val) uint64 { return 1 + weigh(args...)/valueWeight }
	case "replace", "indexOf", "lastIndexOf", "matches", "join", "distinct", "sets.contains", "sets.equivalent", "sets.intersects":
		return func(args []ref.Val) uint64 {
			if function == "distinct" {
				args = []ref.Val{args[0], args[0]}
			}
			return 1 + weigh(args[0])*max(weigh(args[1:]...), 1)/(valueWeight*valueWeight)
		}
	}
	return nil
}

// valueWeight is what a value counts for beside the bytes of its text.
const valueWeight = 8

// weigh stops once the sum is past all that an expression may cost.
func weigh(values ...ref.Val) (sum uint64) {
	var add func(ref.Val)
	add = func(value ref.Val) {
		switch sum += valueWeight; value := value.(type) {
		case types.String:
			sum += uint64(len(value))
		case types.Bytes:
			sum += uint64(len(value))
		case *types.Optional:
			if value.HasValue() {
				add(value.GetValue())
			}
		case traits.Iterable:
			for items := value.Iterator(); items.HasNext() == types.True && sum <= maxCost*valueWeight; {
				item := items.Next()
				add(item)
				if entries, isMap := value.(traits.Mapper); isMap {
					add(entries.Get(item))
				}
			}
		}
	}
	for _, value := range values {
		add(value)
	}
	if sum > maxCost*valueWeight {
		return maxCost * valueWeight * valueWeight
	}
	return sum
}

func (pricer) CallCost(function, _ string, args []ref.Val, _ ref.Val) *uint64 {
	if price := priceOf(function); price != nil {
		return new(price(args))
	}
	return nil
}

// guard refuses a call that alone is past the limit.
func (p pricer) guard(node interpreter.InterpretableV2) (interpreter.InterpretableV2, error) {
	call, isCall := node.(interpreter.InterpretableCall)
	if !isCall || priceOf(call.Function()) == nil {
		return node, nil
	}
	run, err := p.implementation(call)
	return interpreter.NewCall(call.ID(), call.Function(), call.OverloadID(), call.Args(), func(args ...ref.Val) ref.Val {
		if priceOf(call.Function())(args) > maxCost {
			return types.NewErr("cost limit exceeded")
		}
		return run(args...)
	}), err
}

func (p pricer) implementation(call interpreter.InterpretableCall) (functions.FunctionOp, error) {
	if name := call.Function(); name == operators.Equals || name == operators.NotEquals {
		return func(args ...ref.Val) ref.Val {
			return types.Bool((types.Equal(args[0], args[1]) == types.True) == (name == operators.Equals))
		}, nil
	}
	overloads, err := p.env.Functions()[call.Function()].Bindings()
	named := func(name string) int {
		return slices.IndexFunc(overloads, func(o *functions.Overload) bool { return o.Operator == name })
	}
	at := named(call.OverloadID())
	if at < 0 {
		at = named(call.Function())
	}
	return func(args ...ref.Val) ref.Val {
		switch o := overloads[at]; {
		case o.OperandTrait != 0 && !args[0].Type().HasTrait(o.OperandTrait):
			return types.NewErr("no such overload: %s", call.Function())
		case len(args) == 1 && o.Unary != nil:
			return o.Unary(args[0])
		case len(args) == 2 && o.Binary != nil:
			return o.Binary(args[0], args[1])
		default:
			return o.Function(args...)
		}
	}, err
}
