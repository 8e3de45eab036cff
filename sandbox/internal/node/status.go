package node

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubeletstatus "k8s.io/kubernetes/pkg/kubelet/status"
)

// status returns what the kubelet would report. The conditions come from its own code.
func (p *pod) status(now time.Time) *corev1.PodStatus {
	status := p.object.Status.DeepCopy()
	status.Phase, status.Reason, status.Message = p.phase(), p.reason, p.message
	status.StartTime, status.ObservedGeneration = &metav1.Time{Time: p.started}, p.object.Generation
	if len(p.containers) == 0 {
		return status
	}
	status.PodIP, status.PodIPs = p.address, []corev1.PodIP{{IP: p.address}}
	status.InitContainerStatuses, status.ContainerStatuses = nil, nil
	for _, c := range p.containers {
		if c.init {
			status.InitContainerStatuses = append(status.InitContainerStatuses, *c.status.DeepCopy())
		} else {
			status.ContainerStatuses = append(status.ContainerStatuses, *c.status.DeepCopy())
		}
	}
	all, old := slices.Concat(status.InitContainerStatuses, status.ContainerStatuses), &p.object.Status
	sandbox := corev1.ConditionFalse
	if p.mounted && (status.Phase == corev1.PodPending || status.Phase == corev1.PodRunning) {
		sandbox = corev1.ConditionTrue
	}
	for _, condition := range []corev1.PodCondition{
		{Type: corev1.PodScheduled, Status: corev1.ConditionTrue},
		{Type: corev1.PodReadyToStartContainers, Status: sandbox},
		kubeletstatus.GeneratePodInitializedCondition(p.object, old, all, status.Phase),
		kubeletstatus.GeneratePodReadyCondition(p.object, old, old.Conditions, all, status.Phase),
		kubeletstatus.GenerateContainersReadyCondition(p.object, old, all, status.Phase),
	} {
		setCondition(status, condition, now)
	}
	return status
}

func setCondition(status *corev1.PodStatus, condition corev1.PodCondition, now time.Time) {
	condition.LastTransitionTime = metav1.NewTime(now.Truncate(time.Second))
	at := slices.IndexFunc(status.Conditions, func(c corev1.PodCondition) bool { return c.Type == condition.Type })
	if at < 0 {
		status.Conditions = append(status.Conditions, condition)
		return
	}
	if status.Conditions[at].Status == condition.Status {
		condition.LastTransitionTime = status.Conditions[at].LastTransitionTime
	}
	status.Conditions[at] = condition
}

func (p *pod) phase() corev1.PodPhase {
	failed := func(c *container) bool {
		return !c.sidecar() && c.finished() && c.status.State.Terminated.ExitCode != 0
	}
	switch {
	case p.reason != "", p.ended() && slices.ContainsFunc(p.containers, failed):
		return corev1.PodFailed
	case p.ended():
		return corev1.PodSucceeded
	case p.object.DeletionTimestamp != nil:
		return corev1.PodFailed
	case slices.ContainsFunc(p.containers, func(c *container) bool { return !c.init && c.status.ContainerID == "" }):
		return corev1.PodPending
	}
	return corev1.PodRunning
}
