package controller

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/strvals"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/kustomize/api/types"

	api "landfall.dev/landfall/api/v1alpha1"
	"landfall.dev/landfall/internal/field"
	"landfall.dev/landfall/internal/render"
)

// valueText is one referenced entry.
type valueText struct {
	api.ValuesReference
	Text, Salt string
}

func (r *releaseActor) valueTexts(ctx context.Context, spec api.ReleaseSpec) (texts []valueText, err error) {
	for _, ref := range spec.ValuesFrom {
		data, salt, err := r.entries(ctx, ref.Kind, ref.Name)
		text, found := data[cmp.Or(ref.Key, "values.yaml")]
		if err == nil && !found {
			err = fmt.Errorf("%s/%s: its key %s %w", ref.Kind, ref.Name, cmp.Or(ref.Key, "values.yaml"), errAbsent)
		}
		if err == nil {
			texts = append(texts, valueText{ref, text, salt})
		} else if !ref.Optional || !errors.Is(err, errAbsent) {
			return nil, err
		}
	}
	return texts, nil
}

// inputOf also returns, as a Secret, the values that came from Secrets.
func inputOf(spec api.ReleaseSpec, texts []valueText) (input render.Input, secret *unstructured.Unstructured, err error) {
	input = render.Input{Reuse: render.ResetValues, Values: map[string]any{}, Transform: render.Transform{Variables: spec.Substitute}}
	hidden := map[string]any{}
	for _, ref := range texts {
		values := map[string]any{}
		if ref.TargetPath == "" {
			values, err = render.ParseValues(ref.Kind+"/"+ref.Name, []byte(ref.Text))
		} else if strvals.ParseLiteralInto(ref.TargetPath+"="+ref.Text, values) != nil {
			err = fmt.Errorf("targetPath %q is not valid", ref.TargetPath)
		}
		if err != nil {
			return input, nil, err
		} else if input.Values = loader.MergeMaps(input.Values, values); ref.Kind == "Secret" {
			collectStrings(field.From(values), hidden)
		}
	}
	if spec.Values != nil {
		values, err := render.ParseValues("spec.values", spec.Values.Raw)
		if err != nil {
			return input, nil, err
		}
		input.Values = loader.MergeMaps(input.Values, values)
	}
	// The API's types have Kustomize's field names.
	var recipe types.Kustomization
	text, _ := json.Marshal(map[string]any{"patches": spec.Patches, "images": spec.Images})
	err = json.Unmarshal(text, &recipe)
	input.Patches, input.Images = recipe.Patches, recipe.Images
	return input, &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": "Secret", "stringData": hidden}}, err
}

func collectStrings(value field.Value, into map[string]any) {
	if text, isText := value.Raw().(string); isText {
		into[text] = text
	}
	for _, item := range value.Children() {
		collectStrings(item, into)
	}
}
