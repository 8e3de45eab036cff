package apply

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"landfall.dev/landfall/internal/field"
)

// With returns obj with one field set, or for nil removed. It copies only the maps on the way there.
func With(obj *unstructured.Unstructured, value any, path ...string) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: with(obj.Object, value, path)}
}

func with(fields map[string]any, value any, path []string) map[string]any {
	copied := make(map[string]any, len(fields)+1)
	maps.Copy(copied, fields)
	inner, _ := fields[path[0]].(map[string]any)
	switch {
	case len(path) > 1 && (value != nil || inner != nil):
		copied[path[0]] = with(inner, value, path[1:])
	case value != nil:
		copied[path[0]] = value
	case len(path) == 1:
		delete(copied, path[0])
	}
	return copied
}

// without returns a copy that lacks one field of a map.
func without(value any, steps []string) any {
	if items, isList := value.([]any); isList && len(steps) > 1 {
		items, at := slices.Clone(items), field.From(steps[0]).Int()
		items[at] = without(items[at], steps[1:])
		return items
	} else if fields, isMap := value.(map[string]any); isMap && len(steps) > 1 {
		return with(fields, without(fields[steps[0]], steps[1:]), steps[:1])
	} else if isMap {
		return with(fields, nil, steps)
	}
	return value
}

func overlay(live, wanted any) any {
	if fields, isMap := wanted.(map[string]any); isMap {
		merged := map[string]any{}
		maps.Copy(merged, field.From(live).Map())
		for name, value := range fields {
			merged[name] = overlay(merged[name], value)
		}
		return merged
	}
	items, _ := wanted.([]any)
	if old, _ := live.([]any); len(items) > 0 && len(items) == len(old) {
		items = slices.Clone(items)
		for i := range items {
			items[i] = overlay(old[i], items[i])
		}
		return items
	}
	return wanted
}
