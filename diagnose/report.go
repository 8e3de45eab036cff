// Package diagnose says why an object is not healthy. It is a pure function of
// the object, its relatives and the time; a [Cluster] supplies the relatives.
package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"landfall.dev/landfall/health"
	"landfall.dev/landfall/object"
)

// Report is the health of one object in the light of its causes.
type Report struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name"`
	health.Result
	// Causes has the worst first, and includes those of the children.
	Causes []Cause `json:"causes"`
	// Pods is set for a workload whose pods are known.
	Pods *PodCounts `json:"pods,omitempty"`
	// Children are what an operator or a CronJob made, or what an inventory lists.
	Children []Report `json:"children,omitempty"`

	// Trial is the time for which the newest container must stay up to prove itself.
	Trial Trial `json:"-"`
	// Incomplete is set while relatives that matter are still being read.
	Incomplete bool `json:"-"`
	// RecheckAt is when the report may change even though no object does.
	RecheckAt time.Time `json:"-"`
	// Edited is when the object was last written, other than its status.
	Edited time.Time `json:"-"`
}

// PodCounts counts a workload's pods by revision.
type PodCounts struct {
	New      int `json:"new"`
	NewReady int `json:"newReady"`
	Old      int `json:"old"`
}

// Trial is a time for which a container has to stay up.
type Trial struct {
	Start  time.Time
	Length time.Duration
}

func (t Trial) end() time.Time { return t.Start.Add(t.Length) }

// Unread returns the report on an object that could not be examined, such as a Missing one.
func Unread(key object.Key, version string, result health.Result) Report {
	return Report{
		APIVersion: schema.GroupVersion{Group: key.Group, Version: version}.String(),
		Kind:       key.Kind, Namespace: key.Namespace, Name: key.Name, Result: result, Causes: []Cause{},
	}
}

// Key returns the key of the object.
func (r Report) Key() object.Key {
	return object.NewKey(schema.FromAPIVersionAndKind(r.APIVersion, r.Kind).GroupKind(), r.Namespace, r.Name)
}

// Fine reports whether nothing about the object needs waiting for or mending.
func (r Report) Fine() bool {
	return r.Advisory || r.Status == health.Healthy || r.Status == health.Suspended
}

// Worst returns the worst status among reports, leaving out those that are fine.
func Worst(reports []Report) health.Status {
	worst := health.Healthy
	for _, report := range reports {
		if !report.Fine() && report.Status.Severity() > worst.Severity() {
			worst = report.Status
		}
	}
	return worst
}

// SortWorstFirst orders reports by status, and then by namespace, kind and name.
func SortWorstFirst(reports []Report) {
	slices.SortFunc(reports, func(a, b Report) int {
		return cmp.Or(cmp.Compare(b.Status.Severity(), a.Status.Severity()),
			cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
	})
}

// conclude lets the worst cause correct the health, which knew the object alone.
func (r *Report) conclude() {
	if len(r.Causes) == 0 {
		r.Causes = []Cause{}
		return
	}
	worst := r.Causes[0]
	if r.Reason == health.ReasonNotObserved && r.Pods != nil && r.Pods.New > 0 {
		// The pods are ahead of their owner's status.
		r.Message = fmt.Sprintf("%d of %d new pods ready", r.Pods.NewReady, r.Pods.New)
	}
	switch {
	case worst.Reason == ReasonAwaitsConsumer:
		r.Reason, r.Advisory = worst.Reason, true
	case worst.Reason == ReasonQueued:
		r.Status, r.Reason = health.Progressing, worst.Reason
	case r.Status == health.Suspended || r.Status == health.Terminating || r.Status == health.Failed && worst.Class != Certain:
	case worst.Class == Certain:
		r.Status, r.Reason = health.Failed, worst.Reason
	case worst.Class.Faulty():
		r.Status, r.Reason = health.Degraded, worst.Reason
	case worst.Class == Undecidable && r.Status == health.Healthy:
		r.Status, r.Reason = health.Progressing, worst.Reason
	}
}
