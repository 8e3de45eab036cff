package diagnose

import (
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"landfall.dev/landfall/health"
	"landfall.dev/landfall/internal/field"
	"landfall.dev/landfall/internal/instant"
	"landfall.dev/landfall/object"
)

// refusal finds out why the API server turns down the pods that maker creates.
func (e *examination) refusal(maker *unstructured.Unstructured) {
	if maker == nil || e.report.Reason == health.ReasonNotObserved {
		return
	}
	root := field.Of(maker)
	failure := root.Condition("ReplicaFailure")
	refused := newest(e.cluster.Warnings(maker), withReason("FailedCreate"))
	message := failure.At("message").Text()
	if maker.GetKind() != "ReplicaSet" && maker.GetKind() != "ReplicationController" && e.stillRefused(refused) {
		message = refused.message() // these kinds have no condition for it
	}
	if message == "" {
		return
	}
	cause := Refusal(e.obj, message)
	cause.Retried = cause.Class == Certain
	cause.TriedAt = instant.Latest(failure.At("lastTransitionTime").Time(), refused.time())
	if !failure.Exists() && cause.Class == Certain && !refused.time().After(e.report.Edited) && e.root.At("metadata", "generation").Int() > 1 {
		// Times are in whole seconds, so this may be about the revision before.
		cause.Class = MayHeal
	}
	cause.FirstTried = root.At("metadata", "creationTimestamp").Time()
	if e.lifted(cause, message) {
		cause = awaitRetry(cause, "its controller")
	}
	e.add(cause)
}

// stillRefused reports whether an Event is about this revision, and no pod was made since.
func (e *examination) stillRefused(refused event) bool {
	if !refused.Exists() || refused.time().Before(e.report.Edited) {
		return false
	}
	pods, _ := e.owned(e.obj, "Pod")
	status := e.root.At("status")
	wanted := e.root.At("spec", "replicas").IntOr(status.At("desiredNumberScheduled").IntOr(e.root.At("spec", "parallelism").IntOr(1)))
	alive := int64(0)
	for _, obj := range pods {
		if obj.GetCreationTimestamp().After(refused.time()) {
			return false
		}
		if p := e.pod(obj); p.alive() {
			alive++
		}
	}
	return alive < wanted
}

// Refusal explains the error with which the API server turned down a pod of obj.
func Refusal(obj *unstructured.Unstructured, message string) Cause {
	_, spec := podSpec(obj)
	said := strings.TrimPrefix(after(after(message, " failed error: "), " is forbidden: "), "Error creating: ")
	cause := Cause{Class: MayHeal, Reason: "PodRefused", Message: "pods are refused: " + said}
	switch {
	case strings.Contains(said, "violates PodSecurity"):
		cause.Class, cause.Reason, cause.Message = Certain, "PodSecurityViolation", "the pod "+said
		cause.Fix, cause.Field = "change the pod as the message says, or the namespace's pod-security.kubernetes.io/enforce label", spec
	case strings.HasPrefix(said, "exceeded quota: "):
		cause.Reason, cause.Subject, cause.Message = "QuotaExceeded", between(said, "quota: ", ","), said
		cause.Fix, cause.Field = "raise the quota, free some of it, or ask for less", spec+".containers"
	case strings.HasPrefix(said, "failed quota: "):
		cause.Class, cause.Reason, cause.Message = Certain, "QuotaNeedsResources", said
		cause.Fix, cause.Field = "set the requests and limits that the quota counts", spec+".containers"
	case mentions(said, "usage per container", "usage per pod", "usage per persistentvolumeclaim", "limit to request ratio per"):
		cause.Class, cause.Reason, cause.Message = Certain, "LimitRangeViolation", "a LimitRange forbids the pod: "+said
		cause.Fix, cause.Field = "keep the resources within the LimitRange", spec+".containers"
	case strings.Contains(said, "error looking up service account"):
		return missing(object.NewKey(object.ServiceAccount, obj.GetNamespace(), between(said, `serviceaccount "`, `"`)), spec+".serviceAccountName")
	case strings.HasPrefix(said, "no PriorityClass with name"):
		return missing(object.NewKey(object.PriorityClass, "", between(said, "name ", " was")), spec+".priorityClassName")
	case strings.Contains(said, "RuntimeClass") && strings.HasSuffix(said, "not found"):
		return missing(object.NewKey(object.RuntimeClass, "", between(said, `"`, `"`)), spec+".runtimeClassName")
	case strings.Contains(said, "failed calling webhook"):
		cause.Reason, cause.Subject = "WebhookUnavailable", between(said, `webhook "`, `"`)
		cause.Fix = "bring that webhook's Service back, or exempt this namespace from it"
	case mentions(said, "denied the request", "denied request"):
		cause.Class, cause.Reason, cause.Fix, cause.Field = Certain, "AdmissionDenied", "change the pod as the policy asks", spec
	case strings.Contains(said, " is invalid: "):
		cause.Class, cause.Reason, cause.Message = Certain, "PodInvalid", "pods are refused as invalid: "+after(said, " is invalid: ")
		cause.Fix, cause.Field = "correct the field that the message names", spec
	case strings.Contains(said, "because it is being terminated"):
		cause.Class, cause.Reason, cause.Fix = Certain, "NamespaceTerminating", "wait until the namespace is gone, and create it again"
	}
	return cause
}

// lifted reports whether what a refusal complains of has been put right since.
func (e *examination) lifted(cause Cause, message string) bool {
	if cause.wants != (object.Key{}) {
		obj, _ := e.cluster.Get(cause.wants)
		return obj != nil
	}
	if cause.Reason != "QuotaExceeded" {
		return false
	}
	quota, known := e.cluster.Get(object.NewKey(object.ResourceQuota, e.key.Namespace, cause.Subject))
	if quota == nil {
		return known
	}
	status := field.Of(quota).At("status")
	for pair := range strings.SplitSeq(between(message, "requested: ", ", used"), ",") {
		name, amount, _ := strings.Cut(pair, "=")
		needed, _ := resource.ParseQuantity(amount)
		used, _ := resource.ParseQuantity(status.At("used", name).Text())
		needed.Add(used)
		if hard, err := resource.ParseQuantity(status.At("hard", name).Text()); err == nil && needed.Cmp(hard) > 0 {
			return false
		}
	}
	return true
}

// awaitRetry turns a cause that has been put right into a wait for the next attempt.
func awaitRetry(cause Cause, who string) Cause {
	return Cause{
		Class: Undecidable, Reason: "AwaitsRetry", Subject: cause.Subject,
		Message: "waiting for " + who + " to try again; no longer true: " + cause.Message,
	}
}
