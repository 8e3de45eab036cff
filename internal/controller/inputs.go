package controller

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/strvals"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/kustomize/api/types"

	api "landfall.dev/landfall/api/v1alpha1"
	"landfall.dev/landfall/internal/field"
	"landfall.dev/landfall/internal/kube"
	"landfall.dev/landfall/internal/mask"
	"landfall.dev/landfall/internal/render"
	"landfall.dev/landfall/internal/source"
	"landfall.dev/landfall/object"
	"landfall.dev/landfall/watch"
)

func duration(given *metav1.Duration) time.Duration {
	if given == nil {
		return 0
	}
	return max(given.Duration, time.Nanosecond) // zero would mean the default
}

// addressOf returns where a source is, the path within it, and its Secret.
func addressOf(from api.Source) (spec source.Spec, path string, secret *api.SecretReference, insecure bool) {
	switch {
	case from.Git != nil:
		return source.Spec{Location: from.Git.URL, Version: from.Git.Ref, Git: true}, from.Git.Path, from.Git.SecretRef, false
	case from.OCI != nil:
		return source.Spec{Location: from.OCI.URL}, from.OCI.Path, from.OCI.SecretRef, from.OCI.Insecure
	case from.Chart != nil:
		return source.Spec{Location: from.Chart.Name, Repository: from.Chart.Repository, Version: from.Chart.Version}, "", from.Chart.SecretRef, from.Chart.Insecure
	}
	return source.Spec{}, "", nil, false
}

// referenced returns the ConfigMaps and Secrets that a spec names.
func referenced(obj *api.Release) (stubs []*unstructured.Unstructured) {
	add := func(kind, name string) {
		stubs = append(stubs, object.Key{Kind: kind, Namespace: obj.Namespace, Name: name}.Stub("v1"))
	}
	for _, ref := range obj.Spec.ValuesFrom {
		add(ref.Kind, ref.Name)
	}
	if _, _, secret, _ := addressOf(obj.Spec.Source); secret != nil {
		add("Secret", secret.Name)
	}
	if obj.Spec.KubeConfig != nil {
		add("Secret", obj.Spec.KubeConfig.SecretRef.Name)
	}
	return stubs
}

var errAbsent = errors.New("does not exist")

// entries reads a referenced object from the watches. Its UID salts a digest, so that none gives a Secret away.
func (r *releaseActor) entries(ctx context.Context, kind, name string) (data map[string]string, salt string, err error) {
	key := object.NewKey(schema.GroupKind{Kind: kind}, r.latest().Namespace, name)
	obj, err := r.references.value.Object(ctx, key)
	if err != nil || obj == nil {
		return nil, "", fmt.Errorf("%s: %w", key, cmp.Or(err, errAbsent))
	} else if data = mask.Values(obj); data != nil {
		return data, string(obj.GetUID()), nil
	}
	data = map[string]string{}
	for name := range field.Of(obj).At("data").Map() {
		data[name] = field.Of(obj).At("data", name).Text()
	}
	return data, "", nil
}

// target returns the cluster that the release goes to.
func (r *releaseActor) target(ctx context.Context, local access, config *api.KubeConfig) (access, error) {
	if config == nil {
		r.remote.drop()
		r.remoteIdentity = ""
		return local, nil
	}
	data, salt, err := r.entries(ctx, "Secret", config.SecretRef.Name)
	text := cmp.Or(data[config.SecretRef.Key], data["value"], data["value.yaml"], data["kubeconfig"])
	if err != nil {
		return access{}, err
	} else if text == "" || config.SecretRef.Key != "" && data[config.SecretRef.Key] == "" {
		return access{}, fmt.Errorf("the Secret %s has no key %s", config.SecretRef.Name, cmp.Or(config.SecretRef.Key, "value"))
	}
	r.remoteIdentity = digest(salt, text)
	err = r.remote.keep(ctx, digest(text, local.key), func(context.Context) (remote access, err error) {
		cluster, err := remoteConfig(text, r.guard)
		if err == nil {
			remote.client, err = kube.New(cluster)
		}
		remote.watcher, remote.viewing, remote.key = watch.On(remote.client, watch.Options{}), local.viewing, digest(text, local.key)
		remote.viewing.MayRead = nil
		return remote, err
	})
	return r.remote.value, err
}

// content returns the source, or nothing while it is being fetched.
func (r *releaseActor) content(ctx context.Context, spec api.ReleaseSpec) (*source.Content, source.Fetcher, error) {
	address, path, secret, insecure := addressOf(spec.Source)
	fetcher := source.Fetcher{Guard: r.guard, PlainHTTP: insecure}
	if address.Location == "" {
		r.subscription.drop()
		return source.Single("inline", []byte(spec.Source.Inline)), fetcher, nil
	} else if secret != nil {
		data, _, err := r.entries(ctx, "Secret", secret.Name)
		if err != nil {
			return nil, fetcher, err
		}
		fetcher.Credentials = source.Credentials{Username: data["username"], Password: data["password"], CA: []byte(data["ca.crt"]), Identity: []byte(data["identity"]), KnownHosts: []byte(data["known_hosts"])}
		if text := data[".dockerconfigjson"]; text != "" {
			fetcher.DockerConfig = []byte(text)
		}
	}
	interval := cmp.Or(duration(spec.Interval), defaultInterval)
	_ = r.subscription.keep(ctx, digest(address, fetcher.Credentials, insecure, interval), func(ctx context.Context) (*subscription, error) { // it cannot fail
		return r.sources.subscribe(ctx, fetcher, address, interval, r.wake), nil
	})
	content, err := r.subscription.value.latest(r.requestedAt)
	if content != nil && path != "" {
		content, err = content.At(path)
	}
	return content, fetcher, err
}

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
	for name := range value.Map() {
		collectStrings(value.At(name), into)
	}
	for _, item := range value.List() {
		collectStrings(item, into)
	}
}
