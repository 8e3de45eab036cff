package controller

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	api "landfall.dev/landfall/api/v1alpha1"
	"landfall.dev/landfall/internal/apply"
	"landfall.dev/landfall/internal/kube"
	"landfall.dev/landfall/object"
	"landfall.dev/landfall/watch"
)

// kindOf finds a kind that may be given without its API version.
func kindOf(ctx context.Context, client *kube.Client, apiVersion, kind string) (resource kube.Resource, err error) {
	found := false
	err = client.Serving(ctx, func(served *kube.API) bool {
		if resource, found = served.AnyVersion(schema.FromAPIVersionAndKind(apiVersion, kind)); apiVersion == "" {
			resource, found = served.Named(kind)
		}
		return found
	})
	if err == nil && !found {
		err = fmt.Errorf("%w kind %s %s", apply.ErrUnserved, kind, apiVersion)
	}
	return resource, err
}

// stubs returns the objects that references name.
func (c *controller) stubs(ctx context.Context, client *kube.Client, home string, references []api.Reference) (stubs []*unstructured.Unstructured, err error) {
	for _, ref := range references {
		if ref.Kind == "" || ref.Kind == "Release" && ref.APIVersion == "" {
			ref.APIVersion, ref.Kind = api.GroupVersion.String(), "Release"
		}
		resource, err := kindOf(ctx, client, ref.APIVersion, ref.Kind)
		if errors.Is(err, apply.ErrUnserved) && ref.APIVersion != "" {
			// Its CRD may yet come, which the view waits for.
			resource = kube.Resource{GroupVersionKind: schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind), Namespaced: true}
		} else if err != nil {
			return nil, err
		}
		key := object.NewKey(resource.GroupKind(), cmp.Or(ref.Namespace, home), ref.Name)
		if !resource.Namespaced {
			key.Namespace = ""
		} else if key.Namespace != home && !c.CrossNamespace {
			return nil, fmt.Errorf("%s is in namespace %s, and references do not cross namespaces "+
				"unless the controller runs with --allow-cross-namespace-refs", key, key.Namespace)
		}
		stubs = append(stubs, key.Stub(resource.Version))
	}
	return stubs, nil
}

func queryOf(ctx context.Context, client *kube.Client, namespace string, selector api.Selector) (query watch.Query, err error) {
	query.Namespace = namespace
	if query.Selector, err = metav1.LabelSelectorAsSelector(&selector.LabelSelector); err != nil || selector.Kind == "" {
		return query, err
	}
	resource, err := kindOf(ctx, client, selector.APIVersion, selector.Kind)
	query.Kinds = []schema.GroupKind{resource.GroupKind()}
	return query, err
}

// followReferences keeps a view of the dependencies, and of the ConfigMaps and Secrets that the spec names.
func (r *releaseActor) followReferences(ctx context.Context, obj *api.Release, dependencies []api.Reference, local access) error {
	named, err := r.stubs(ctx, r.client, obj.Namespace, dependencies)
	if named = append(named, referenced(obj)...); err != nil {
		return err
	} else if len(named) == 0 {
		r.references.drop()
		return nil
	}
	err = r.references.keep(ctx, digest(local.key, named), func(ctx context.Context) (*watch.View, error) { return local.watch(ctx, named) })
	if err == nil {
		r.referenceReports, err = r.references.value.Sync(ctx)
	}
	return err
}
