package diagnose

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"landfall.dev/landfall/internal/field"
	"landfall.dev/landfall/object"
)

// inventory lists what a Flux or Argo CD object has applied to this cluster.
func (e *examination) inventory() []object.Key {
	var keys []object.Key
	spec, status := e.root.At("spec"), e.root.At("status")
	switch {
	case e.key.Group == "argoproj.io" && e.key.Kind == "Application":
		to := spec.At("destination")
		if to.At("name").Text() != "in-cluster" && !strings.HasPrefix(to.At("server").Text(), "https://kubernetes.default.svc") {
			return nil
		}
		for _, entry := range status.At("resources").List() {
			kind := schema.GroupKind{Group: entry.At("group").Text(), Kind: entry.At("kind").Text()}
			keys = append(keys, object.NewKey(kind, entry.At("namespace").Text(), entry.At("name").Text()))
		}
	case !strings.HasSuffix(e.key.Group, "toolkit.fluxcd.io") || spec.At("kubeConfig").Exists():
	case status.At("inventory").Exists():
		for _, entry := range status.At("inventory", "entries").List() {
			keys = append(keys, fluxKey(entry.At("id").Text()))
		}
	case e.key.Kind == "HelmRelease":
		keys = e.labelledByFlux()
	}
	return slices.DeleteFunc(keys, func(key object.Key) bool { return key.Kind == "" || key.Name == "" })
}

// fluxKey reads "namespace_name_group_kind", in which "__" stands for a colon in the name.
func fluxKey(id string) object.Key {
	parts := strings.Split(id, "_")
	if len(parts) < 4 {
		return object.Key{}
	}
	last := len(parts) - 1
	name := strings.ReplaceAll(strings.Join(parts[1:last-1], "_"), "__", ":")
	return object.Key{Namespace: parts[0], Name: name, Group: parts[last-1], Kind: parts[last]}
}

// labelledByFlux finds the workloads of a HelmRelease that keeps no inventory.
func (e *examination) labelledByFlux() []object.Key {
	namespace := e.root.At("spec", "targetNamespace").Text()
	if namespace == "" {
		namespace = e.key.Namespace
	}
	var keys []object.Key
	for _, kind := range []schema.GroupKind{object.Deployment, object.StatefulSet, object.DaemonSet, object.Job, object.Claim} {
		objs, _ := e.cluster.List(kind, namespace)
		for _, obj := range objs {
			labels := field.Of(obj).At("metadata", "labels")
			if labels.At("helm.toolkit.fluxcd.io/name").Text() == e.key.Name && labels.At("helm.toolkit.fluxcd.io/namespace").Text() == e.key.Namespace {
				keys = append(keys, object.KeyOf(obj))
			}
		}
	}
	return keys
}
