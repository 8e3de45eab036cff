package diagnose

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"landfall.dev/landfall/object"
)

// Cluster is what is known of an object's relatives. No method blocks: one that
// is backed by watches answers "not known" and has the object diagnosed again
// when it knows more. Asking can open a watch, so diagnosis asks only for what
// it needs. The objects returned are shared and must not be changed.
type Cluster interface {
	// Get returns an object, or nil. If known is true, nil means that the
	// object does not exist.
	Get(key object.Key) (obj *unstructured.Unstructured, known bool)
	// List returns the objects of a kind in a namespace, which is empty for a
	// cluster-scoped kind.
	List(kind schema.GroupKind, namespace string) (objs []*unstructured.Unstructured, known bool)
	// Owned returns the objects that name owner in an owner reference.
	Owned(owner *unstructured.Unstructured) (objs []*unstructured.Unstructured, known bool)
	// Selects reports whether a Service's selector matches any pod.
	Selects(service *unstructured.Unstructured) (found, known bool)
	// Warnings returns the Warning Events about an object.
	Warnings(about *unstructured.Unstructured) []*unstructured.Unstructured
	// Events returns the Events of any type about an object. It
	// costs more than Warnings.
	Events(about *unstructured.Unstructured) []*unstructured.Unstructured
	// Log returns the last lines of a container's run. Pending is true while
	// they are being read.
	Log(run Run) (lines []string, pending bool)
	// Declared returns the objects that are deployed together with the one
	// being diagnosed, as they were written in the manifest. It may be nil.
	Declared() *Declared
}

// Run is one run of a container.
type Run struct {
	Pod       object.Key
	Container string
	// ID tells runs apart. It is the container ID in the pod's status.
	ID string
	// Previous is set if the run is the container's lastState.
	Previous bool
}
