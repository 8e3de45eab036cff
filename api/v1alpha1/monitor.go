package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Monitor reports the live health of objects that it does not own.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=landfall
// +kubebuilder:printcolumn:name=Phase,type=string,JSONPath=.status.phase
// +kubebuilder:printcolumn:name=Healthy,type=string,JSONPath=.status.healthy
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=.metadata.creationTimestamp
// +kubebuilder:printcolumn:name=Cause,type=string,JSONPath=.status.cause
type Monitor struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec MonitorSpec `json:"spec"`
	// +kubebuilder:default={observedGeneration: 0}
	Status Status `json:"status,omitempty"`
}

// MonitorList is a list of Monitors.
//
// +kubebuilder:object:root=true
type MonitorList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Monitor `json:"items"`
}

// MonitorSpec says what to follow.
//
// +kubebuilder:validation:XValidation:rule="has(self.objects) || has(self.selector) || has(self.helmRelease)",message="set objects, selector or helmRelease"
type MonitorSpec struct {
	// ServiceAccountName is the account whose right to read limits what is shown. It is "default" if left out.
	ServiceAccountName string `json:"serviceAccountName,omitempty"`
	// Objects are followed whether they exist or not.
	Objects []Reference `json:"objects,omitempty"`
	// Selector adds the objects of this namespace that match.
	Selector *Selector `json:"selector,omitempty"`
	// HelmRelease adds the objects of the release of that name in this namespace.
	HelmRelease string `json:"helmRelease,omitempty"`
	// HealthRules come before the built-in ones.
	HealthRules []HealthRule `json:"healthRules,omitempty"`
}

// Selector chooses objects by their labels.
type Selector struct {
	// APIVersion tells apart kinds of the same name.
	APIVersion string `json:"apiVersion,omitempty"`
	// Kind limits it to one kind. A Monitor takes all that have a state by default, and a ReleaseSet takes Namespaces.
	Kind                 string `json:"kind,omitempty"`
	metav1.LabelSelector `json:",inline"`
}
