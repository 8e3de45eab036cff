package v1alpha1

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
