package health

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"landfall.dev/landfall/object"
)

// builtIn judges the kinds that are part of Kubernetes.
func builtIn(s subject) (Result, bool) {
	if !object.BuiltInGroup(s.kind.Group) {
		return Result{}, false
	}
	if read := readerOf(s.kind.Kind); read != nil {
		return read(s), true
	}
	// A kind newer than this package is read like a custom resource.
	if len(s.status.At("conditions").List()) > 0 {
		return Result{}, false
	}
	return exists(), true
}

// readerOf needs no group: a built-in kind keeps its name when it moves.
func readerOf(kind string) func(subject) Result {
	switch kind {
	case "Deployment":
		return deployment
	case "ReplicaSet", "ReplicationController":
		return replicaSet
	case "StatefulSet":
		return statefulSet
	case "DaemonSet":
		return daemonSet
	case "Job":
		return job
	case "CronJob":
		return cronJob
	case "Pod":
		return pod
	case "PersistentVolumeClaim":
		return claim
	case "PersistentVolume":
		return volume
	case "VolumeAttachment":
		return volumeAttachment
	case "ResourceClaim":
		return resourceClaim
	case "Service":
		return service
	case "Ingress":
		return ingress
	case "HorizontalPodAutoscaler":
		return autoscaler
	case "PodDisruptionBudget":
		return disruptionBudget
	case "Namespace":
		return namespace
	case "Node":
		return node
	case "CustomResourceDefinition":
		return definition
	case "APIService":
		return apiService
	case "CertificateSigningRequest", "PodCertificateRequest":
		return certificateRequest
	case "ValidatingAdmissionPolicy":
		return admissionPolicy
	case "FlowSchema":
		return flowSchema
	}
	return nil
}

// advisoryKind reports whether a kind depends on things outside a deploy, such
// as a metrics server, an ingress controller or the time of day.
func advisoryKind(kind schema.GroupKind) bool {
	switch kind {
	case object.Autoscaler, object.Ingress, object.Budget, object.CronJob, schema.GroupKind{Group: "extensions", Kind: "Ingress"}:
		return true
	}
	return false
}

func exists() Result {
	return verdict(Healthy, ReasonExists, "exists; this kind reports no state")
}
