// Package v1alpha1 holds Landfall's custom resources.
//
// +kubebuilder:object:generate=true
// +groupName=landfall.dev
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is the API of these types. Treat it as a constant.
var GroupVersion = schema.GroupVersion{Group: "landfall.dev", Version: "v1alpha1"}

// AddToScheme registers the types.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion, &Release{}, &ReleaseList{}, &Monitor{}, &MonitorList{}, &ReleaseSet{}, &ReleaseSetList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}

// Labels and annotations.
const (
	// ShardLabel assigns a resource to the controller that runs with that --shard.
	ShardLabel = "landfall.dev/shard"
	// RequestAnnotation asks for a run now whenever its value changes.
	RequestAnnotation = "landfall.dev/requested"
)

// The types of conditions.
const (
	// Ready is true when the spec has been rolled out and is healthy.
	Ready = "Ready"
	// Released says how the last attempt at a revision ended.
	Released = "Released"
	// Healthy is the live health of what runs, whichever revision that is.
	Healthy = "Healthy"
	// SourceReady is true while the source can be fetched.
	SourceReady = "SourceReady"
	// Reconciling is true while the controller has work left.
	Reconciling = "Reconciling"
	// Stalled is true when nothing more will be tried until something changes.
	Stalled = "Stalled"
	// Drifted is present while an object differs from its manifest.
	Drifted = "Drifted"
)
