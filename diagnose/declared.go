package diagnose

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"landfall.dev/landfall/internal/field"
	"landfall.dev/landfall/object"
)

// Declared is an index of the objects that are deployed together. It does not
// change once built, and a nil Declared is an empty one.
type Declared struct {
	byKey   map[object.Key]*unstructured.Unstructured
	byLabel map[labelIn][]field.Value
	// writers is set if something among them may fill in a ConfigMap or Secret:
	// a Job with an account of its own, or a custom resource.
	writers bool
}

type labelIn struct{ namespace, name, value string }

// NewDeclared indexes objs, whose namespaces must be filled in. It keeps them,
// so they must not change afterwards.
func NewDeclared(objs []*unstructured.Unstructured) *Declared {
	d := &Declared{byKey: make(map[object.Key]*unstructured.Unstructured, len(objs)), byLabel: map[labelIn][]field.Value{}}
	for _, obj := range objs {
		if len(obj.Object) <= 3 && !field.Of(obj).At("metadata", "labels").Exists() {
			continue // a mere name says nothing of what the object should hold
		}
		key := object.KeyOf(obj)
		d.byKey[key] = obj
		template, _ := field.PodTemplate(obj)
		labels := template.At("metadata", "labels")
		for name := range labels.Map() {
			label := labelIn{key.Namespace, name, labels.At(name).Text()}
			d.byLabel[label] = append(d.byLabel[label], labels)
		}
		d.writers = d.writers || !object.BuiltInGroup(key.Group) ||
			key.GroupKind() == object.Job && template.At("spec", "serviceAccountName").Text() != ""
	}
	return d
}

// Get returns the declared object with the given key, or nil.
func (d *Declared) Get(key object.Key) *unstructured.Unstructured {
	if d == nil {
		return nil
	}
	return d.byKey[key]
}

// selects reports whether a Service's selector matches the pods of a declared workload.
func (d *Declared) selects(namespace string, selector field.Value) bool {
	if d == nil {
		return false
	}
	var candidates []field.Value
	for name := range selector.Map() {
		having := d.byLabel[labelIn{namespace, name, selector.At(name).Text()}]
		if len(having) == 0 {
			return false
		} else if candidates == nil || len(having) < len(candidates) {
			candidates = having
		}
	}
	return slices.ContainsFunc(candidates, func(labels field.Value) bool { return labels.Contains(selector) })
}
