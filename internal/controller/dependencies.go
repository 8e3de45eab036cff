package controller

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "landfall.dev/landfall/api/v1alpha1"
	"landfall.dev/landfall/diagnose"
	"landfall.dev/landfall/health"
	"landfall.dev/landfall/internal/release"
	"landfall.dev/landfall/object"
)

// dependencies returns what the release must wait for before it applies a source revision, or nil.
func (r *releaseActor) dependencies(ctx context.Context, obj *api.Release, revision string) *verdict {
	stubs, err := r.stubs(ctx, r.client, obj.Namespace, obj.Spec.DependsOn)
	if err != nil {
		return new(r.blocked(outcomeInvalid, err))
	} else if cycle := r.cycle(ctx, []*api.Release{obj}, map[client.ObjectKey]bool{}); cycle != "" {
		return new(stalled("DependencyCycle", fmt.Errorf("dependsOn forms a cycle: %s", cycle)))
	}
	for _, stub := range stubs {
		key := object.KeyOf(stub)
		report := r.referenceReports[slices.IndexFunc(r.referenceReports, func(report diagnose.Report) bool { return report.Key() == key })]
		live, _ := r.references.value.Object(ctx, key) // the report says why there is none
		var other api.Release
		ready := report.Status == health.Healthy
		isRelease := live != nil && key.GroupKind() == resourceOf("Release").GroupKind()
		if isRelease && runtime.DefaultUnstructuredConverter.FromUnstructured(live.Object, &other) == nil {
			current := other.Status.ObservedGeneration == other.Generation && !behind(&other, obj, revision)
			ready = current && meta.IsStatusConditionTrue(other.Status.Conditions, api.Ready)
		}
		if !ready {
			return new(pending("DependencyNotReady", "waiting for "+cmp.Or(release.Cause([]diagnose.Report{report}), key.String())))
		}
	}
	return nil
}

// behind reports whether a dependency that follows the same source has yet to apply this revision of it.
func behind(dependency, dependent *api.Release, revision string) bool {
	theirs, _, _, _ := addressOf(dependency.Spec.Source)
	ours, _, _, _ := addressOf(dependent.Spec.Source)
	follows := !dependency.Spec.Suspend && !dependency.Spec.Hibernate && dependency.Spec.RollbackTo == 0
	return follows && revision != "" && theirs == ours && dependency.Status.Attempt.Source != revision
}

// cycle returns the way from the first Release of a trail back to itself, or "".
func (r *releaseActor) cycle(ctx context.Context, trail []*api.Release, seen map[client.ObjectKey]bool) string {
	last := trail[len(trail)-1]
	for _, ref := range last.Spec.DependsOn {
		key := client.ObjectKey{Namespace: cmp.Or(ref.Namespace, last.Namespace), Name: ref.Name}
		if cmp.Or(ref.Kind, "Release") != "Release" || ref.APIVersion != "" && ref.APIVersion != api.GroupVersion.String() || seen[key] {
			continue
		} else if key == client.ObjectKeyFromObject(trail[0]) {
			var names []string
			for _, member := range append(trail, trail[0]) {
				names = append(names, member.Name)
			}
			return strings.Join(names, " → ")
		}
		next := &api.Release{}
		// One of another shard is not in the cache.
		if seen[key] = true; r.cache.Get(ctx, key, next) == nil || r.direct.Get(ctx, key, next) == nil {
			if found := r.cycle(ctx, append(trail, next), seen); found != "" {
				return found
			}
		}
	}
	return ""
}
