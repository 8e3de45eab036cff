// Package diff shows how objects differ, without the values of Secrets.
package diff

import (
	"strings"

	"github.com/rogpeppe/go-internal/diff"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"landfall.dev/landfall/internal/field"
	"landfall.dev/landfall/internal/manifest"
	"landfall.dev/landfall/internal/mask"
	"sigs.k8s.io/yaml"
)

// Objects returns the hunks of a unified diff. Either object may be nil.
func Objects(before, after *unstructured.Unstructured) string {
	text := string(diff.Diff("", render(before, after, "before"), "", render(after, before, "after")))
	if at := strings.Index(text, "\n@@"); at >= 0 {
		return text[at+1:]
	}
	return ""
}

func render(obj, other *unstructured.Unstructured, side string) []byte {
	if obj == nil {
		return nil
	}
	obj = obj.DeepCopy()
	obj.SetUID("") // Clean would take it for a saved object, and drop what the cluster chose
	manifest.Clean(obj)
	if values, others := mask.Values(obj), mask.Values(other); values != nil {
		hidden := map[string]any{}
		for name, value := range values {
			hidden[name] = mask.Hidden
			if counterpart, both := others[name]; both && counterpart != value {
				hidden[name] = mask.Hidden + " (" + side + ")"
			}
		}
		delete(obj.Object, "stringData")
		obj.Object["data"] = hidden
		// Tools copy a whole Secret into an annotation.
		annotations := field.Of(obj).At("metadata", "annotations")
		for name := range annotations.Map() {
			if strings.HasPrefix(annotations.At(name).Text(), "{") {
				annotations.Map()[name] = mask.Hidden
			}
		}
	}
	text, err := yaml.Marshal(obj.Object)
	if err != nil {
		return []byte(manifest.Encode(obj) + "\n")
	}
	return text
}
