package health

import (
	"encoding/json"
	"fmt"

	"landfall.dev/landfall/internal/field"
)

func autoscaler(s subject) Result {
	if s.behind(s.status) {
		return s.awaitingController()
	}
	conditions := autoscalerConditions(s)
	able, active := condition{conditions.Find("type", "AbleToScale")}, condition{conditions.Find("type", "ScalingActive")}
	current, desired := s.status.At("currentReplicas").Int(), s.status.At("desiredReplicas").Int()
	message := fmt.Sprintf("%s, %d wanted", counted(current, "replica"), desired)
	switch {
	case able.isFalse() && able.reason() != "BackoffBoth" && able.reason() != "BackoffUpscale" && able.reason() != "BackoffDownscale":
		return able.as(Degraded, "UnableToScale", "cannot scale its target")
	case active.isFalse() && active.reason() == "ScalingDisabled":
		return verdict(Healthy, "ScalingDisabled", "idle while its target is scaled to zero")
	case active.isFalse():
		return active.as(Degraded, "ScalingInactive", "cannot compute a replica count")
	case (condition{conditions.Find("type", "ScalingLimited")}).reason() == "TooManyReplicas":
		return verdict(Healthy, "AtMaximum", message+", held at its maximum")
	case active.isTrue() || able.isTrue():
		return verdict(Healthy, "Scaling", message)
	}
	return verdict(Progressing, "Pending", "waiting for its first metrics")
}

// autoscalerConditions also serves autoscaling/v1, which keeps them in an annotation.
func autoscalerConditions(s subject) field.Value {
	var conditions any
	encoded := s.annotation("autoscaling.alpha.kubernetes.io/conditions").Text()
	if encoded == "" || json.Unmarshal([]byte(encoded), &conditions) != nil {
		return s.status.At("conditions")
	}
	return field.From(conditions)
}

func disruptionBudget(s subject) Result {
	if s.unobserved() || len(s.status.Map()) == 0 {
		return s.awaitingController()
	}
	healthy, needed := s.status.At("currentHealthy").Int(), s.status.At("desiredHealthy").Int()
	message := fmt.Sprintf("%s, %d needed, %s allowed",
		counted(healthy, "healthy pod"), needed, counted(s.status.At("disruptionsAllowed").Int(), "disruption"))
	switch allowed := s.condition("DisruptionAllowed"); {
	case allowed.reason() == "SyncFailed":
		return allowed.as(Degraded, "", "its pods could not be counted")
	case healthy < needed:
		return verdict(Degraded, "InsufficientPods", message)
	}
	return verdict(Healthy, "BudgetMet", message)
}
