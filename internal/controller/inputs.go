package controller

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	api "landfall.dev/landfall/api/v1alpha1"
	"landfall.dev/landfall/internal/field"
	"landfall.dev/landfall/internal/mask"
	"landfall.dev/landfall/internal/source"
	"landfall.dev/landfall/object"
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
		spec = source.Spec{Location: from.Chart.Name, Repository: from.Chart.Repository, Version: from.Chart.Version}
		return spec, "", from.Chart.SecretRef, from.Chart.Insecure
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
		fetcher.Credentials = source.Credentials{
			Username:   data["username"],
			Password:   data["password"],
			CA:         []byte(data["ca.crt"]),
			Identity:   []byte(data["identity"]),
			KnownHosts: []byte(data["known_hosts"]),
		}
		if text := data[".dockerconfigjson"]; text != "" {
			fetcher.DockerConfig = []byte(text)
		}
	}
	interval := cmp.Or(duration(spec.Interval), defaultInterval)
	key := digest(address, fetcher.Credentials, insecure, interval)
	_ = r.subscription.keep(ctx, key, func(ctx context.Context) (*subscription, error) { // it cannot fail
		return r.sources.subscribe(ctx, fetcher, address, interval, r.wake), nil
	})
	content, err := r.subscription.value.latest(r.requestedAt)
	if content != nil && path != "" {
		content, err = content.At(path)
	}
	return content, fetcher, err
}
