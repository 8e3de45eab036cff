package field

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"landfall.dev/landfall/object"
)

// PodTemplate returns the metadata and spec of the pods that obj makes, and
// the path to them. A Pod is its own template. Other kinds have none.
func PodTemplate(obj *unstructured.Unstructured) (Value, []string) {
	var path []string
	switch obj.GroupVersionKind().GroupKind() {
	case object.Pod:
	case object.Deployment, object.ReplicaSet, object.StatefulSet, object.DaemonSet, object.Job, object.Replication:
		path = []string{"spec", "template"}
	case object.CronJob:
		path = []string{"spec", "jobTemplate", "spec", "template"}
	default:
		return Value{}, nil
	}
	return Of(obj).At(path...), path
}

// Contains reports whether a map of labels has every entry of selector.
func (v Value) Contains(selector Value) bool {
	for name := range selector.Map() {
		if label := v.At(name); !label.Exists() || label.Text() != selector.At(name).Text() {
			return false
		}
	}
	return true
}

// SecretNames returns the Secrets that a pod's containers can read.
func SecretNames(spec Value) []string {
	var names []string
	for _, container := range append(spec.At("containers").List(), spec.At("initContainers").List()...) {
		for _, variable := range append(container.At("env").List(), container.At("envFrom").List()...) {
			names = append(names, variable.At("valueFrom", "secretKeyRef", "name").Text(), variable.At("secretRef", "name").Text())
		}
	}
	for _, volume := range spec.At("volumes").List() {
		names = append(names, volume.At("secret", "secretName").Text())
		for _, projected := range volume.At("projected", "sources").List() {
			names = append(names, projected.At("secret", "name").Text())
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
}
