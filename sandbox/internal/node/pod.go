package node

import (
	"fmt"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/resource"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
)

// pod acts out one pod.
type pod struct {
	mutex      sync.Mutex
	kubelet    *Kubelet
	object     *corev1.Pod
	address    string
	started    time.Time
	containers []*container
	// backoff is the first delay between attempts, which a real kubelet fixes at 10 s.
	backoff time.Duration

	mounted    bool
	mountAt    time.Time
	mountDelay time.Duration
	// reason and message are set once the kubelet has ended the pod.
	reason, message string
	reported        *corev1.PodStatus
}

func newPod(kubelet *Kubelet, object *corev1.Pod, address string, now time.Time) *pod {
	p := &pod{kubelet: kubelet, object: object, address: address, started: now}
	p.backoff = durationOf(object, "backoff", kubelet.backoff)
	p.mountAt = now.Add(durationOf(object, "pending", 0))
	if p.admit(); p.reason != "" {
		return p
	}
	waiting := "ContainerCreating"
	if len(object.Spec.InitContainers) > 0 {
		waiting = "PodInitializing"
	}
	for i, spec := range slices.Concat(object.Spec.InitContainers, object.Spec.Containers) {
		c := &container{pod: p, init: i < len(object.Spec.InitContainers)}
		c.status = corev1.ContainerStatus{Name: spec.Name, Image: spec.Image, Started: new(false)}
		c.wait(waiting, "", time.Time{})
		p.containers = append(p.containers, c)
	}
	return p
}

// admit rejects a pod that was put on the node without the scheduler's consent.
func (p *pod) admit() {
	node := p.kubelet.nodes[p.object.Spec.NodeName]
	requests := resource.PodRequests(p.object, resource.PodResourcesOptions{})
	wanted, capacity := requests.Cpu().MilliValue(), node.Status.Allocatable.Cpu().MilliValue()
	fits, _ := nodeaffinity.GetRequiredNodeAffinity(p.object).Match(node)
	scheduled := slices.ContainsFunc(p.object.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == corev1.PodScheduled })
	switch {
	case scheduled:
		return
	case wanted > capacity:
		p.reason, p.message = "OutOfcpu", fmt.Sprintf("Node didn't have enough resource: cpu, requested: %d, used: 0, capacity: %d", wanted, capacity)
	case !fits:
		p.reason, p.message = "NodeAffinity", "Predicate NodeAffinity failed: node(s) didn't match Pod's node affinity/selector"
	default:
		return
	}
	p.event("", corev1.EventTypeWarning, p.reason, p.message)
	p.message = "Pod was rejected: " + p.message
}

// step advances the pod to now, and returns when it is due again, or the zero time.
func (p *pod) step(now time.Time) time.Time {
	for i, spec := range slices.Concat(p.object.Spec.InitContainers, p.object.Spec.Containers)[:len(p.containers)] {
		p.containers[i].spec = spec
	}
	wake := p.enforceLimits(now)
	if p.reason != "" || p.object.DeletionTimestamp != nil || p.ended() {
		p.stop(now)
		return time.Time{}
	}
	if !p.mounted && !now.Before(p.mountAt) {
		p.mounted = p.mount()
		p.mountDelay = max(2*p.mountDelay, p.backoff/20)
		p.mountAt = now.Add(p.mountDelay)
	}
	if !p.mounted {
		return earliest(wake, p.mountAt)
	}
	for _, c := range p.containers {
		c.step(now)
		if wake = earliest(wake, c.wake); c.holdsUp() {
			break
		}
	}
	if p.ended() {
		p.stop(now)
		return time.Time{}
	}
	return wake
}

// holdsUp reports whether the containers after c must wait for it.
func (c *container) holdsUp() bool {
	if c.sidecar() {
		return !*c.status.Started && c.status.RestartCount == 0 && c.pod.containers[len(c.pod.containers)-1].status.ContainerID == ""
	}
	return c.init && !c.status.Ready
}

// enforceLimits ends the pod at its deadline or its scripted eviction, and returns when that is.
func (p *pod) enforceLimits(now time.Time) (next time.Time) {
	limit := func(after time.Duration, kind, reason, message string) {
		if at := p.started.Add(after); now.Before(at) {
			next = earliest(next, at)
		} else if p.reason == "" && !p.ended() {
			p.reason, p.message = reason, message
			p.event("", kind, reason, message)
		}
	}
	if seconds := p.object.Spec.ActiveDeadlineSeconds; seconds != nil {
		limit(time.Duration(*seconds)*time.Second, corev1.EventTypeNormal, "DeadlineExceeded", "Pod was active on the node longer than the specified deadline")
	}
	if after := durationOf(p.object, "evict", -1); after >= 0 {
		limit(after, corev1.EventTypeWarning, "Evicted", "The node was low on resource: memory. ")
	}
	return next
}

// ended reports whether no container but a sidecar will run again.
func (p *pod) ended() bool {
	for _, c := range p.containers {
		switch {
		case c.sidecar():
		case !c.finished():
			return false
		case c.holdsUp():
			return true
		}
	}
	return true
}

func (p *pod) stop(now time.Time) {
	for _, c := range p.containers {
		if c.status.State.Running != nil {
			c.exit(now, terminatedBySignal, "Error", "")
		}
	}
}

func (p *pod) nextDelay(delay time.Duration) time.Duration {
	return min(max(2*delay, p.backoff), 30*p.backoff)
}

func (p *pod) fullName() string {
	return fmt.Sprintf("%s_%s(%s)", p.object.Name, p.object.Namespace, p.object.UID)
}

func (p *pod) event(fieldPath, kind, reason, message string) {
	p.kubelet.events.Event(&corev1.ObjectReference{
		APIVersion: "v1", Kind: "Pod", Namespace: p.object.Namespace, Name: p.object.Name, UID: p.object.UID, FieldPath: fieldPath,
	}, kind, reason, message)
}
