package health

import "fmt"

// replicaCounts reads the counts that most workloads spell alike.
func replicaCounts(s subject) rollout {
	want := s.spec.At("replicas").IntOr(1)
	return rollout{
		want: want, wantUpdated: want,
		total:     s.status.At("replicas").Int(),
		updated:   s.status.At("updatedReplicas").Int(),
		ready:     s.status.At("readyReplicas").IntOr(s.status.At("availableReplicas").Int()),
		available: s.status.At("availableReplicas").Int(),
	}
}

func deployment(s subject) Result {
	counts := replicaCounts(s)
	if s.spec.At("paused").True() {
		return verdict(Suspended, "Paused", "rollout paused, "+counts.readyPods())
	}
	if s.unobserved() {
		return s.awaitingController()
	}
	result := orReplicaFailure(s, counts.result())
	if result.Status == Progressing && s.condition("Progressing").reason() == "ProgressDeadlineExceeded" {
		return verdict(Degraded, "ProgressDeadlineExceeded", result.Message+"; no progress within the deadline")
	}
	return result
}

func replicaSet(s subject) Result {
	if s.unobserved() {
		return s.awaitingController()
	}
	counts := replicaCounts(s)
	counts.updated = counts.total
	return orReplicaFailure(s, counts.result())
}

func statefulSet(s subject) Result {
	if s.unobserved() {
		return s.awaitingController()
	}
	counts := replicaCounts(s)
	// Unlike the others this count is written even when zero, if the cluster knows it.
	counts.available = s.status.At("availableReplicas").IntOr(counts.ready)
	if s.status.At("currentRevision").Text() == s.status.At("updateRevision").Text() {
		counts.updated = max(counts.updated, s.status.At("currentReplicas").Int())
	}
	strategy := s.spec.At("updateStrategy")
	if strategy.At("type").Text() == "OnDelete" {
		return counts.onDelete()
	}
	partition := max(strategy.At("rollingUpdate", "partition").Int(), 0)
	counts.wantUpdated = max(counts.want-partition, 0)
	result := counts.result()
	if held := counts.total - counts.updated; result.Status == Healthy && held > 0 {
		result.Message += fmt.Sprintf("; partition %d holds back %s", partition, counted(held, "pod"))
	}
	return result
}

func daemonSet(s subject) Result {
	desired := s.status.At("desiredNumberScheduled")
	if s.unobserved() || len(s.status.Map()) == 0 {
		return s.awaitingController()
	}
	if desired.Int() == 0 {
		return verdict(Healthy, "NoMatchingNodes", "no node matches, so it runs no pods")
	}
	counts := rollout{
		want: desired.Int(), wantUpdated: desired.Int(),
		total:     s.status.At("currentNumberScheduled").IntOr(desired.Int()),
		updated:   s.status.At("updatedNumberScheduled").Int(),
		ready:     s.status.At("numberReady").IntOr(s.status.At("numberAvailable").Int()),
		available: s.status.At("numberAvailable").Int(),
	}
	if s.spec.At("updateStrategy", "type").Text() == "OnDelete" {
		return counts.onDelete()
	}
	return counts.result()
}
