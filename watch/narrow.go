package watch

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"landfall.dev/landfall/internal/field"
	"landfall.dev/landfall/internal/kube"
	"landfall.dev/landfall/object"
)

const (
	// maxNarrow is how many narrow watches of one kind and namespace a view opens
	// before it watches them all in one.
	maxNarrow = 3
	// maxNarrowCRDs is higher, because a cluster's CRDs can weigh tens of megabytes.
	maxNarrowCRDs = 32
	// maxValues bounds the values in a label selector.
	maxValues = 300
)

// scope is a kind in a namespace.
type scope struct {
	resource  kube.Resource
	namespace string
}

// whole selects all of a scope. Release records are left out: they are large, and no pod's concern.
func (v *View) whole(in scope) kube.Selection {
	all := kube.Selection{Resource: in.resource, Namespace: in.namespace}
	if v.watcher.options.ClusterWide || v.everywhere || !in.resource.Namespaced {
		all.Namespace = ""
	}
	if in.resource.GroupKind() == object.Secret {
		all.Fields = "type!=helm.sh/release.v1"
	}
	return all
}

// open returns the view's stream for a selection.
func (v *View) open(selection kube.Selection) *stream {
	v.streamsMutex.Lock()
	defer v.streamsMutex.Unlock()
	if v.streams[selection] == nil {
		s := v.watcher.acquire(selection)
		if v.ended {
			v.watcher.release(s)
		}
		in := scope{selection.Resource, selection.Namespace}
		v.streams[selection], v.byScope[in] = s, append(v.byScope[in], s)
	}
	return v.streams[selection]
}

// covering returns an open stream that suits, or else opens narrow, unless there are too many such.
func (v *View) covering(in scope, narrow kube.Selection, suits func(*stream) bool) *stream {
	all := v.whole(in)
	v.streamsMutex.Lock()
	open := v.byScope[scope{all.Resource, all.Namespace}]
	v.streamsMutex.Unlock()
	if at := slices.IndexFunc(open, func(s *stream) bool { return s.selection == all || suits(s) }); at >= 0 {
		return open[at]
	}
	if all.Namespace != narrow.Namespace || v.watcher.options.broad() || len(open) >= narrowLimit(in.resource) {
		return v.open(all)
	}
	return v.open(narrow)
}

func narrowLimit(resource kube.Resource) int {
	if resource.GroupKind() == object.CRD {
		return maxNarrowCRDs
	}
	return maxNarrow
}

func (v *View) named(in scope, name string) *stream {
	narrow := kube.Selection{Resource: in.resource, Namespace: in.namespace, Fields: fields.OneTermEqualSelector("metadata.name", name).String()}
	return v.covering(in, narrow, func(s *stream) bool { return s.selection == narrow })
}

// labelled returns a stream that holds every object with the given labels.
func (v *View) labelled(in scope, set labels.Set) *stream {
	narrow := kube.Selection{Resource: in.resource, Namespace: in.namespace, Labels: set.String()}
	return v.covering(in, narrow, func(s *stream) bool {
		if s.selection.Fields != "" || s.labels == nil {
			return false
		}
		terms, _ := s.labels.Requirements()
		return !slices.ContainsFunc(terms, func(term labels.Requirement) bool { return !set.Has(term.Key()) || !term.Matches(set) })
	})
}

// podLabels returns labels that all pods of a workload bear.
func podLabels(obj *unstructured.Unstructured) labels.Set {
	spec := field.Of(obj).At("spec")
	selector := spec.At("selector", "matchLabels")
	switch kind := obj.GroupVersionKind().GroupKind(); {
	case kind == object.Job && !spec.At("manualSelector").True():
		return labels.Set{"job-name": obj.GetName()}
	case kind == object.Replication || kind == object.Service:
		selector = spec.At("selector")
	}
	set := labels.Set{}
	for name := range selector.Map() {
		if name != "pod-template-hash" {
			set[name] = selector.At(name).Text()
		}
	}
	return set
}

// anticipate opens few watches that cover all the sets between them, such as "app in (a,b)".
func (v *View) anticipate(in scope, sets []labels.Set) {
	var selectors []string
	for len(sets) > 1 && len(selectors) < maxNarrow {
		name, values := commonest(sets)
		term, err := labels.NewRequirement(name, selection.In, values)
		if err != nil || len(values) > maxValues {
			break
		}
		selectors = append(selectors, term.String())
		sets = slices.DeleteFunc(sets, func(set labels.Set) bool { return set.Has(name) })
	}
	if len(sets) > 1 || v.watcher.options.broad() || v.everywhere {
		v.open(v.whole(in))
		return
	}
	for _, selector := range selectors {
		v.open(kube.Selection{Resource: in.resource, Namespace: in.namespace, Labels: selector})
	}
	for _, set := range sets {
		v.labelled(in, set)
	}
}

// commonest returns the label that most sets have, and its values. Of equals, it takes the most telling.
func commonest(sets []labels.Set) (string, []string) {
	values := map[string][]string{}
	for _, set := range sets {
		for name, value := range set {
			values[name] = append(values[name], value)
		}
	}
	best, bestCount, bestValues := "", 0, []string(nil)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		distinct := slices.Compact(slices.Sorted(slices.Values(values[name])))
		if cmp.Or(cmp.Compare(len(values[name]), bestCount), cmp.Compare(len(distinct), len(bestValues))) > 0 {
			best, bestCount, bestValues = name, len(values[name]), distinct
		}
	}
	return best, bestValues
}
