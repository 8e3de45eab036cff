package diagnose

import (
	"cmp"
	"strings"
	"time"

	"landfall.dev/landfall/internal/field"
	"landfall.dev/landfall/object"
)

func (p pod) unscheduled() {
	scheduled := p.condition("PodScheduled")
	switch scheduled.At("reason").Text() {
	case "SchedulingGated":
		p.add(Cause{
			Class: Undecidable, Reason: "SchedulingGated", Fix: "check the controller that removes the gate", Field: p.field("schedulingGates"),
			Message: "scheduling is held by gate " + p.spec.At("schedulingGates").First().At("name").Text(),
		})
	case "Unschedulable", "SchedulerError":
		if message := scheduled.At("message").Text(); !mentions(message, "persistentvolume", "persistent volume", "volumebinding") || !p.blameClaims() {
			p.add(p.unschedulable(message))
		}
	default:
		p.awaitsScheduler()
	}
}

// awaitsScheduler explains a pod about which no scheduler has said anything.
func (p pod) awaitsScheduler() {
	if overdue := p.created().Add(2 * time.Second); p.e.now.Before(overdue) {
		p.e.recheckAt(overdue)
	} else if name := p.spec.At("schedulerName").Text(); !p.blameClaims() && name != "" && name != "default-scheduler" {
		p.add(Cause{
			Class: Undecidable, Reason: "NoScheduler", Subject: name, Message: "scheduler " + name + " has not looked at the pod",
			Fix: "start that scheduler, or correct the name", Field: p.field("schedulerName"),
		})
	}
}

func (p pod) unschedulable(message string) Cause {
	said, _, _ := strings.Cut(message, " preemption: ")
	said, _, _ = strings.Cut(said, " no new claims to deallocate")
	cause := noNodeFits(strings.TrimSuffix(strings.TrimSuffix(said, " not found"), "."), p.field(""))
	if mentions(message, "unbound immediate persistentvolumeclaims") {
		cause.Class = Undecidable // a provisioner may well take longer than patience
	}
	decision := newest(p.e.cluster.Events(p.obj), withReason("TriggeredScaleUp", "Nominated", "NotTriggerScaleUp", "FailedScaleUp"))
	cause.Evidence = quote(decision.message())
	cause.HelpComing = withReason("TriggeredScaleUp", "Nominated")(decision) || p.status.At("nominatedNodeName").Text() != ""
	return cause
}

// noNodeFits explains the scheduler's verdict. Spec is the path to the pod spec, with a final dot.
func noNodeFits(said, spec string) Cause {
	cause := Cause{Class: MayHeal, Reason: "Unschedulable", Message: "no node fits the pod: " + said, Fix: "add a node that fits"}
	switch {
	case mentions(said, "insufficient "):
		cause.Fix, cause.Field = "ask for less, or add nodes", spec+"containers"
	case mentions(said, "anti-affinity", "pod affinity"):
		cause.Fix, cause.Field = "loosen the affinity, or add nodes", spec+"affinity"
	case mentions(said, "topology spread"):
		cause.Fix, cause.Field = "loosen the constraint, or add nodes", spec+"topologySpreadConstraints"
	case mentions(said, "affinity/selector"):
		cause.Fix, cause.Field = "label a node, or correct the selector", spec+"nodeSelector"
	case mentions(said, "free ports"):
		cause.Fix, cause.Field = "drop the hostPort, or use the Recreate strategy", spec+"containers"
	case mentions(said, "taint"):
		cause.Fix, cause.Field = "tolerate the taint, or remove it", spec+"tolerations"
	}
	return cause
}

// nodeLost adds a cause if the pod's node has stopped reporting.
func (p pod) nodeLost() bool {
	// Only then is it worth reading the node: the kubelet never says this of a pod itself.
	ready := p.condition("Ready")
	overruled := ready.At("status").False() && p.condition("ContainersReady").At("status").True() && ready.At("reason").Text() != "ReadinessGatesNotReady"
	silent := len(p.containers()) == 0 || p.deleted()
	if overdue := p.created().Add(5 * time.Second); silent && p.e.now.Before(overdue) {
		p.e.recheckAt(overdue)
		return false
	}
	name := p.spec.At("nodeName").Text()
	if name == "" || !overruled && !silent && p.phase() != "Unknown" {
		return false
	}
	node, known := p.e.cluster.Get(object.NewKey(object.Node, "", name))
	state := field.Of(node).Condition("Ready")
	if state.At("status").True() || !known && !overruled {
		return false
	}
	said := cmp.Or(state.At("message").Text(), "it does not report")
	if node == nil && known {
		said = "it does not exist"
	}
	// Kubernetes moves the pods by itself, after five minutes.
	p.add(Cause{Class: MayHeal, Reason: "NodeNotReady", Subject: name, Message: "node " + name + " is not ready: " + said, HelpComing: node != nil || !known,
		Fix: "repair the node, or delete it so that its pods move"})
	return true
}
