package diagnose

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"landfall.dev/landfall/health"
	"landfall.dev/landfall/internal/field"
)

func (e *examination) job() {
	switch e.report.Status {
	case health.Healthy:
	case health.Suspended:
		e.queued()
	case health.Failed:
		e.failedJob()
	default:
		e.runningJob()
	}
}

// queued recognises a Job that is suspended although its author did not ask for that.
func (e *examination) queued() {
	queue := e.root.At("metadata", "labels", "kueue.x-k8s.io/queue-name").Exists()
	if declared := e.cluster.Declared().Get(e.key); declared != nil {
		queue = !field.Of(declared).At("spec", "suspend").True()
	}
	if queue {
		e.add(Cause{Class: Undecidable, Reason: ReasonQueued, Message: "suspended by a queue, not by its manifest", Fix: "check that the queue has room"})
	}
}

// jobPods returns the Job's pods, newest first.
func (e *examination) jobPods() []*unstructured.Unstructured {
	pods, _ := e.owned(e.obj, "Pod")
	slices.SortStableFunc(pods, func(a, b *unstructured.Unstructured) int {
		return b.GetCreationTimestamp().Compare(a.GetCreationTimestamp().Time)
	})
	return pods
}

func (e *examination) runningJob() {
	pods, failures := e.jobPods(), 0
	for _, obj := range pods {
		switch p := e.pod(obj); {
		case p.alive():
			p.diagnose()
		case p.phase() == "Failed" && !p.deleted():
			if failures++; failures == 1 {
				p.ended()
			}
		}
	}
	// Failures are not in a row where other pods run beside them or have succeeded.
	inARow := e.root.At("spec", "parallelism").IntOr(1) <= 1 && e.root.At("status", "succeeded").Int() == 0 && !e.root.At("spec", "podFailurePolicy").Exists()
	retrying := len(pods) > 0 && e.pod(pods[0]).alive()
	for i := range e.report.Causes {
		if cause := &e.report.Causes[i]; cause.Class == Crashing && failures > 0 {
			cause.Retried = true
			if cause.Crashes = max(cause.Crashes, failures); !inARow || retrying {
				cause.Class = Undecidable
			}
		}
	}
	e.refusal(e.obj)
}

func (e *examination) failedJob() {
	cause := Cause{Class: Certain, Reason: "JobFailed", Message: "the Job failed: " + e.report.Message, Fix: "mend what its log shows"}
	if e.report.Reason == "DeadlineExceeded" {
		cause.Reason, cause.Field = "JobDeadlineExceeded", "spec.activeDeadlineSeconds"
		cause.Message = fmt.Sprintf("the Job exceeded its deadline of %ds (DeadlineExceeded)", e.root.At("spec", "activeDeadlineSeconds").Int())
		cause.Fix = "make it quicker, or allow more time"
	}
	for _, obj := range e.jobPods() {
		if p := e.pod(obj); p.phase() != "Succeeded" && len(e.report.Causes) == 0 && cause.Field == "" {
			if p.phase() == "Failed" {
				p.ended()
			} else {
				p.diagnose()
			}
		}
	}
	if len(e.report.Causes) > 0 {
		last := e.report.Causes[0]
		cause.Message, cause.Evidence = "the Job failed: "+last.Message, append(last.Evidence, e.report.Message)
		cause.Log, cause.AwaitsEvidence, cause.Affected, cause.Fix, cause.Field = last.Log, last.AwaitsEvidence, last.Affected, last.Fix, last.Field
	}
	e.report.Causes = []Cause{cause}
}

// cronJob explains the latest run, which never holds up a deploy.
func (e *examination) cronJob() {
	if e.report.Status != health.Degraded && !e.Deep {
		return
	}
	if jobs, _ := e.owned(e.obj, "Job"); len(jobs) > 0 {
		e.adopt(slices.MaxFunc(jobs, func(a, b *unstructured.Unstructured) int {
			return a.GetCreationTimestamp().Compare(b.GetCreationTimestamp().Time)
		}), Advisory)
	}
}
