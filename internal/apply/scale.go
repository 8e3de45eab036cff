package apply

import (
	"context"
	"slices"
	"strconv"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"landfall.dev/landfall/diagnose"
	"landfall.dev/landfall/internal/field"
	"landfall.dev/landfall/object"
)

// hibernatedAnnotation holds the count of replicas to wake to.
const hibernatedAnnotation = "landfall.dev/hibernated"

// Hibernated reports whether a live object has been put to sleep.
func Hibernated(live *unstructured.Unstructured) bool {
	return field.Of(live).At("metadata", "annotations", hibernatedAnnotation).Exists()
}

// Hibernates reports whether hibernation changes an object of this kind.
func Hibernates(key object.Key) bool { return hasReplicas(key) || key.GroupKind() == object.CronJob }

func hasReplicas(key object.Key) bool {
	kind := key.GroupKind()
	return kind == object.Deployment || kind == object.StatefulSet || kind == object.ReplicaSet || kind == object.Replication
}

// scale settles who decides the count of replicas. It reports whether the object falls asleep or wakes.
func (a *Applier) scale(ctx context.Context, s *Step, scalers *autoscalers) (bool, error) {
	live, wanted := field.Of(s.Live), field.Of(s.Body).At("spec", "replicas")
	asleep := Hibernated(s.Live)
	count := live.At("metadata", "annotations", hibernatedAnnotation).IntOr(live.At("spec", "replicas").Int())
	if a.Hibernate && Hibernates(s.Key) {
		s.Body = hibernating(s, count)
		return !asleep, nil
	} else if !live.At("spec", "replicas").Exists() {
		return asleep, nil
	}
	// An autoscaler does not scale up from zero, and zero in a manifest is meant.
	if wanted.Exists() && wanted.Int() != count && wanted.Int() != 0 && count != 0 {
		if scaled, err := scalers.scale(ctx, s); err != nil || !scaled {
			return asleep, err
		}
		s.Body, wanted = With(s.Body, nil, "spec", "replicas"), field.Value{}
	}
	if !wanted.Exists() && (hasReplicas(s.Key) || s.Key.Kind == "Rollout") && (asleep || !s.Same) {
		if _, owned := ours(narrowTo(claimsOf(s.Live), "spec", "replicas")); owned || asleep || a.takesOver(s) {
			s.handOver = &count
		}
	}
	return asleep, nil
}

func hibernating(s *Step, count int64) *unstructured.Unstructured {
	body := With(s.Body, strconv.FormatInt(count, 10), "metadata", "annotations", hibernatedAnnotation)
	if !hasReplicas(s.Key) {
		return With(body, true, "spec", "suspend")
	}
	// Scaling to zero would otherwise delete every claim.
	policy := []string{"spec", "persistentVolumeClaimRetentionPolicy", "whenScaled"}
	if field.Of(s.Live).At(policy...).Text() == "Delete" || field.Of(body).At(policy...).Exists() {
		body = With(body, "Retain", policy...)
	}
	return With(body, int64(0), "spec", "replicas")
}

// autoscalers knows which workloads have one.
type autoscalers struct {
	applier  *Applier
	declared []*Object
	once     sync.Once
	targets  map[object.Key]bool
}

func targetOf(scaler *unstructured.Unstructured) object.Key {
	target := field.Of(scaler).At("spec", "scaleTargetRef")
	kind := target.At("kind").Text()
	if kind == "" {
		kind = "Deployment" // KEDA's default
	}
	return object.Key{Kind: kind, Namespace: scaler.GetNamespace(), Name: target.At("name").Text()}
}

func (h *autoscalers) scale(ctx context.Context, s *Step) (scaled bool, err error) {
	h.once.Do(func() {
		h.targets = map[object.Key]bool{}
		for _, o := range h.declared {
			if o.Key.GroupKind() == object.Autoscaler || o.Key.Kind == "ScaledObject" {
				h.targets[targetOf(o.Object)] = true
			}
		}
	})
	target := object.Key{Kind: s.Key.Kind, Namespace: s.Key.Namespace, Name: s.Key.Name}
	if h.targets[target] {
		return true, nil
	}
	err = h.applier.View.Consult(ctx, func(cluster diagnose.Cluster) {
		live, known := cluster.List(object.Autoscaler, s.Key.Namespace)
		// One of our own that is not declared is about to be pruned.
		scaled = slices.ContainsFunc(live, func(scaler *unstructured.Unstructured) bool {
			return targetOf(scaler) == target && OwnerOf(scaler) != h.applier.Owner
		})
		if !known {
			scaled = slices.ContainsFunc(
				narrowTo(claimsOf(s.Live), "spec", "replicas"),
				func(held claim) bool { return held.manager == "kube-controller-manager" },
			)
		}
	})
	return scaled, err
}
