package v1alpha1

// Source is one of four.
//
// +kubebuilder:validation:XValidation:rule="[has(self.git), has(self.oci), has(self.chart), has(self.inline)].filter(x, x).size() == 1",message="set exactly one of git, oci, chart and inline"
type Source struct {
	// Git is manifests, a Kustomize folder or a chart in a Git repository.
	Git *GitSource `json:"git,omitempty"`
	// OCI is an artifact in a registry.
	OCI *OCISource `json:"oci,omitempty"`
	// Chart is a chart in a repository or a registry.
	Chart *ChartSource `json:"chart,omitempty"`
	// Inline is the text of a manifest.
	Inline string `json:"inline,omitempty"`
}

// GitSource is a path in a Git repository.
type GitSource struct {
	// URL is an https:// or ssh:// address.
	// +kubebuilder:validation:MinLength=1
	URL string `json:"url"`
	// Ref is a branch, tag, semver range or commit. It is the default branch if left out.
	Ref string `json:"ref,omitempty"`
	// Path is a folder or file in the repository.
	Path string `json:"path,omitempty"`
	// SecretRef has username and password, or identity and known_hosts, and perhaps ca.crt.
	SecretRef *SecretReference `json:"secretRef,omitempty"`
}

// OCISource is a path in an OCI artifact.
type OCISource struct {
	// URL is oci://host/name, with a tag or digest or else for the highest version.
	// +kubebuilder:validation:Pattern=`^oci://`
	URL string `json:"url"`
	// Path is a folder or file in the artifact.
	Path string `json:"path,omitempty"`
	// SecretRef has username and password, or .dockerconfigjson, and perhaps ca.crt.
	SecretRef *SecretReference `json:"secretRef,omitempty"`
	// Insecure reaches the registry without TLS.
	Insecure bool `json:"insecure,omitempty"`
}

// ChartSource is a published chart.
type ChartSource struct {
	// Repository is an https:// or oci:// address.
	// +kubebuilder:validation:Pattern=`^(https?|oci)://`
	Repository string `json:"repository"`
	// +kubebuilder:validation:MinLength=1
	Name string `json:"name"`
	// Version is a version or a range. It is the highest if left out.
	Version string `json:"version,omitempty"`
	// SecretRef has username and password, or .dockerconfigjson, and perhaps ca.crt.
	SecretRef *SecretReference `json:"secretRef,omitempty"`
	// Insecure reaches a registry without TLS.
	Insecure bool `json:"insecure,omitempty"`
}
