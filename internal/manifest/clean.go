package manifest

import (
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"landfall.dev/landfall/internal/field"
	"landfall.dev/landfall/object"
)

// Clean removes what the cluster wrote from obj, so that the output of
// "kubectl get -o yaml" applies like the file that it came from.
func Clean(obj *unstructured.Unstructured) {
	root := field.Of(obj)
	metadata := root.At("metadata").Map()
	if root.At("metadata", "uid").Exists() {
		cleanAllocated(obj)
	}
	delete(obj.Object, "status")
	deleteKeys(metadata, "uid", "resourceVersion", "generation", "managedFields", "selfLink",
		"creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds")
	annotations := root.At("metadata", "annotations").Map()
	before := len(annotations)
	deleteKeys(annotations, "kubectl.kubernetes.io/last-applied-configuration",
		"deployment.kubernetes.io/revision", "deprecated.daemonset.template.generation")
	if before > 0 && len(annotations) == 0 {
		delete(metadata, "annotations")
	}
}

// cleanAllocated removes from a saved object what the cluster chose for that
// one instance, and would refuse for another.
func cleanAllocated(obj *unstructured.Unstructured) {
	root := field.Of(obj)
	spec, annotations := root.At("spec"), root.At("metadata", "annotations")
	switch obj.GroupVersionKind().GroupKind() {
	case object.Service:
		if spec.At("clusterIP").Text() != "None" && !wasWritten(root, "clusterIP") {
			deleteKeys(spec.Map(), "clusterIP", "clusterIPs")
		}
	case object.Job:
		if !spec.At("manualSelector").True() {
			delete(spec.Map(), "selector")
			for _, labels := range []field.Value{root.At("metadata", "labels"), spec.At("template", "metadata", "labels")} {
				deleteKeys(labels.Map(), "controller-uid", "batch.kubernetes.io/controller-uid", "job-name", "batch.kubernetes.io/job-name")
			}
		}
	case object.Claim:
		if annotations.At("pv.kubernetes.io/bound-by-controller").Exists() {
			delete(spec.Map(), "volumeName")
		}
		deleteKeys(annotations.Map(), "pv.kubernetes.io/bind-completed", "pv.kubernetes.io/bound-by-controller",
			"volume.kubernetes.io/selected-node", "volume.kubernetes.io/storage-provisioner", "volume.beta.kubernetes.io/storage-provisioner")
	}
}

// wasWritten reports whether a saved object shows that a client set a field.
func wasWritten(root field.Value, specField string) bool {
	for _, entry := range root.At("metadata", "managedFields").List() {
		if entry.At("fieldsV1", "f:spec", "f:"+specField).Exists() {
			return true
		}
	}
	applied := root.At("metadata", "annotations", "kubectl.kubernetes.io/last-applied-configuration")
	return strings.Contains(applied.Text(), `"`+specField+`":`)
}

func deleteKeys(entries map[string]any, keys ...string) {
	for _, key := range keys {
		delete(entries, key)
	}
}
