package health

import (
	"cmp"
	"fmt"
	"slices"

	"landfall.dev/landfall/internal/field"
)

func pod(s subject) Result {
	switch s.status.At("phase").Text() {
	case "Succeeded":
		return verdict(Healthy, "Completed", "completed")
	case "Failed":
		return failedPod(s)
	case "Unknown":
		return quoted(Unknown, s.status, "NodeUnreachable", "its node does not report")
	}
	// Workloads replace their pods, so only a bare one is waited for after an edit.
	if !s.controlled() {
		if s.behind(s.status) {
			return s.awaitingController()
		}
		if name, image := changedImage(s); name != "" {
			return verdict(Progressing, "ImageChanged", fmt.Sprintf("container %s does not run %s yet", name, image))
		}
	}
	for _, container := range containerStatuses(s) {
		if result, ok := containerTrouble(container, s.spec.At("restartPolicy").Text() == "Never"); ok {
			return result
		}
	}
	if s.status.At("phase").Text() == "Running" {
		return runningPod(s)
	}
	return pendingPod(s)
}

func containerStatuses(s subject) []field.Value {
	return append(s.status.At("initContainerStatuses").List(), s.status.At("containerStatuses").List()...)
}

func failedPod(s subject) Result {
	if s.controlled() && disrupted(s) {
		result := verdict(Terminating, asReason(s.status.At("reason").Text(), "Disrupted"),
			detailed("stopped by the cluster, for its owner to replace", s.status.At("message").Text()))
		result.Advisory = true
		return result
	}
	for _, container := range containerStatuses(s) {
		if exit := container.At("state", "terminated"); exit.At("exitCode").Int() != 0 {
			return quoted(Failed, s.status, asReason(exit.At("reason").Text(), "PodFailed"), exited(container, exit))
		}
	}
	return quoted(Failed, s.status, "PodFailed", "failed")
}

// disrupted reports whether the cluster ended the pod, and not its own fault.
func disrupted(s subject) bool {
	switch s.status.At("reason").Text() {
	case "Evicted", "Preempting", "Terminated", "Shutdown", "NodeShutdown", "NodeLost":
		return true
	}
	return s.status.At("conditions").Find("type", "DisruptionTarget").At("status").True()
}

func exited(container, exit field.Value) string {
	return fmt.Sprintf("container %s exited with code %d", container.At("name").Text(), exit.At("exitCode").Int())
}

func containerTrouble(container field.Value, neverRestarts bool) (Result, bool) {
	if exit := container.At("state", "terminated"); exit.At("exitCode").Int() != 0 {
		result := verdict(Degraded, asReason(exit.At("reason").Text(), "Error"), exited(container, exit))
		if !neverRestarts {
			result.Message += ", " + counted(container.At("restartCount").Int(), "restart")
		}
		return result, true
	}
	waiting := container.At("state", "waiting")
	reason, status := waiting.At("reason").Text(), Degraded
	switch reason {
	case "", "ContainerCreating", "PodInitializing", "RestartingAllContainers":
		return Result{}, false
	case "InvalidImageName":
		status = Failed
	}
	message := detailed("container "+container.At("name").Text(), cmp.Or(waiting.At("message").Text(), reason))
	return verdict(status, asReason(reason, "ContainerWaiting"), message), true
}

func pendingPod(s subject) Result {
	if scheduled := s.condition("PodScheduled"); scheduled.isFalse() {
		if scheduled.reason() == "Unschedulable" {
			return scheduled.as(Degraded, "", "no node fits")
		}
		return scheduled.as(Progressing, "Pending", "waiting to be scheduled")
	}
	if s.condition("Initialized").isFalse() {
		return verdict(Progressing, "Initializing", "waiting for its init containers")
	}
	if len(s.status.At("containerStatuses").List()) > 0 {
		return verdict(Progressing, "ContainerCreating", "starting its containers")
	}
	return verdict(Progressing, "Pending", "waiting to start")
}

func runningPod(s subject) Result {
	containers := s.status.At("containerStatuses").List()
	ready := 0
	for _, container := range containers {
		if container.At("ready").True() {
			ready++
		}
	}
	message := fmt.Sprintf("%d of %s ready", ready, counted(int64(len(containers)), "container"))
	// The kubelet renews a pod's conditions only when they change, so their generation says nothing.
	condition := readyCondition(s.status)
	switch {
	case runsToCompletion(s):
		return verdict(Progressing, "Running", "running, and not finished yet")
	case condition.isTrue():
		return verdict(Healthy, "Ready", message)
	case ready == len(containers):
		return verdict(Progressing, asReason(condition.reason(), "NotReady"), detailed(message+", but the pod is not", condition.message()))
	}
	return verdict(Progressing, "ContainersNotReady", message)
}

// runsToCompletion reports whether a bare pod is a task, whose outcome is its
// exit. A readiness probe marks a server, whatever its restart policy.
func runsToCompletion(s subject) bool {
	policy := s.spec.At("restartPolicy").Text()
	probed := func(container field.Value) bool { return container.At("readinessProbe").Exists() }
	return (policy == "Never" || policy == "OnFailure") && !s.controlled() &&
		!slices.ContainsFunc(s.spec.At("containers").List(), probed)
}
