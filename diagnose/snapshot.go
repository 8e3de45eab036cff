package diagnose

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"landfall.dev/landfall/internal/field"
	"landfall.dev/landfall/object"
)

// Snapshot is a [Cluster] of saved objects. What it does not hold is not known,
// since a saved set of objects is rarely whole.
type Snapshot struct {
	byKey  map[object.Key]*unstructured.Unstructured
	byKind map[object.Key][]*unstructured.Unstructured
	owned  map[object.Key][]relative
	events map[object.Key][]relative
	// Logs returns the end of a run's output. It may be nil.
	Logs func(Run) []string
}

// relative is an object that points at another, by name and perhaps by UID.
type relative struct {
	obj *unstructured.Unstructured
	uid string
}

// NewSnapshot indexes objs, which must not change afterwards.
func NewSnapshot(objs []*unstructured.Unstructured) *Snapshot {
	s := &Snapshot{
		byKey: make(map[object.Key]*unstructured.Unstructured, len(objs)), byKind: map[object.Key][]*unstructured.Unstructured{},
		owned: map[object.Key][]relative{}, events: map[object.Key][]relative{},
	}
	for _, obj := range objs {
		key, root := object.KeyOf(obj), field.Of(obj)
		kind := object.NewKey(key.GroupKind(), key.Namespace, "")
		s.byKey[key], s.byKind[kind] = obj, append(s.byKind[kind], obj)
		for _, ref := range root.At("metadata", "ownerReferences").List() {
			owner := keyIn(ref, key.Namespace)
			s.owned[owner] = append(s.owned[owner], relative{obj, ref.At("uid").Text()})
		}
		if ref := root.At("involvedObject"); key.GroupKind() == object.Event {
			about := keyIn(ref, ref.At("namespace").Text())
			s.events[about] = append(s.events[about], relative{obj, ref.At("uid").Text()})
		}
	}
	return s
}

func keyIn(ref field.Value, namespace string) object.Key {
	return object.NewKey(schema.FromAPIVersionAndKind(ref.At("apiVersion").Text(), ref.At("kind").Text()).GroupKind(), namespace, ref.At("name").Text())
}

func relativesOf(index map[object.Key][]relative, obj *unstructured.Unstructured) []*unstructured.Unstructured {
	var found []*unstructured.Unstructured
	uid := string(obj.GetUID())
	for _, r := range index[object.KeyOf(obj)] {
		if r.uid == uid || r.uid == "" || uid == "" {
			found = append(found, r.obj)
		}
	}
	return found
}

// Get implements [Cluster].
func (s *Snapshot) Get(key object.Key) (*unstructured.Unstructured, bool) {
	obj, known := s.byKey[key]
	return obj, known
}

// List implements [Cluster].
func (s *Snapshot) List(kind schema.GroupKind, namespace string) ([]*unstructured.Unstructured, bool) {
	objs, known := s.byKind[object.NewKey(kind, namespace, "")]
	return objs, known
}

// Owned implements [Cluster].
func (s *Snapshot) Owned(owner *unstructured.Unstructured) ([]*unstructured.Unstructured, bool) {
	_, known := s.List(object.Pod, owner.GetNamespace())
	return relativesOf(s.owned, owner), known
}

// Selects implements [Cluster]. It knows nothing: that no saved pod matches proves nothing.
func (s *Snapshot) Selects(*unstructured.Unstructured) (bool, bool) { return false, false }

// Warnings implements [Cluster].
func (s *Snapshot) Warnings(about *unstructured.Unstructured) []*unstructured.Unstructured {
	var warnings []*unstructured.Unstructured
	for _, obj := range s.Events(about) {
		if field.Of(obj).At("type").Text() == "Warning" {
			warnings = append(warnings, obj)
		}
	}
	return warnings
}

// Events implements [Cluster].
func (s *Snapshot) Events(about *unstructured.Unstructured) []*unstructured.Unstructured {
	return relativesOf(s.events, about)
}

// Log implements [Cluster].
func (s *Snapshot) Log(run Run) ([]string, bool) {
	if s.Logs == nil {
		return nil, false
	}
	return s.Logs(run), false
}

// Declared implements [Cluster].
func (s *Snapshot) Declared() *Declared { return nil }

// HoldsOwnerOf reports whether the object's controller is among the saved objects, and so speaks for it.
func (s *Snapshot) HoldsOwnerOf(obj *unstructured.Unstructured) bool {
	ref := field.Of(obj).Controller()
	if !ref.Exists() {
		return false
	}
	owner := s.byKey[keyIn(ref, obj.GetNamespace())]
	return owner != nil && owner != obj
}
