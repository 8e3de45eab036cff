package render

import (
	"encoding/json"
	"slices"
	"strings"

	chart "helm.sh/helm/v4/pkg/chart/v2"

	"landfall.dev/landfall/internal/field"
)

// loadsSchemas reports whether checking a chart's values would read a file or a URL.
func loadsSchemas(c *chart.Chart) bool {
	var root any
	return json.Unmarshal(c.Schema, &root) == nil && refersOut(root)
}

func refersOut(node any) bool {
	for name, value := range field.From(node).Map() {
		text, isText := value.(string)
		switch {
		case isText && (name == "$ref" || name == "$dynamicRef" || name == "$recursiveRef") && !strings.HasPrefix(text, "#"),
			isText && name == "$schema" && !strings.HasPrefix(strings.TrimPrefix(strings.TrimPrefix(text, "http://"), "https://"), "json-schema.org/"),
			refersOut(value):
			return true
		}
	}
	return slices.ContainsFunc(field.From(node).List(), func(item field.Value) bool { return refersOut(item.Raw()) })
}
