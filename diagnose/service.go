package diagnose

import (
	"landfall.dev/landfall/health"
)

func (e *examination) service() {
	selector := e.root.At("spec", "selector")
	if e.report.Status == health.Progressing {
		byProvider := withReason("SyncLoadBalancerFailed", "CreatingLoadBalancerFailed", "AllocationFailed", "FailedDeployModel", "FailedBuildModel")
		if failure := newest(e.cluster.Warnings(e.obj), byProvider); failure.Exists() {
			e.add(Cause{Class: Undecidable, Reason: "LoadBalancerFailed", Message: failure.message(), Fix: "correct what the provider names"})
		}
	}
	if len(selector.Map()) == 0 || e.root.At("spec", "type").Text() == "ExternalName" || e.cluster.Declared().selects(e.key.Namespace, selector) {
		return
	}
	if found, known := e.cluster.Selects(e.obj); known && !found {
		e.add(
			Cause{
				Class:   Advisory,
				Reason:  "NoMatchingPods",
				Message: "its selector matches no pod",
				Fix:     "compare it with the pods' labels",
				Field:   "spec.selector",
			},
		)
	}
}
