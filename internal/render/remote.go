package render

import (
	"fmt"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

var (
	remotePath = regexp.MustCompile(`(?i)://|^git::|^github\.com[/:]|^[\w.-]+@`)
	// pathFields are where a kustomization or a built-in plugin names something to load.
	pathFields = regexp.MustCompile(`(?i)^(resources|bases|components|crds|configurations|generators|transformers|validators` +
		`|patches|patchesStrategicMerge|paths?|files|envs?|\w*FilePath)$`)
)

// remoteIn returns a URL that Kustomize would load because of a text, or "".
func remoteIn(text string, isRecipe bool) string {
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document any
		if decoder.Decode(&document) != nil {
			return ""
		} else if found := remoteAt(document, "", isRecipe); found != "" {
			return found
		}
	}
}

func remoteAt(value any, name string, loads bool) (found string) {
	switch value := value.(type) {
	case map[any]any:
		named := map[string]any{}
		for key, inner := range value {
			named[fmt.Sprint(key)] = inner
		}
		return remoteAt(named, name, loads)
	case map[string]any:
		loads = loads || strings.HasSuffix(fmt.Sprint(value["apiVersion"]), "builtin")
		for key, inner := range value {
			if found = remoteAt(inner, key, loads); found != "" {
				break
			}
		}
	case []any:
		for _, inner := range value {
			if found = remoteAt(inner, name, loads); found != "" {
				break
			}
		}
	case string:
		if !loads || !pathFields.MatchString(name) {
			return ""
		} else if first, _, _ := strings.Cut(value, ": "); remotePath.MatchString(first) {
			return value
		}
		// A patch or a plugin's configuration may be written in place.
		return remoteIn(value, false)
	}
	return found
}
