package object

import "k8s.io/apimachinery/pkg/runtime/schema"

// The built-in kinds that several packages name. Treat them as constants.
var (
	Pod            = schema.GroupKind{Kind: "Pod"}
	Event          = schema.GroupKind{Kind: "Event"}
	Node           = schema.GroupKind{Kind: "Node"}
	Namespace      = schema.GroupKind{Kind: "Namespace"}
	Service        = schema.GroupKind{Kind: "Service"}
	ConfigMap      = schema.GroupKind{Kind: "ConfigMap"}
	Secret         = schema.GroupKind{Kind: "Secret"}
	ServiceAccount = schema.GroupKind{Kind: "ServiceAccount"}
	Claim          = schema.GroupKind{Kind: "PersistentVolumeClaim"}
	Volume         = schema.GroupKind{Kind: "PersistentVolume"}
	ResourceQuota  = schema.GroupKind{Kind: "ResourceQuota"}
	LimitRange     = schema.GroupKind{Kind: "LimitRange"}
	Replication    = schema.GroupKind{Kind: "ReplicationController"}
	Deployment     = schema.GroupKind{Group: "apps", Kind: "Deployment"}
	ReplicaSet     = schema.GroupKind{Group: "apps", Kind: "ReplicaSet"}
	StatefulSet    = schema.GroupKind{Group: "apps", Kind: "StatefulSet"}
	DaemonSet      = schema.GroupKind{Group: "apps", Kind: "DaemonSet"}
	Job            = schema.GroupKind{Group: "batch", Kind: "Job"}
	CronJob        = schema.GroupKind{Group: "batch", Kind: "CronJob"}
	Autoscaler     = schema.GroupKind{Group: "autoscaling", Kind: "HorizontalPodAutoscaler"}
	Ingress        = schema.GroupKind{Group: "networking.k8s.io", Kind: "Ingress"}
	Budget         = schema.GroupKind{Group: "policy", Kind: "PodDisruptionBudget"}
	StorageClass   = schema.GroupKind{Group: "storage.k8s.io", Kind: "StorageClass"}
	PriorityClass  = schema.GroupKind{Group: "scheduling.k8s.io", Kind: "PriorityClass"}
	RuntimeClass   = schema.GroupKind{Group: "node.k8s.io", Kind: "RuntimeClass"}
	CRD            = schema.GroupKind{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}
	APIService     = schema.GroupKind{Group: "apiregistration.k8s.io", Kind: "APIService"}
)

// BuiltInGroup reports whether an API group is part of Kubernetes itself.
func BuiltInGroup(group string) bool {
	switch group {
	case "", "apps", "batch", "autoscaling", "policy", "extensions",
		"admissionregistration.k8s.io", "apiextensions.k8s.io", "apiregistration.k8s.io",
		"authentication.k8s.io", "authorization.k8s.io", "certificates.k8s.io", "coordination.k8s.io",
		"discovery.k8s.io", "events.k8s.io", "flowcontrol.apiserver.k8s.io", "internal.apiserver.k8s.io",
		"networking.k8s.io", "node.k8s.io", "rbac.authorization.k8s.io", "resource.k8s.io",
		"scheduling.k8s.io", "storage.k8s.io", "storagemigration.k8s.io":
		return true
	}
	return false
}
