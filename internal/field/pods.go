package field

import (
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
