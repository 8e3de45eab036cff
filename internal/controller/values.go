package controller

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/strvals"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/kustomize/api/types"

	api "landfall.dev/landfall/api/v1alpha1"
	"landfall.dev/landfall/internal/apply"
	"landfall.dev/landfall/internal/field"
	"landfall.dev/landfall/internal/render"
	"landfall.dev/landfall/object"
)

// valueText is one referenced entry.
type valueText struct {
	api.ValuesReference
	Text, Salt string
}

func (r *releaseActor) valueTexts(ctx context.Context, refs []api.ValuesReference) (texts []valueText, err error) {
	for _, ref := range refs {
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

func (t valueText) parse() (map[string]any, error) {
	if t.TargetPath == "" {
		return render.ParseValues(t.Kind+"/"+t.Name, []byte(t.Text))
	}
	values := map[string]any{}
	if strvals.ParseLiteralInto(t.TargetPath+"="+t.Text, values) != nil {
		return nil, fmt.Errorf("targetPath %q is not valid", t.TargetPath)
	}
	return values, nil
}

func inputOf(spec api.ReleaseSpec, texts []valueText) (input render.Input, err error) {
	input = render.Input{Reuse: render.ResetValues, Values: map[string]any{}, Transform: render.Transform{Variables: spec.Substitute}}
	for _, text := range texts {
		values, err := text.parse()
		if err != nil {
			return input, err
		}
		input.Values = loader.MergeMaps(input.Values, values)
	}
	if spec.Values != nil {
		values, err := render.ParseValues("spec.values", spec.Values.Raw)
		if err != nil {
			return input, err
		}
		input.Values = loader.MergeMaps(input.Values, values)
	}
	// The API's types have Kustomize's field names.
	var recipe types.Kustomization
	text, _ := json.Marshal(map[string]any{"patches": spec.Patches, "images": spec.Images})
	err = json.Unmarshal(text, &recipe)
	input.Patches, input.Images = recipe.Patches, recipe.Images
	return input, err
}

// learnSecrets notes the values that come from Secrets. Earlier ones are kept, since a revision that is rolled back to has those.
func (r *releaseActor) learnSecrets(ctx context.Context, spec api.ReleaseSpec) {
	for _, ref := range spec.ValuesFrom {
		if ref.Kind != "Secret" {
			continue
		}
		texts, _ := r.valueTexts(ctx, []api.ValuesReference{ref}) // the plan tells of what is wrong
		key := digest(texts)
		if len(texts) == 0 || slices.ContainsFunc(r.secrets, func(known *unstructured.Unstructured) bool { return known.GetName() == key }) {
			continue
		}
		values, _ := texts[0].parse()
		hidden := map[string]any{}
		collectStrings(field.From(values), hidden)
		recent := r.secrets[max(len(r.secrets)-maxHistory*len(spec.ValuesFrom), 0):]
		r.secrets = append(slices.Clip(recent), apply.With(object.Key{Kind: "Secret", Name: key}.Stub("v1"), hidden, "stringData"))
	}
}

func collectStrings(value field.Value, into map[string]any) {
	if text, isText := value.Raw().(string); isText {
		into[text] = text
	}
	for _, item := range value.Children() {
		collectStrings(item, into)
	}
}
