package watch

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"landfall.dev/landfall/internal/field"
	"landfall.dev/landfall/internal/kube"
	"landfall.dev/landfall/internal/parallel"
)

// topic names some of a stream's objects: one by its name, those that point at
// a UID, those of a namespace, or all.
type topic struct{ namespace, name, uid string }

// listener is told of each change to a topic. Obj is nil if the stream's state changed.
type listener interface {
	notify(obj *unstructured.Unstructured, deleted bool)
}

type objectSet map[topic]*unstructured.Unstructured

// stream holds the objects of one list and watch.
type stream struct {
	selection kube.Selection
	labels    labels.Selector
	stop      context.CancelFunc
	kicked    parallel.Bell
	users     int // guarded by the watcher

	mutex sync.Mutex
	// objects is indexed by every topic that names more than one.
	objects   map[topic]objectSet
	listeners map[topic]map[listener]struct{}
	state
	heard time.Time
}

// state says how far a stream's objects can be trusted.
type state struct {
	listed  bool
	err     error
	version int64
}

func (s state) known() bool   { return s.listed && s.err == nil }
func (s state) loading() bool { return !s.listed && s.err == nil }

func newStream(selection kube.Selection, stop context.CancelFunc) *stream {
	selector, _ := labels.Parse(selection.Labels) // the server reports one that is wrong
	return &stream{
		selection: selection, labels: selector, stop: stop, kicked: parallel.NewBell(), heard: time.Now(),
		objects: map[topic]objectSet{}, listeners: map[topic]map[listener]struct{}{},
	}
}

// topicsOf returns the object's own topic first.
func topicsOf(obj *unstructured.Unstructured) []topic {
	root, namespace := field.Of(obj), obj.GetNamespace()
	topics := []topic{{namespace: namespace, name: obj.GetName()}, {}}
	if namespace != "" {
		topics = append(topics, topic{namespace: namespace})
	}
	for _, owner := range append(root.At("metadata", "ownerReferences").List(), root.At("involvedObject")) {
		if uid := owner.At("uid").Text(); uid != "" {
			topics = append(topics, topic{uid: uid})
		}
	}
	return topics
}

// read returns the objects of a topic, sorted by name, and has l told when they change.
func (s *stream) read(t topic, l listener) ([]*unstructured.Unstructured, state) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.listeners[t] == nil {
		s.listeners[t] = map[listener]struct{}{}
	}
	s.listeners[t][l] = struct{}{}
	if t.name != "" {
		if obj := s.objects[topic{}][t]; obj != nil {
			return []*unstructured.Unstructured{obj}, s.state
		}
		return nil, s.state
	}
	set := s.objects[t]
	objs := make([]*unstructured.Unstructured, 0, len(set))
	for _, own := range slices.SortedFunc(maps.Keys(set), func(a, b topic) int { return strings.Compare(a.name, b.name) }) {
		objs = append(objs, set[own])
	}
	return objs, s.state
}

// anyMatch returns the name of a pod that a Service's selector matches, or "".
func (s *stream) anyMatch(namespace string, selector field.Value) string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for own, pod := range s.objects[topic{namespace: namespace}] {
		if selects(selector, pod) {
			return own.name
		}
	}
	return ""
}

func selects(selector field.Value, pod *unstructured.Unstructured) bool {
	return field.Of(pod).At("metadata", "labels").Contains(selector)
}

func (s *stream) forget(t topic, l listener) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if delete(s.listeners[t], l); len(s.listeners[t]) == 0 {
		delete(s.listeners, t)
	}
}

func (s *stream) hasListed() bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.listed
}

func (s *stream) apply(change string, obj *unstructured.Unstructured) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.heard, s.version = time.Now(), versionOf(obj)
	if change != kube.Bookmark {
		s.store(obj, change == kube.Deleted)
	}
}

func (s *stream) store(obj *unstructured.Unstructured, deleted bool) {
	trim(obj)
	topics := topicsOf(obj)
	own := topics[0]
	if old := s.objects[topic{}][own]; old != nil {
		for _, t := range topicsOf(old)[1:] {
			if deleted || !slices.Contains(topics, t) {
				if delete(s.objects[t], own); len(s.objects[t]) == 0 {
					delete(s.objects, t)
				}
				s.tell(t, obj, true)
			}
		}
	}
	s.tell(own, obj, deleted)
	for _, t := range topics[1:] {
		if deleted {
			return
		} else if s.objects[t] == nil {
			s.objects[t] = objectSet{}
		}
		s.objects[t][own] = obj
		s.tell(t, obj, false)
	}
}

func (s *stream) tell(t topic, obj *unstructured.Unstructured, deleted bool) {
	for l := range s.listeners[t] {
		l.notify(obj, deleted)
	}
}

// replace takes the result of a list for all there is.
func (s *stream) replace(objs []*unstructured.Unstructured, version string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	gone := maps.Clone(s.objects[topic{}])
	for _, obj := range objs {
		own := topic{namespace: obj.GetNamespace(), name: obj.GetName()}
		if old := gone[own]; old == nil || old.GetResourceVersion() != obj.GetResourceVersion() {
			s.store(obj, false)
		}
		delete(gone, own)
	}
	for _, obj := range gone {
		s.store(obj.DeepCopy(), true)
	}
	s.state, s.heard = state{listed: true, version: field.From(version).Int()}, time.Now()
	s.tellAll()
}

func (s *stream) setError(err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	changed := (err == nil) != (s.err == nil)
	if s.err = err; changed {
		s.tellAll()
	}
}

func (s *stream) tellAll() {
	for t := range s.listeners {
		s.tell(t, nil, false)
	}
}

// versionOf returns a resource version as a number. Within one resource, a later one is higher.
func versionOf(obj *unstructured.Unstructured) int64 {
	return field.Of(obj).At("metadata", "resourceVersion").Int()
}
