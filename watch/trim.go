package watch

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"landfall.dev/landfall/internal/field"
	"landfall.dev/landfall/object"
)

// trim drops what no report needs.
func trim(obj *unstructured.Unstructured) {
	metadata := field.Of(obj).At("metadata")
	delete(metadata.At("annotations").Map(), "kubectl.kubernetes.io/last-applied-configuration")
	switch obj.GroupVersionKind().GroupKind() {
	case object.Node:
		delete(field.Of(obj).At("status").Map(), "images")
	case object.Event:
		delete(metadata.Map(), "managedFields")
	case object.Pod, object.ReplicaSet:
		if metadata.At("ownerReferences").Exists() {
			delete(metadata.Map(), "managedFields")
			trimOwned(field.Of(obj))
		}
	}
}

func trimOwned(root field.Value) {
	spec, status := root.At("spec"), root.At("status")
	delete(spec.Map(), "tolerations")
	delete(status.Map(), "podIPs")
	delete(status.Map(), "hostIPs")
	for _, container := range slices.Concat(status.At("containerStatuses").List(), status.At("initContainerStatuses").List()) {
		for _, name := range []string{"volumeMounts", "user", "resources", "allocatedResources"} {
			delete(container.Map(), name)
		}
	}
	// The volume of the account's token is the same in every pod, and a third of its size.
	for _, volume := range spec.At("volumes").List() {
		if strings.HasPrefix(volume.At("name").Text(), "kube-api-access-") {
			delete(volume.Map(), "projected")
		}
	}
}
