package health

import "fmt"

// rollout holds the pod counts of a workload.
type rollout struct {
	// want pods should exist, and wantUpdated of them be of the newest revision.
	want, wantUpdated                int64
	total, updated, ready, available int64
}

func (r rollout) done() bool {
	return r.total == r.want && r.updated >= r.wantUpdated && r.available >= r.want
}

// result is Healthy or Progressing, with the counts.
func (r rollout) result() Result {
	old := r.total - r.updated
	switch {
	case r.done() && r.want == 0:
		return verdict(Healthy, "ScaledToZero", "scaled to zero")
	case r.done():
		return verdict(Healthy, "Available", r.readyPods())
	case r.wantUpdated == r.want && r.want > 0 && old > 0:
		// Ready pods are not counted by revision, so take the old ones to be ready.
		ready := min(max(r.ready-old, 0), r.want)
		return verdict(Progressing, "RollingOut", fmt.Sprintf("%d of %s ready, %d old", ready, counted(r.want, "new pod"), old))
	case r.total > r.want:
		return verdict(Progressing, "ScalingDown", fmt.Sprintf("scaling down from %s to %d", counted(r.total, "pod"), r.want))
	case r.wantUpdated < r.want && r.updated < r.wantUpdated:
		return verdict(Progressing, "RollingOut", fmt.Sprintf("%d of %s updated, %d of %d ready", r.updated, counted(r.wantUpdated, "pod"), r.ready, r.want))
	case r.ready >= r.want && r.available < r.want:
		return verdict(Progressing, "MinReadySeconds", fmt.Sprintf("%s, %d for long enough to be available", r.readyPods(), r.available))
	}
	return verdict(Progressing, "PodsNotReady", r.readyPods())
}

func (r rollout) readyPods() string {
	return fmt.Sprintf("%d of %s ready", r.ready, counted(r.want, "pod"))
}

// onDelete judges a workload that replaces a pod only when someone deletes it.
func (r rollout) onDelete() Result {
	r.wantUpdated = 0
	result := r.result()
	switch outdated := r.total - r.updated; {
	case outdated == 1:
		result.Message += "; 1 pod awaits a restart"
	case outdated > 1:
		result.Message += fmt.Sprintf("; %d pods await a restart", outdated)
	}
	return result
}

// orReplicaFailure makes unfinished work Degraded when pods are being refused.
func orReplicaFailure(s subject, result Result) Result {
	if failure := s.condition("ReplicaFailure"); failure.isTrue() && result.Status != Healthy {
		return verdict(Degraded, "ReplicaFailure", detailed(result.Message, failure.message()))
	}
	return result
}
