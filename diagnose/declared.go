package diagnose

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"landfall.dev/landfall/internal/field"
	"landfall.dev/landfall/object"
)

// Declared is an index of the objects that are deployed together. It does not
// change once built, and a nil Declared is an empty one.
type Declared struct {
	byKey   map[object.Key]*unstructured.Unstructured
	byKind  map[kindIn][]*unstructured.Unstructured
	byLabel map[labelIn][]*unstructured.Unstructured
	// mounted holds the claims that a workload with pods to run refers to.
	mounted map[object.Key]bool
	// named holds the names that custom resources and annotations mention.
	named map[string]bool
	jobs  bool
}

type kindIn struct {
	kind      schema.GroupKind
	namespace string
}

type labelIn struct{ namespace, name, value string }

// NewDeclared indexes objs, whose namespaces must be filled in. It keeps them,
// so they must not change afterwards.
func NewDeclared(objs []*unstructured.Unstructured) *Declared {
	d := &Declared{
		byKey:   make(map[object.Key]*unstructured.Unstructured, len(objs)),
		byKind:  map[kindIn][]*unstructured.Unstructured{},
		byLabel: map[labelIn][]*unstructured.Unstructured{},
		mounted: map[object.Key]bool{},
	}
	for _, obj := range objs {
		key := object.KeyOf(obj)
		d.byKey[key] = obj
		kind := kindIn{key.GroupKind(), key.Namespace}
		d.byKind[kind] = append(d.byKind[kind], obj)
		d.indexTemplate(obj)
	}
	return d
}

func (d *Declared) indexTemplate(obj *unstructured.Unstructured) {
	template, _ := field.PodTemplate(obj)
	for name, value := range template.At("metadata", "labels").Map() {
		label := labelIn{obj.GetNamespace(), name, field.From(value).Text()}
		d.byLabel[label] = append(d.byLabel[label], obj)
	}
}

// Get returns the declared object with the given key, or nil.
func (d *Declared) Get(key object.Key) *unstructured.Unstructured {
	if d == nil {
		return nil
	}
	return d.byKey[key]
}

// List returns the declared objects of a kind in a namespace.
func (d *Declared) List(kind schema.GroupKind, namespace string) []*unstructured.Unstructured {
	if d == nil {
		return nil
	}
	return d.byKind[kindIn{kind, namespace}]
}
