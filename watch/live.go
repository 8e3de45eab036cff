package watch

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"landfall.dev/landfall/diagnose"
	"landfall.dev/landfall/internal/kube"
	"landfall.dev/landfall/internal/parallel"
	"landfall.dev/landfall/object"
)

// Wrote tells the view of the server's answer to a write, so that no report is
// about the object as it was before. The view keeps obj.
func (v *View) Wrote(obj *unstructured.Unstructured) {
	if s := v.requested[object.KeyOf(obj)]; s != nil {
		s.written.Store(&write{obj: obj, at: v.client.Now()})
		s.notify(nil, false)
	}
}

// bell is a listener for one goroutine that waits.
type bell struct{ parallel.Bell }

func (b bell) notify(*unstructured.Unstructured, bool) { b.Ring() }

// Object returns an object as the watches have it, or nil if it does not exist.
// It waits for the first list. The object is shared and must not be changed.
func (v *View) Object(ctx context.Context, key object.Key) (*unstructured.Unstructured, error) {
	return v.Until(ctx, key, func(*unstructured.Unstructured) bool { return true })
}

// Until waits for an object, which is nil while it does not exist, to meet a condition.
func (v *View) Until(ctx context.Context, key object.Key, met func(*unstructured.Unstructured) bool) (*unstructured.Unstructured, error) {
	s := v.requested[key]
	if s == nil {
		s = &subject{view: v, key: key}
	}
	resource, served := v.client.KnownAPI().AnyVersion(schema.GroupVersionKind{Group: key.Group, Version: s.version, Kind: key.Kind})
	if !served {
		return nil, nil
	}
	rung := bell{parallel.NewBell()}
	r := &reading{view: v, listener: rung, read: map[subscription]bool{}}
	defer r.forget()
	for {
		obj, state := s.current(r, resource)
		if state.err != nil && (!state.listed || refused(state.err)) {
			return nil, state.err
		} else if state.known() && met(obj) {
			return obj, nil
		}
		if err := v.wait(ctx, rung.Bell, nil); err != nil {
			return obj, unless(state.err, err)
		}
	}
}

// Consult calls ask until all that it reads from the cluster has been read, or cannot be.
func (v *View) Consult(ctx context.Context, ask func(diagnose.Cluster)) error {
	rung := bell{parallel.NewBell()}
	r := &reading{view: v, listener: rung, read: map[subscription]bool{}}
	defer r.forget()
	for {
		r.loading = false
		if ask(r); !r.loading {
			return nil
		} else if err := v.wait(ctx, rung.Bell, nil); err != nil {
			return err
		}
	}
}

func (r *reading) forget() {
	for read := range r.read {
		read.stream.forget(read.topic, r.listener)
	}
}

// unless prefers the reason why the cluster could not be read to the end of the wait for it.
func unless(readErr, waitErr error) error {
	if kube.Unreachable(readErr) {
		return readErr
	}
	return waitErr
}

// Written returns the reports on the objects that [View.Wrote] was told of.
func (v *View) Written() []diagnose.Report {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	return v.examine(slices.DeleteFunc(slices.Clone(v.subjects), func(s *subject) bool { return s.written.Load() == nil }))
}
