package kube

import (
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"landfall.dev/landfall/internal/field"
	"landfall.dev/landfall/object"
)

// Resource is one version of one kind, as the server serves it.
type Resource struct {
	schema.GroupVersionKind
	// Name is the plural that paths use.
	Name       string
	Namespaced bool
	// HasStatus is set if it has a status subresource.
	HasStatus bool
	Listable  bool
	Watchable bool
}

// Core returns a namespaced resource of the core group, which needs no discovery.
func Core(kind string) Resource { return Known(schema.GroupVersionKind{Version: "v1", Kind: kind}) }

// Known returns a namespaced resource whose plural is its kind with an "s".
func Known(kind schema.GroupVersionKind) Resource {
	return Resource{GroupVersionKind: kind, Name: strings.ToLower(kind.Kind) + "s", Namespaced: true, Listable: true, Watchable: true}
}

// APIVersion returns the apiVersion of its objects.
func (r Resource) APIVersion() string { return r.GroupVersion().String() }

// Path returns the path of an object, or for an empty name that of the collection.
func (r Resource) Path(namespace, name string) string {
	path := groupPath(r.GroupVersion())
	if r.Namespaced && namespace != "" {
		path += "/namespaces/" + namespace
	}
	if path += "/" + r.Name; name != "" {
		path += "/" + name
	}
	return path
}

func groupPath(version schema.GroupVersion) string {
	if version.Group == "" {
		return "/api/" + version.Version
	}
	return "/apis/" + version.String()
}

// DefinedBy returns the resources that a CustomResourceDefinition has served, and nothing for another kind.
func DefinedBy(obj *unstructured.Unstructured) (resources []Resource) {
	if obj.GroupVersionKind().GroupKind() != object.CRD {
		return nil
	}
	spec := field.Of(obj).At("spec")
	for _, version := range spec.At("versions").List() {
		if version.At("served").True() {
			resources = append(resources, Resource{
				GroupVersionKind: schema.GroupVersionKind{
					Group:   spec.At("group").Text(),
					Version: version.At("name").Text(),
					Kind:    spec.At("names", "kind").Text(),
				},
				Name:       spec.At("names", "plural").Text(),
				Namespaced: spec.At("scope").Text() == "Namespaced",
			})
		}
	}
	return resources
}
