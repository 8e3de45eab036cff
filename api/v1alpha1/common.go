package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Reference names an object.
type Reference struct {
	// APIVersion tells apart kinds of the same name.
	APIVersion string `json:"apiVersion,omitempty"`
	// Kind is Release if it is left out.
	Kind string `json:"kind,omitempty"`
	// +kubebuilder:validation:MinLength=1
	Name string `json:"name"`
	// Namespace may be another only if the controller runs with --allow-cross-namespace-refs.
	Namespace string `json:"namespace,omitempty"`
}

// SecretReference names a Secret in the same namespace.
type SecretReference struct {
	// +kubebuilder:validation:MinLength=1
	Name string `json:"name"`
}

// HealthRule judges a kind by CEL expressions.
type HealthRule struct {
	// APIVersion gives the group. The version is ignored.
	APIVersion string `json:"apiVersion"`
	// Kind is empty for all kinds of the group.
	Kind string `json:"kind,omitempty"`
	// Suspended is true for an object that is paused on purpose.
	Suspended string `json:"suspended,omitempty"`
	// InProgress is true while the object is on its way.
	InProgress string `json:"inProgress,omitempty"`
	// Failed is true if it will not heal without a change.
	Failed string `json:"failed,omitempty"`
	// Degraded is true if something is wrong that may heal.
	Degraded string `json:"degraded,omitempty"`
	// Current is true if it is healthy.
	Current string `json:"current,omitempty"`
	// Message gives a line for people.
	Message string `json:"message,omitempty"`
}

// Status is what every kind reports.
type Status struct {
	// ObservedGeneration is the generation that this status is about.
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// Phase is one word for the whole: a health status, or Pending, RolledBack or Hibernated.
	Phase string `json:"phase,omitempty"`
	// Cause says why it is not Healthy.
	Cause string `json:"cause,omitempty"`
	// Conditions follow the conventions that kubectl wait and kstatus read.
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// Healthy counts the objects that are, as "3/4".
	Healthy string `json:"healthy,omitempty"`
	// Resources holds up to 100 objects, the worst first.
	Resources []Resource `json:"resources,omitempty"`
}

// Resource is the live health of one object.
type Resource struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name"`
	// Health is Healthy, Progressing, Suspended, Degraded, Failed, Terminating, Missing or Unknown.
	Health string `json:"health"`
	// Phase is one word for the reason, such as ImageNotFound.
	Phase string `json:"phase,omitempty"`
	// Message gives its state, such as "0 of 3 new pods ready".
	Message string `json:"message,omitempty"`
	// Cause is the root cause, if one is known.
	Cause string `json:"cause,omitempty"`
	// Fix says what to do about the cause.
	Fix string `json:"fix,omitempty"`
}
