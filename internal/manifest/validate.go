package manifest

import (
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"landfall.dev/landfall/internal/field"
)

// validateType returns the path and cause of what keeps root from being an object.
func validateType(root field.Value) (string, error) {
	if root.Map() == nil {
		return "", errors.New("expected a Kubernetes object, with apiVersion and kind")
	}
	if !looksLikeObject(root.Raw()) {
		return "", errors.New("not a Kubernetes object: missing apiVersion and kind")
	}
	for _, name := range []string{"apiVersion", "kind"} {
		if err := requireText(root.At(name), name); err != nil {
			return name, err
		}
	}
	if version, err := schema.ParseGroupVersion(root.At("apiVersion").Text()); err != nil || version.Version == "" {
		return "apiVersion", errors.New("apiVersion must be VERSION or GROUP/VERSION")
	}
	return "", nil
}

// validateMetadata checks what the accessors of Unstructured would silently drop.
func validateMetadata(root field.Value, needsName bool) (string, error) {
	metadata := root.At("metadata")
	if metadata.Exists() && metadata.Map() == nil {
		return "metadata", errors.New("metadata must be a map")
	}
	if metadata.At("name").Text() == "" && metadata.At("generateName").Text() != "" {
		if needsName {
			return "metadata.generateName", errors.New("missing metadata.name: generateName makes a new object every time, which a release cannot track")
		}
	} else if err := requireText(metadata.At("name"), "metadata.name"); err != nil {
		return "metadata.name", err
	}
	if namespace := metadata.At("namespace"); !isText(namespace.Raw()) {
		return "metadata.namespace", notText("metadata.namespace", namespace.Raw())
	}
	for _, name := range []string{"labels", "annotations"} {
		if path, err := validateTextMap(metadata.At(name), "metadata."+name); err != nil {
			return path, err
		}
	}
	return "", nil
}

func validateTextMap(value field.Value, path string) (string, error) {
	entries := value.Map()
	if value.Exists() && entries == nil {
		return path, fmt.Errorf("%s must be a map", path)
	}
	var first *string
	for key, entry := range entries {
		if !isText(entry) && (first == nil || key < *first) {
			first = new(key)
		}
	}
	if first == nil {
		return "", nil
	}
	return path + "." + *first, notText(path+"."+*first, entries[*first])
}

func requireText(value field.Value, path string) error {
	switch raw := value.Raw(); {
	case raw == nil || raw == "":
		return errors.New("missing " + path)
	case !isText(raw):
		return notText(path, raw)
	}
	return nil
}

func isText(value any) bool {
	_, is := value.(string)
	return is || value == nil
}

func notText(path string, value any) error {
	switch value.(type) {
	case bool:
		return fmt.Errorf("%s must be text, but YAML reads it as a boolean: put it in quotes", path)
	case int64, float64:
		return fmt.Errorf("%s must be text, but YAML reads it as a number: put it in quotes", path)
	}
	return fmt.Errorf("%s must be text, not a map or list", path)
}

// looksLikeObject errs towards yes: to skip an object would be to prune it.
func looksLikeObject(value any) bool {
	root := field.From(value)
	for key := range root.Map() {
		if strings.EqualFold(key, "apiVersion") || strings.EqualFold(key, "kind") {
			return true
		}
	}
	return root.At("metadata", "name").Exists()
}

// fillEmptyText reads a label or annotation with no value as the API server
// does: as the empty string.
func fillEmptyText(root field.Value) {
	for _, name := range []string{"labels", "annotations"} {
		entries := root.At("metadata", name).Map()
		for key, entry := range entries {
			if entry == nil {
				entries[key] = ""
			}
		}
	}
}
