package diagnose

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"landfall.dev/landfall/health"
	"landfall.dev/landfall/internal/field"
	"landfall.dev/landfall/object"
)

// pod is a pod of the examined object, or that object itself.
type pod struct {
	e                  *examination
	obj                *unstructured.Unstructured
	meta, spec, status field.Value
}

// container is one container of a pod.
type container struct {
	pod
	name       string
	own, state field.Value
	list       string
	init       bool
}

func (e *examination) pod(obj *unstructured.Unstructured) pod {
	root := field.Of(obj)
	return pod{e: e, obj: obj, meta: root.At("metadata"), spec: root.At("spec"), status: root.At("status")}
}

func (p pod) phase() string      { return p.status.At("phase").Text() }
func (p pod) deleted() bool      { return p.meta.At("deletionTimestamp").Exists() }
func (p pod) alive() bool        { return !p.deleted() && p.phase() != "Failed" && p.phase() != "Succeeded" }
func (p pod) ready() bool        { return p.condition("Ready").At("status").True() }
func (p pod) created() time.Time { return p.meta.At("creationTimestamp").Time() }

func (p pod) condition(name string) field.Value { return p.status.At("conditions").Find("type", name) }

func (p pod) ordinal() int64 { return field.From(after(p.obj.GetName(), "-")).Int() }

func (p pod) warning(match func(event) bool) event { return newest(p.e.cluster.Warnings(p.obj), match) }

func (p pod) add(cause Cause) {
	if p.obj != p.e.obj {
		cause.Affected = []object.Key{object.KeyOf(p.obj)}
	}
	p.e.add(cause)
}

// template returns the examined object's pod spec and the path to it.
func (p pod) template() (field.Value, string) { return podSpec(p.e.obj) }

func podSpec(obj *unstructured.Unstructured) (field.Value, string) {
	template, path := field.PodTemplate(obj)
	return template.At("spec"), strings.Join(append(path, "spec"), ".")
}

func (p pod) field(name string) string {
	_, path := p.template()
	return path + "." + name
}

func (p pod) containers() []container {
	var all []container
	for _, lists := range [][2]string{{"initContainers", "initContainerStatuses"}, {"containers", "containerStatuses"}} {
		for _, state := range p.status.At(lists[1]).List() {
			c := container{pod: p, name: state.At("name").Text(), state: state, list: lists[0], init: lists[0] == "initContainers"}
			c.own = p.spec.At(c.list).Find("name", c.name)
			all = append(all, c)
		}
	}
	return all
}

func (c container) sidecar() bool { return c.init && c.own.At("restartPolicy").Text() == "Always" }

// service reports whether the container is meant to run for ever.
func (c container) service() bool {
	return c.sidecar() || !c.init && cmp.Or(c.spec.At("restartPolicy").Text(), "Always") == "Always"
}

func (c container) String() string {
	switch {
	case c.sidecar():
		return "sidecar " + c.name
	case c.init:
		return "init container " + c.name
	}
	return "container " + c.name
}

// field returns the path of a container's field, or "" if a webhook added the container.
func (c container) field(name string) string {
	spec, path := c.template()
	for i, declared := range spec.At(c.list).List() {
		if declared.At("name").Text() == c.name {
			return path + "." + c.list + "[" + strconv.Itoa(i) + "]." + name
		}
	}
	return ""
}

func (e *examination) barePod() {
	switch p := e.pod(e.obj); {
	case e.report.Reason == health.ReasonNotObserved || e.report.Reason == "ImageChanged":
	case p.alive():
		p.diagnose()
		p.noteTrials()
	case p.phase() == "Failed":
		p.ended()
		for i := range e.report.Causes {
			e.report.Causes[i].Class, e.report.Causes[i].Retried = Certain, false
		}
	}
}

// diagnose finds what keeps a living pod from being ready, or from staying so.
func (p pod) diagnose() {
	if p.spec.At("nodeName").Text() == "" && p.phase() != "Running" && len(p.containers()) == 0 {
		p.unscheduled()
		return
	}
	if !p.ready() && p.nodeLost() {
		return
	}
	before := len(p.e.report.Causes)
	for _, c := range p.containers() {
		c.diagnose()
	}
	if len(p.e.report.Causes) > before || p.ready() {
		return
	}
	if ready := p.condition("Ready"); ready.At("reason").Text() == "ReadinessGatesNotReady" {
		p.add(Cause{
			Class: Undecidable, Reason: "ReadinessGateClosed", Message: ready.At("message").Text(),
			Fix: "check the controller that sets this condition", Field: p.field("readinessGates"),
		})
	} else if !p.started() {
		p.notSetUp()
	}
}

// started reports whether the pod got as far as its first container.
func (p pod) started() bool {
	for _, c := range p.containers() {
		if c.state.At("containerID").Exists() {
			return true
		}
	}
	return p.condition("PodReadyToStartContainers").At("status").True()
}

func (c container) diagnose() {
	waiting := c.state.At("state", "waiting")
	message := waiting.At("message").Text()
	switch reason := waiting.At("reason").Text(); reason {
	case "ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull", "ImageInspectError",
		"RegistryUnavailable", "SignatureValidationFailed":
		c.pullFailed(reason, message)
	case "CreateContainerConfigError":
		c.misconfigured(message)
	case "CreateContainerError", "PreCreateHookError", "PreStartHookError":
		c.add(c.startError(message))
	default:
		if !c.crashed() && c.state.At("state", "running").Exists() {
			c.probes()
		}
	}
}

// ended explains a pod in phase Failed.
func (p pod) ended() {
	reason, message := p.status.At("reason").Text(), strings.TrimSpace(p.status.At("message").Text())
	switch {
	case reason == "Evicted" && mentions(message, "exceeds the total limit", "exceeds the limit", "exceeded its local ephemeral storage limit"):
		p.add(Cause{
			Class: Crashing, Reason: "StorageLimitExceeded", Message: "evicted: " + message,
			Crashes: p.e.countEnded("Evicted"), Retried: true, TriedAt: p.created(),
			Fix: "write less to disk, or raise the ephemeral-storage limit", Field: p.field("containers"),
		})
	case reason == "DeadlineExceeded":
		p.add(Cause{
			Class: Undecidable, Reason: reason, Message: fmt.Sprintf("the pod ran past its deadline of %ds", p.spec.At("activeDeadlineSeconds").Int()),
			Fix: "make it quicker, or allow more time", Field: p.field("activeDeadlineSeconds"),
		})
	case strings.HasPrefix(message, "Pod was rejected"):
		p.add(Cause{
			Class: MayHeal, Reason: "RejectedByNode", Subject: reason,
			Message: "node " + p.spec.At("nodeName").Text() + " rejected the pod: " + after(message, "Pod was rejected: "),
			Fix:     "let the scheduler choose the node, or make room on it", Field: p.field("nodeName"),
		})
	case reason != "" || p.condition("DisruptionTarget").At("status").True():
		disruption := p.condition("DisruptionTarget")
		p.add(Cause{
			Class: Advisory, Reason: cmp.Or(reason, disruption.At("reason").Text(), "Disrupted"),
			Message: "stopped by the cluster: " + cmp.Or(message, disruption.At("message").Text(), reason),
		})
	default:
		for _, c := range p.containers() {
			if !c.sidecar() {
				c.crashed()
			}
		}
	}
}

// countEnded counts the current pods that ended for a reason.
func (e *examination) countEnded(reason string) int {
	count := 0
	for _, obj := range e.revisions().current {
		if field.Of(obj).At("status", "reason").Text() == reason {
			count++
		}
	}
	return max(count, 1)
}
