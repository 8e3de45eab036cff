package controller

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	api "landfall.dev/landfall/api/v1alpha1"
	"landfall.dev/landfall/internal/apply"
	"landfall.dev/landfall/internal/field"
)

const (
	// setLabel holds the UID of the ReleaseSet that made a Release, and setAnnotation its namespace and name.
	setLabel      = "landfall.dev/set"
	setAnnotation = "landfall.dev/set-name"
	// templateAnnotation stands for the text that the Release was made from.
	templateAnnotation = "landfall.dev/template"
)

var parameter = regexp.MustCompile(`\$\{input\.([^}]+)\}`)

// inputFrom returns a matching object's parameters. A Secret gives no data, since that would end up in a Release.
func inputFrom(obj *unstructured.Unstructured) field.Value {
	metadata := field.Of(obj).At("metadata")
	input := map[string]any{
		"name":        obj.GetName(),
		"namespace":   obj.GetNamespace(),
		"labels":      metadata.At("labels").Raw(),
		"annotations": metadata.At("annotations").Raw(),
	}
	if obj.GetKind() != "Secret" {
		input["data"], input["spec"] = obj.Object["data"], obj.Object["spec"]
	}
	return field.From(input)
}

// lookUp allows for dots in a key, as in labels.app.kubernetes.io/name.
func lookUp(input field.Value, path string) field.Value {
	first, rest, nested := strings.Cut(path, ".")
	if input.At(path).Exists() || !nested {
		return input.At(path)
	}
	return lookUp(input.At(first), rest)
}

// fill replaces parameters within strings, so that no input can change the template's structure.
// A string that is one parameter takes its type.
func fill(template any, input field.Value, missing *error) any {
	switch template := template.(type) {
	case map[string]any:
		filled := maps.Clone(template)
		for name, inner := range template {
			filled[name] = fill(inner, input, missing)
		}
		return filled
	case []any:
		filled := make([]any, len(template))
		for i, inner := range template {
			filled[i] = fill(inner, input, missing)
		}
		return filled
	case string:
		if whole := parameter.FindStringSubmatch(template); whole != nil && whole[0] == template && lookUp(input, whole[1]).Exists() {
			return lookUp(input, whole[1]).Raw()
		}
		return parameter.ReplaceAllStringFunc(template, func(match string) string {
			value := lookUp(input, parameter.FindStringSubmatch(match)[1])
			if !value.Exists() {
				*missing = fmt.Errorf("input %s has no value for %s", input.At("name").Text(), match)
			}
			return value.Text()
		})
	}
	return template
}

// member returns the Release for one input.
func member(set *api.ReleaseSet, input field.Value) (*unstructured.Unstructured, error) {
	var template map[string]any
	err := json.Unmarshal(set.Spec.Template.Raw, &template)
	filled := field.From(fill(template, input, &err))
	if name := input.At("name").Text(); name == "" && !filled.At("metadata", "name").Exists() {
		err = errors.New("an input has no name")
	}
	obj := &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": api.GroupVersion.String(), "kind": "Release", "spec": filled.At("spec").Raw(),
		"metadata": map[string]any{
			"name":      cmp.Or(filled.At("metadata", "name").Text(), set.Name+"-"+input.At("name").Text()),
			"namespace": cmp.Or(filled.At("metadata", "namespace").Text(), set.Namespace),
			"labels":    filled.At("metadata", "labels").Raw(), "annotations": filled.At("metadata", "annotations").Raw(),
		},
	}}
	if shard, sharded := set.Labels[api.ShardLabel]; sharded {
		obj = apply.With(obj, shard, "metadata", "labels", api.ShardLabel)
	} else {
		obj = apply.With(obj, nil, "metadata", "labels", api.ShardLabel)
	}
	obj = apply.With(apply.With(obj, string(set.UID), "metadata", "labels", setLabel), set.Namespace+"/"+set.Name, "metadata", "annotations", setAnnotation)
	return apply.With(obj, digest(obj.Object), "metadata", "annotations", templateAnnotation), err
}
