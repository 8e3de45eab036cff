package apply

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"landfall.dev/landfall/internal/kube"
	"landfall.dev/landfall/internal/manifest"
	"landfall.dev/landfall/object"
)

// Resolver finds out where documents belong.
type Resolver struct {
	API   *kube.API
	Owner Owner
	// Stored documents come from a record. They may name versions and kinds that the cluster has dropped.
	Stored bool
	// Unserved collects the stored objects that were left out because their kind is gone.
	Unserved []*Object
	// defined holds the kinds that CRDs among the documents will add.
	defined map[schema.GroupVersionKind]kube.Resource
}

// Define makes the kinds of the CRDs among docs known.
func (r *Resolver) Define(docs []manifest.Document) {
	for _, doc := range docs {
		for _, resource := range kube.DefinedBy(doc.Object) {
			if r.defined == nil {
				r.defined = map[schema.GroupVersionKind]kube.Resource{}
			}
			r.defined[resource.GroupVersionKind] = resource
		}
	}
}

// ErrUnserved marks the error for a kind or version that the cluster does not serve.
var ErrUnserved = errors.New("the cluster does not serve")

// Resolve returns the objects for docs, which it does not change. It reports every fault that it finds.
func (r *Resolver) Resolve(docs []manifest.Document, shared bool) ([]*Object, error) {
	objects, seen := make([]*Object, 0, len(docs)), make(map[object.Key]*Object, len(docs))
	var faults []error
	for _, doc := range docs {
		o, err := r.resolve(doc, shared)
		switch first := seen[o.Key]; {
		case errors.Is(err, ErrUnserved) && r.Stored:
			r.Unserved = append(r.Unserved, o)
		case err != nil:
			faults = append(faults, err)
		case first == nil || o.Key.Name == "":
			objects, seen[o.Key] = append(objects, o), o
		case r.Stored || shared || doc.Line == 0 && reflect.DeepEqual(first.Object, o.Object):
			*first = *o
		default:
			faults = append(faults, o.Errorf("", "defined twice; the first is at %s", first.Position("")))
		}
	}
	return objects, errors.Join(faults...)
}

func (r *Resolver) resolve(doc manifest.Document, shared bool) (*Object, error) {
	kind := doc.Object.GroupVersionKind()
	o := &Object{Document: doc, Key: object.KeyOf(doc.Object), Shared: shared}
	resource, served := r.API.Resource(kind)
	if !served {
		resource, served = r.defined[kind]
	}
	if !served && r.Stored {
		resource, served = r.successor(kind)
	}
	if !served {
		return o, r.unserved(o, kind)
	}
	if o.Key = object.NewKey(resource.GroupKind(), "", o.Key.Name); resource.Namespaced {
		o.Key.Namespace = cmp.Or(doc.Object.GetNamespace(), r.Owner.Namespace)
	}
	o.Resource, o.Object = resource, With(doc.Object, resource.APIVersion(), "apiVersion")
	if o.Object = With(o.Object, nil, "metadata", "namespace"); resource.Namespaced {
		o.Object.SetNamespace(o.Key.Namespace)
	}
	if !shared {
		o.Object = With(o.Object, "Helm", "metadata", "labels", managedByLabel)
		o.Object = With(o.Object, r.Owner.Name, "metadata", "annotations", nameAnnotation)
		o.Object = With(o.Object, r.Owner.Namespace, "metadata", "annotations", namespaceAnnotation)
	}
	return o, o.foldStringData()
}

// successor finds a kind under the version, or the group, that it has moved to.
func (r *Resolver) successor(kind schema.GroupVersionKind) (kube.Resource, bool) {
	groups := []string{kind.Group}
	if kind.Group == "extensions" {
		groups = []string{"apps", "networking.k8s.io"}
	}
	for _, kind.Group = range groups {
		if resource, served := r.API.AnyVersion(kind); served {
			return resource, true
		}
	}
	return kube.Resource{}, false
}

func (r *Resolver) unserved(o *Object, kind schema.GroupVersionKind) error {
	if r.API.Down(kind.Group) {
		return &kube.UnreachableError{Server: "API group " + kind.Group, Err: fmt.Errorf("its server does not answer, and %s needs it", o.Key)}
	}
	hint, path := "check the spelling, or install its CustomResourceDefinition first", "kind"
	if other, found := r.successor(kind); found {
		hint, path = "use "+other.APIVersion(), "apiVersion"
	} else if other, found := r.API.Named(kind.Kind); found && object.BuiltInGroup(other.Group) {
		hint = "did you mean " + other.Kind + " of " + other.APIVersion() + "?"
	}
	return &manifest.Error{File: o.Position(path), Err: fmt.Errorf("%s: %w kind %s in %s: %s", o.Key, ErrUnserved, kind.Kind, kind.GroupVersion(), hint)}
}
