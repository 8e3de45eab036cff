package watch

import (
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"landfall.dev/landfall/diagnose"
	"landfall.dev/landfall/internal/field"
	"landfall.dev/landfall/internal/kube"
	"landfall.dev/landfall/object"
)

// reading is the [diagnose.Cluster] of one examination. It subscribes to all
// that is read, so the object is examined again only when some of that changes.
type reading struct {
	view                 *View
	listener             listener
	read                 map[subscription]bool
	loading, awaitsFetch bool
}

// from reads a topic of the stream that open gives, unless the request hides it.
func (r *reading) from(in scope, t topic, open func() *stream) ([]*unstructured.Unstructured, state) {
	if err := r.view.hidden(in, t.name); err != nil {
		return nil, state{err: err}
	}
	s := open()
	objs, state := s.read(t, r.listener)
	r.read[subscription{s, t}], r.loading = true, r.loading || state.loading()
	if t.uid != "" && in.namespace != "" {
		objs = slices.DeleteFunc(objs, func(obj *unstructured.Unstructured) bool { return obj.GetNamespace() != in.namespace })
	}
	return objs, state
}

func (v *View) hidden(in scope, name string) error {
	resource := schema.GroupResource{Group: in.resource.Group, Resource: in.resource.Name}
	if v.request.MayRead == nil || v.request.MayRead(resource, in.namespace, name) {
		return nil
	}
	return apierrors.NewForbidden(resource, name, fmt.Errorf("the account in namespace %q cannot read it", in.namespace))
}

func (r *reading) get(resource kube.Resource, key object.Key, source *stream) (*unstructured.Unstructured, state) {
	if !resource.Namespaced {
		key.Namespace = ""
	}
	in := scope{resource, key.Namespace}
	objs, state := r.from(in, topic{namespace: key.Namespace, name: key.Name}, func() *stream {
		if source != nil {
			return source
		}
		return r.view.named(in, key.Name)
	})
	if len(objs) == 0 {
		return nil, state
	}
	return objs[0], state
}

// known notes a refusal for the user, and reports whether the state can be trusted.
func (r *reading) known(in scope, s state) bool {
	if kube.LacksRight(s.err) {
		r.view.note("not allowed to watch " + in.String() + ", so some causes may go unseen")
	} else if s.err != nil && !refused(s.err) {
		r.loading = r.loading || !r.view.watcher.options.Once && (in.resource.Kind == "Pod" || in.resource.Kind == "ReplicaSet")
	}
	return s.known()
}

func (s scope) String() string {
	if s.namespace == "" {
		return s.resource.Name
	}
	return s.resource.Name + " in namespace " + s.namespace
}

func (r *reading) scope(kind schema.GroupKind, namespace string) (scope, bool) {
	resource, served := r.view.client.KnownAPI().Resource(kind.WithVersion(""))
	if !resource.Namespaced {
		namespace = ""
	}
	return scope{resource, namespace}, served && resource.Listable
}

func (r *reading) Get(key object.Key) (*unstructured.Unstructured, bool) {
	in, served := r.scope(key.GroupKind(), key.Namespace)
	if !served || key.Name == "" {
		return nil, false
	}
	obj, state := r.get(in.resource, key, nil)
	return obj, r.known(in, state)
}

func (r *reading) List(kind schema.GroupKind, namespace string) ([]*unstructured.Unstructured, bool) {
	in, served := r.scope(kind, namespace)
	if !served {
		return nil, false
	}
	objs, state := r.from(in, topic{namespace: in.namespace}, func() *stream { return r.view.open(r.view.whole(in)) })
	return objs, r.known(in, state)
}

// ownedKinds returns what a built-in kind makes.
func ownedKinds(owner schema.GroupKind) []schema.GroupKind {
	switch owner {
	case object.Deployment:
		return []schema.GroupKind{object.ReplicaSet}
	case object.CronJob:
		return []schema.GroupKind{object.Job}
	case object.ReplicaSet, object.Replication, object.StatefulSet, object.DaemonSet, object.Job:
		return []schema.GroupKind{object.Pod}
	}
	return nil
}

// operatorKinds guesses what an operator makes: workloads, and the kinds of its own API.
func (r *reading) operatorKinds(group string) []schema.GroupKind {
	kinds := []schema.GroupKind{
		object.Deployment,
		object.StatefulSet,
		object.DaemonSet,
		object.ReplicaSet,
		object.Job,
		object.Pod,
		object.Claim,
		object.Service,
	}
	var own, related []schema.GroupKind
	for _, resource := range r.view.client.KnownAPI().Preferred() {
		if resource.HasStatus && resource.Group == group {
			own = append(own, resource.GroupKind())
		} else if resource.HasStatus && !object.BuiltInGroup(resource.Group) && vendor(resource.Group) == vendor(group) {
			related = append(related, resource.GroupKind())
		}
	}
	own = append(own, related...)
	return append(kinds, own[:min(len(own), maxOperatorKinds)]...)
}

// maxOperatorKinds bounds the watches for one operator. A cloud provider's has a thousand kinds.
const maxOperatorKinds = 24

func vendor(group string) string {
	parts := strings.Split(group, ".")
	return strings.Join(parts[max(len(parts)-2, 0):], ".")
}

func (r *reading) Owned(owner *unstructured.Unstructured) (all []*unstructured.Unstructured, known bool) {
	kind := owner.GroupVersionKind().GroupKind()
	kinds, set := ownedKinds(kind), podLabels(owner)
	if !object.BuiltInGroup(kind.Group) {
		kinds, set = r.operatorKinds(kind.Group), nil
	}
	known = true
	for _, child := range kinds {
		in, served := r.scope(child, owner.GetNamespace())
		if !served || !in.resource.Namespaced && owner.GetNamespace() != "" {
			continue
		}
		objs, state := r.from(in, topic{uid: string(owner.GetUID())}, func() *stream { return r.view.labelled(in, set) })
		all, known = append(all, objs...), r.known(in, state) && known
	}
	return all, known
}

func (r *reading) Selects(service *unstructured.Unstructured) (bool, bool) {
	in, _ := r.scope(object.Pod, service.GetNamespace())
	selector := field.Of(service).At("spec", "selector")
	// Any one pod will do, so a Service that has one hears only of that.
	set := podLabels(service)
	open := func() *stream { return r.view.labelled(in, set) }
	if r.view.hidden(in, "") == nil {
		if name := open().anyMatch(in.namespace, selector); name != "" {
			if pods, state := r.from(in, topic{namespace: in.namespace, name: name}, open); len(pods) > 0 {
				return true, r.known(in, state)
			}
		}
	}
	pods, state := r.from(in, topic{namespace: in.namespace}, open)
	return slices.ContainsFunc(pods, func(pod *unstructured.Unstructured) bool { return selects(selector, pod) }), r.known(in, state)
}

func (r *reading) Warnings(about *unstructured.Unstructured) []*unstructured.Unstructured {
	return r.events(about, "type=Warning")
}

func (r *reading) Events(about *unstructured.Unstructured) []*unstructured.Unstructured {
	return r.events(about, "involvedObject.kind="+about.GetKind())
}

func (r *reading) events(about *unstructured.Unstructured, fields string) []*unstructured.Unstructured {
	in := scope{kube.Core("Event"), about.GetNamespace()}
	if in.namespace == "" {
		return nil
	}
	events, state := r.from(in, topic{uid: string(about.GetUID())}, func() *stream {
		selection := r.view.whole(in)
		selection.Fields = fields
		return r.view.open(selection)
	})
	r.known(in, state)
	return events
}

func (r *reading) Declared() *diagnose.Declared { return r.view.declared }
