package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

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

// ReleaseStatus is what the controller knows of a release.
//
// +structType=atomic
type ReleaseStatus struct {
	Status `json:",inline"`
	// Revision is the one that is in the cluster.
	Revision int32 `json:"revision,omitempty"`
	// Answered is the last value of the landfall.dev/requested annotation that has been acted on.
	Answered string `json:"answered,omitempty"`
	// Attempt is the controller's memory of what it last tried.
	// +optional
	Attempt Attempt `json:"attempt,omitzero"`
	// History holds the last ten revisions that the controller made, the newest first.
	History []Revision `json:"history,omitempty"`
}

// Attempt is one try at a spec and a source revision.
type Attempt struct {
	// Digest stands for all that went into it.
	Digest string `json:"digest,omitempty"`
	// Source is the source's commit, digest or version.
	Source string `json:"source,omitempty"`
	// Outcome is Succeeded, Healed, Retrying, Failed, HookFailed, RolledBack, Invalid or AccessDenied.
	Outcome string `json:"outcome,omitempty"`
	// Message says more of the outcome.
	Message string `json:"message,omitempty"`
	// Failures counts the passing errors in a row.
	Failures int32 `json:"failures,omitempty"`
	// Ended is when it ended.
	Ended *metav1.Time `json:"ended,omitempty"`
}

// Revision is one entry of a release's history.
type Revision struct {
	Revision int32 `json:"revision"`
	// Verdict is Healthy, Failed, TimedOut or Interrupted.
	Verdict string `json:"verdict"`
	// Source is the source's commit, digest or version.
	Source string `json:"source,omitempty"`
	// Message is the cause of a failure, or the revision that was restored.
	Message string      `json:"message,omitempty"`
	Time    metav1.Time `json:"time"`
}
