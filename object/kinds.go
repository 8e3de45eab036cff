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
	CRD            = schema.GroupKind{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}
	APIService     = schema.GroupKind{Group: "apiregistration.k8s.io", Kind: "APIService"}
)
