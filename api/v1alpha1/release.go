package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// Release deploys a source, and keeps it healthy.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=landfall
// +kubebuilder:validation:XValidation:rule="size(self.metadata.name) <= 53",message="the name of a Release has at most 53 characters"
// +kubebuilder:printcolumn:name=Phase,type=string,JSONPath=.status.phase
// +kubebuilder:printcolumn:name=Revision,type=integer,JSONPath=.status.revision
// +kubebuilder:printcolumn:name=Healthy,type=string,JSONPath=.status.healthy
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=.metadata.creationTimestamp
// +kubebuilder:printcolumn:name=Cause,type=string,JSONPath=.status.cause
type Release struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec ReleaseSpec `json:"spec"`
	// +kubebuilder:default={observedGeneration: 0}
	Status ReleaseStatus `json:"status,omitempty"`
}

// ReleaseList is a list of Releases.
//
// +kubebuilder:object:root=true
type ReleaseList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Release `json:"items"`
}

// ReleaseSpec says what to deploy, and how.
type ReleaseSpec struct {
	// Source is what to deploy. Set exactly one of its fields.
	Source Source `json:"source"`
	// ServiceAccountName is the account that every read and write is allowed by. It is "default" if left out.
	ServiceAccountName string `json:"serviceAccountName,omitempty"`
	// Interval is how often the source is asked: 5m by default. The cluster is watched.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Pattern=`^([0-9]{1,6}(\.[0-9]+)?(ms|s|m|h)){1,3}$`
	Interval *metav1.Duration `json:"interval,omitempty"`
	// Values are a chart's values. They override valuesFrom.
	// +kubebuilder:pruning:PreserveUnknownFields
	Values *runtime.RawExtension `json:"values,omitempty"`
	// ValuesFrom are merged in order.
	ValuesFrom []ValuesReference `json:"valuesFrom,omitempty"`
	// Patches are strategic merge or JSON patches, as in Kustomize.
	Patches []Patch `json:"patches,omitempty"`
	// Images replaces images, as in Kustomize.
	Images []Image `json:"images,omitempty"`
	// Substitute replaces ${NAME} and ${NAME:=default}. With it, a variable that is not set is an error.
	Substitute map[string]string `json:"substitute,omitempty"`
	// KubeConfig deploys to another cluster, into the namespace of the same name.
	KubeConfig *KubeConfig `json:"kubeConfig,omitempty"`
	// DependsOn must be healthy before a revision is applied.
	DependsOn []Reference `json:"dependsOn,omitempty"`
	// HealthChecks are further objects that count towards the verdict and live health.
	HealthChecks []Reference `json:"healthChecks,omitempty"`
	// HealthRules come before the built-in ones.
	HealthRules []HealthRule `json:"healthRules,omitempty"`
	// Timeout bounds the wait for a verdict: 5m by default.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Pattern=`^([0-9]{1,6}(\.[0-9]+)?(ms|s|m|h)){1,3}$`
	Timeout *metav1.Duration `json:"timeout,omitempty"`
	// Patience is how long a cause that may heal is borne: 30s by default.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Pattern=`^([0-9]{1,6}(\.[0-9]+)?(ms|s|m|h)){1,3}$`
	Patience *metav1.Duration `json:"patience,omitempty"`
	// Soak is how long everything must stay healthy.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Pattern=`^([0-9]{1,6}(\.[0-9]+)?(ms|s|m|h)){1,3}$`
	Soak *metav1.Duration `json:"soak,omitempty"`
	// Retries is how often an attempt that met a passing error is repeated: 3 by default.
	// +kubebuilder:validation:Minimum=0
	Retries *int32 `json:"retries,omitempty"`
	// RollbackTo pins that revision until the field is removed.
	// +kubebuilder:validation:Minimum=1
	RollbackTo int32 `json:"rollbackTo,omitempty"`
	// Drift says what happens when someone else changes an object.
	// +optional
	Drift Drift `json:"drift,omitzero"`
	// Suspend stops all writes but those of a deletion. Health stays live.
	Suspend bool `json:"suspend,omitempty"`
	// Hibernate scales to zero. New revisions wait until the release wakes.
	Hibernate bool `json:"hibernate,omitempty"`
	// DeletionPolicy is Delete by default. Wait also waits until the objects are gone, and Orphan leaves them.
	// +kubebuilder:validation:Enum=Delete;Wait;Orphan
	DeletionPolicy string `json:"deletionPolicy,omitempty"`
	// TakeOwnership takes over objects that exist and are not this release's.
	TakeOwnership bool `json:"takeOwnership,omitempty"`
	// AllowDelete names, as Kind/name, the claims, volumes, Namespaces and CRDs that may be deleted.
	AllowDelete []string `json:"allowDelete,omitempty"`
}

// ValuesReference names values in the same namespace.
type ValuesReference struct {
	// +kubebuilder:validation:Enum=ConfigMap;Secret
	Kind string `json:"kind"`
	// +kubebuilder:validation:MinLength=1
	Name string `json:"name"`
	// Key is values.yaml if left out.
	Key string `json:"key,omitempty"`
	// TargetPath, such as db.password, takes the entry as one string and not as YAML.
	TargetPath string `json:"targetPath,omitempty"`
	// Optional lets the object or the key be absent.
	Optional bool `json:"optional,omitempty"`
}

// Patch changes some objects.
type Patch struct {
	// Patch is the text of a strategic merge patch or a JSON patch.
	Patch string `json:"patch"`
	// Target chooses the objects. Without it, the patch names its own.
	Target *Target `json:"target,omitempty"`
}

// Target chooses objects as Kustomize does.
type Target struct {
	Group              string `json:"group,omitempty"`
	Version            string `json:"version,omitempty"`
	Kind               string `json:"kind,omitempty"`
	Namespace          string `json:"namespace,omitempty"`
	Name               string `json:"name,omitempty"`
	LabelSelector      string `json:"labelSelector,omitempty"`
	AnnotationSelector string `json:"annotationSelector,omitempty"`
}

// Image replaces parts of an image's reference.
type Image struct {
	// Name is the image to replace, without its tag.
	Name    string `json:"name"`
	NewName string `json:"newName,omitempty"`
	NewTag  string `json:"newTag,omitempty"`
	Digest  string `json:"digest,omitempty"`
}

// KubeConfig gives access to another cluster.
type KubeConfig struct {
	// SecretRef holds a kubeconfig that names no file, program or proxy.
	SecretRef KeyReference `json:"secretRef"`
}

// KeyReference names an entry of a Secret in the same namespace.
type KeyReference struct {
	// +kubebuilder:validation:MinLength=1
	Name string `json:"name"`
	// Key is value, value.yaml or kubeconfig if left out.
	Key string `json:"key,omitempty"`
}

// Drift says what happens when someone else changes an object.
type Drift struct {
	// Mode is Correct by default.
	// +kubebuilder:validation:Enum=Correct;Report;"Off"
	Mode string `json:"mode,omitempty"`
	// Ignore lists fields that others may change.
	Ignore []Ignore `json:"ignore,omitempty"`
}

// Ignore lists fields that others may change.
type Ignore struct {
	// Paths are JSON pointers, such as /spec/replicas. Each covers all below it, and * stands for any one step.
	// +kubebuilder:validation:items:Pattern=`^(/.*)?$`
	Paths []string `json:"paths"`
	// Target limits it to some objects.
	// +optional
	Target IgnoreTarget `json:"target,omitzero"`
}

// IgnoreTarget chooses objects. A field that is left out matches all.
type IgnoreTarget struct {
	Kind string `json:"kind,omitempty"`
	Name string `json:"name,omitempty"`
}
