package kube

import (
	"k8s.io/apimachinery/pkg/runtime/schema"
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
func Core(kind, name string) Resource {
	return Resource{GroupVersionKind: schema.GroupVersionKind{Version: "v1", Kind: kind}, Name: name, Namespaced: true, Listable: true, Watchable: true}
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
