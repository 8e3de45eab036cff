// Package object names Kubernetes objects.
package object

import (
	"cmp"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Key identifies an object. It has no version, because an object is the same
// one under every version of its API.
type Key struct {
	Group     string `json:"group,omitempty"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

// KeyOf returns the key of obj.
func KeyOf(obj *unstructured.Unstructured) Key {
	return NewKey(obj.GroupVersionKind().GroupKind(), obj.GetNamespace(), obj.GetName())
}

// NewKey returns the key of a named object. The namespace is empty for a
// cluster-scoped kind.
func NewKey(kind schema.GroupKind, namespace, name string) Key {
	return Key{Group: kind.Group, Kind: kind.Kind, Namespace: namespace, Name: name}
}

// GroupKind returns the key's type.
func (k Key) GroupKind() schema.GroupKind {
	return schema.GroupKind{Group: k.Group, Kind: k.Kind}
}

// String returns "Kind/name".
func (k Key) String() string {
	return k.Kind + "/" + k.Name
}

// Compare orders keys by namespace, kind, name and group.
func Compare(a, b Key) int {
	return cmp.Or(
		cmp.Compare(a.Namespace, b.Namespace),
		cmp.Compare(a.Kind, b.Kind),
		cmp.Compare(a.Name, b.Name),
		cmp.Compare(a.Group, b.Group),
	)
}

// Stub returns an object that has nothing but this identity. The version may be empty.
func (k Key) Stub(version string) *unstructured.Unstructured {
	stub := &unstructured.Unstructured{}
	stub.SetGroupVersionKind(k.GroupKind().WithVersion(version))
	stub.SetName(k.Name)
	stub.SetNamespace(k.Namespace)
	return stub
}
