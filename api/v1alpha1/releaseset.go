package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// ReleaseSet makes one Release for each input.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=landfall
// +kubebuilder:printcolumn:name=Phase,type=string,JSONPath=.status.phase
// +kubebuilder:printcolumn:name=Healthy,type=string,JSONPath=.status.healthy
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=.metadata.creationTimestamp
// +kubebuilder:printcolumn:name=Cause,type=string,JSONPath=.status.cause
type ReleaseSet struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec ReleaseSetSpec `json:"spec"`
	// +kubebuilder:default={observedGeneration: 0}
	Status Status `json:"status,omitempty"`
}

// ReleaseSetList is a list of ReleaseSets.
//
// +kubebuilder:object:root=true
type ReleaseSetList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []ReleaseSet `json:"items"`
}

// ReleaseSetSpec gives the inputs and the template.
type ReleaseSetSpec struct {
	// ServiceAccountName is the account that reads the inputs and writes the Releases. It is "default" if left out.
	ServiceAccountName string `json:"serviceAccountName,omitempty"`
	// Inputs each have a name, and any other parameters.
	// +kubebuilder:validation:items:XPreserveUnknownFields
	Inputs []runtime.RawExtension `json:"inputs,omitempty"`
	// Selector adds an input for each object that matches, with its name, namespace, labels, annotations and data.
	Selector *Selector `json:"selector,omitempty"`
	// Template is a Release's metadata and spec, in whose strings ${input.name} and the like are replaced.
	// +kubebuilder:pruning:PreserveUnknownFields
	Template runtime.RawExtension `json:"template"`
}
