package watch

import (
	"slices"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"landfall.dev/landfall/internal/field"
	"landfall.dev/landfall/internal/kube"
	"landfall.dev/landfall/object"
)

// Query selects objects. One that another selected object owns is reported under its owner.
type Query struct {
	// Kinds, if empty, are the built-in kinds that have a state, and all custom resources that do.
	Kinds []schema.GroupKind
	// Namespace is empty for the whole cluster.
	Namespace string
	// Selector may be nil.
	Selector labels.Selector
}

// query follows one kind of a Query.
type query struct {
	view     *View
	in       scope
	stream   *stream
	topic    topic
	selector labels.Selector
	dirty    atomic.Bool
	matches  []*unstructured.Unstructured
	state    state
}

func (q *query) notify(*unstructured.Unstructured, bool) {
	q.dirty.Store(true)
	q.view.changed.Ring()
}

func (v *View) openQuery(asked Query) []*query {
	var queries []*query
	for _, resource := range v.client.KnownAPI().Preferred() {
		in := scope{resource, asked.Namespace}
		if !resource.Namespaced {
			in.namespace = ""
		}
		if !resource.Listable || !asked.covers(resource) {
			continue
		} else if v.hidden(in, "") != nil {
			if len(asked.Kinds) > 0 {
				v.note("not allowed to watch " + in.String())
			}
			continue
		}
		selection := v.whole(in)
		if asked.Selector != nil && !v.watcher.options.ClusterWide {
			selection.Labels = asked.Selector.String()
		}
		q := &query{view: v, in: in, stream: v.open(selection), topic: topic{namespace: in.namespace}, selector: asked.Selector}
		q.dirty.Store(true)
		queries = append(queries, q)
	}
	return queries
}

func (q Query) covers(resource kube.Resource) bool {
	kind := resource.GroupKind()
	switch {
	case len(q.Kinds) > 0:
		return slices.Contains(q.Kinds, kind)
	case !resource.Namespaced && q.Namespace != "":
		return false
	case !object.BuiltInGroup(kind.Group):
		return resource.HasStatus && resource.Watchable
	}
	return slices.Contains([]schema.GroupKind{
		object.Deployment, object.StatefulSet, object.DaemonSet, object.ReplicaSet, object.Replication, object.Job, object.CronJob, object.Pod,
		object.Service, object.Ingress, object.Claim, object.Autoscaler, object.Budget, object.Node, object.APIService, object.Namespace,
	}, kind)
}

// refresh reports whether the matches may have changed.
func (q *query) refresh() bool {
	if !q.dirty.Swap(false) || q.view.ctx.Err() != nil {
		return false
	}
	q.matches, q.state = q.stream.read(q.topic, q)
	if q.selector != nil {
		q.matches = slices.DeleteFunc(q.matches, func(obj *unstructured.Unstructured) bool { return !q.selector.Matches(labels.Set(obj.GetLabels())) })
	}
	if kube.LacksRight(q.state.err) {
		q.view.note("not allowed to watch " + q.in.String())
	} else if q.state.err != nil && !q.state.listed {
		q.view.note("cannot read " + q.in.String() + ": " + q.state.err.Error())
	}
	return true
}

// members returns the requested subjects followed by those that the queries
// find, and whether a query is still loading.
func (v *View) members() (subjects []*subject, loading bool) {
	changed := false
	for _, q := range v.queries {
		changed = q.refresh() || changed
		loading = loading || q.state.loading()
	}
	if changed && !loading {
		v.admit()
	}
	return v.subjects, loading
}

// admit makes a subject of each match that no other match owns.
func (v *View) admit() {
	matched := map[string]bool{}
	for _, q := range v.queries {
		for _, obj := range q.matches {
			matched[string(obj.GetUID())] = true
		}
	}
	former := map[*subject]bool{}
	subjects := slices.DeleteFunc(slices.Clone(v.subjects), func(s *subject) bool {
		former[s] = s.source != nil
		return former[s]
	})
	for _, q := range v.queries {
		for _, obj := range q.matches {
			owner := field.Of(obj).Controller()
			if matched[owner.At("uid").Text()] && owner.At("kind").Text() != "Node" {
				continue
			}
			key := object.KeyOf(obj)
			if s := v.byKey[key]; s == nil {
				s = newSubject(v, key, q.in.resource.Version)
				s.source, v.byKey[key], subjects = q.stream, s, append(subjects, s)
			} else if former[s] {
				former[s], subjects = false, append(subjects, s)
			}
		}
	}
	for s, left := range former {
		if left {
			s.keepOnly(nil)
			delete(v.byKey, s.key)
		}
	}
	v.subjects = subjects
}

// Matches returns the objects that the queries select, and whether all of that could be read. They are shared and must not be changed.
func (v *View) Matches() (objs []*unstructured.Unstructured, known bool) {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	v.members()
	known = len(v.queries) > 0
	for _, q := range v.queries {
		objs, known = append(objs, q.matches...), known && q.state.known()
	}
	return objs, known
}

// Blind returns an error if the view has queries and could read none of them.
func (v *View) Blind() error {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	if len(v.queries) == 0 || slices.ContainsFunc(v.queries, func(q *query) bool { return q.state.err == nil }) {
		return nil
	}
	return v.queries[0].state.err
}
