package controller

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	api "landfall.dev/landfall/api/v1alpha1"
	"landfall.dev/landfall/diagnose"
	"landfall.dev/landfall/health"
	"landfall.dev/landfall/internal/field"
	"landfall.dev/landfall/internal/kube"
	"landfall.dev/landfall/object"
	"landfall.dev/landfall/watch"
)

// watchMembers wakes a ReleaseSet whenever one of its Releases changes.
func (c *controller) watchMembers(ctx context.Context, m manager.Manager) error {
	return onChange(ctx, m, &api.Release{}, func(changed client.Object) {
		if namespace, name, found := strings.Cut(changed.GetAnnotations()[setAnnotation], "/"); found {
			c.sets.wake(client.ObjectKey{Namespace: namespace, Name: name})
		}
	})
}

// setActor is the goroutine of one ReleaseSet.
type setActor struct {
	*actor[*api.ReleaseSet]
	matches held[*watch.View]
	// applied holds the server's last answer for each Release, which the cache may not have caught up with.
	applied map[client.ObjectKey]metav1.ObjectMeta
}

func runSet(ctx context.Context, a *actor[*api.ReleaseSet]) {
	s, saved := &setActor{actor: a, applied: map[client.ObjectKey]metav1.ObjectMeta{}}, a.latest().Status.DeepCopy()
	a.resume(saved, saved)
	a.loop(ctx, func() (*watch.View, *watch.View) {
		obj := a.latest()
		if obj.DeletionTimestamp == nil && !a.setFinalizer(ctx, true) {
			return nil, nil
		}
		reports, err := s.converge(ctx, obj)
		emptied, beyondReach := err == nil && len(reports) == 0, err != nil && a.terminating(ctx, obj.Namespace)
		if obj.DeletionTimestamp != nil && (emptied || beyondReach) {
			a.setFinalizer(ctx, false)
			return nil, nil
		}
		status := edit(saved, obj.Generation)
		v := status.observe(reports)
		if err != nil {
			v = a.blocked("Invalid", err)
			a.alarm.after(6 * errorPause)
		}
		status.conclude(v)
		a.publish(ctx, saved, saved, false)
		return s.matches.value, nil
	})
}

// converge writes the Releases, and reports on them. If any input is in doubt, none is removed.
func (s *setActor) converge(ctx context.Context, set *api.ReleaseSet) (reports []diagnose.Report, err error) {
	granted, _ := s.access(set.Spec.ServiceAccountName, nil) // only rules can be wrong
	var list api.ReleaseList
	if err := s.cache.List(ctx, &list, client.MatchingLabels{setLabel: string(set.UID)}, client.UnsafeDisableDeepCopy); err != nil {
		return nil, err
	}
	existing := map[client.ObjectKey]*api.Release{}
	for i := range list.Items {
		existing[client.ObjectKeyFromObject(&list.Items[i])] = &list.Items[i]
	}
	wanted, doubt := s.wanted(ctx, set, granted)
	keys := slices.Collect(maps.Keys(wanted))
	for key := range existing {
		if wanted[key] == nil {
			keys = append(keys, key)
		}
	}
	slices.SortFunc(keys, func(a, b client.ObjectKey) int { return cmp.Compare(a.String(), b.String()) })
	faults, answers := make([]error, len(keys)), make([]metav1.ObjectMeta, len(keys))
	kube.Each(keys, func(i int, key client.ObjectKey) {
		if live := existing[key]; wanted[key] != nil {
			answers[i], faults[i] = s.write(ctx, granted.client, wanted[key], live)
		} else if doubt == nil && live.DeletionTimestamp == nil {
			faults[i] = granted.client.Delete(ctx, resourceOf("Release"), key.Namespace, key.Name, kube.SameAs(live))
		}
	})
	clear(s.applied)
	for i, key := range keys {
		s.applied[key], reports = answers[i], append(reports, memberReport(key, existing[key], answers[i].Generation))
	}
	return reports, cmp.Or(doubt, cmp.Or(faults...))
}

func (s *setActor) wanted(ctx context.Context, set *api.ReleaseSet, granted access) (wanted map[client.ObjectKey]*unstructured.Unstructured, doubt error) {
	if wanted = map[client.ObjectKey]*unstructured.Unstructured{}; set.DeletionTimestamp != nil {
		return wanted, nil
	}
	inputs, doubt := s.selected(ctx, set, granted)
	for _, raw := range set.Spec.Inputs {
		var input any
		doubt = cmp.Or(doubt, json.Unmarshal(raw.Raw, &input))
		inputs = append(inputs, field.From(input))
	}
	for _, input := range inputs {
		obj, err := member(set, input)
		key := client.ObjectKeyFromObject(obj)
		if err == nil && (len(validation.IsDNS1123Subdomain(key.Name)) > 0 || len(validation.IsDNS1123Label(key.Namespace)) > 0) {
			err = fmt.Errorf("%q is not a valid namespace and name for a Release", key)
		} else if err == nil && wanted[key] != nil {
			err = fmt.Errorf("two inputs give the Release %s", key)
		}
		if doubt = cmp.Or(doubt, err); err == nil {
			wanted[key] = obj
		}
	}
	return wanted, doubt
}

func (s *setActor) selected(ctx context.Context, set *api.ReleaseSet, granted access) (inputs []field.Value, err error) {
	if set.Spec.Selector == nil {
		s.matches.drop()
		return nil, nil
	}
	selector := *set.Spec.Selector
	selector.Kind = cmp.Or(selector.Kind, "Namespace")
	err = s.matches.keep(ctx, digest(granted.key, selector), func(ctx context.Context) (*watch.View, error) {
		query, err := queryOf(ctx, s.client, set.Namespace, selector)
		if err != nil {
			return nil, err
		}
		return granted.watch(ctx, nil, query)
	})
	if err == nil {
		_, err = s.matches.value.Sync(ctx)
	}
	if err != nil {
		return nil, err
	}
	matches, known := s.matches.value.Matches()
	for _, obj := range matches {
		if obj.GetDeletionTimestamp() == nil {
			inputs = append(inputs, inputFrom(obj))
		}
	}
	if !known {
		err = errors.New(strings.Join(append([]string{"the inputs cannot be read, so no Release is removed"}, s.matches.value.Notes()...), "; "))
	}
	return inputs, err
}

// write applies a Release if its template has changed, or someone has edited it.
func (s *setActor) write(ctx context.Context, account *kube.Client, obj *unstructured.Unstructured, live *api.Release) (metav1.ObjectMeta, error) {
	key, text := client.ObjectKeyFromObject(obj), obj.GetAnnotations()[templateAnnotation]
	last := s.applied[key]
	if live != nil && last.UID == "" {
		last = metav1.ObjectMeta{UID: live.UID, Generation: live.Generation, Annotations: live.Annotations}
	}
	if live != nil && (live.DeletionTimestamp != nil || last.Annotations[templateAnnotation] == text && live.Generation <= last.Generation) {
		return last, nil
	} else if live == nil {
		other, err := account.Get(ctx, resourceOf("Release"), key.Namespace, key.Name)
		if err == nil && other != nil && other.GetLabels()[setLabel] != obj.GetLabels()[setLabel] {
			err = fmt.Errorf("the Release %s exists and is not of this set", key)
		}
		if err != nil || other != nil {
			return last, err
		}
	}
	answer, err := account.Send(ctx, kube.Request{
		Method: http.MethodPatch, Path: resourceOf("Release").Path(key.Namespace, key.Name), ContentType: "application/apply-patch+yaml",
		Query: url.Values{"fieldManager": {"landfall-set"}, "force": {"true"}}, Accept: kube.MetadataOnly,
	}, obj.Object)
	if err != nil {
		return last, fmt.Errorf("write Release %s: %w", key, err)
	}
	return metav1.ObjectMeta{UID: answer.GetUID(), Generation: answer.GetGeneration(), Annotations: answer.GetAnnotations()}, nil
}

func memberReport(key client.ObjectKey, live *api.Release, generation int64) diagnose.Report {
	result := health.Result{Status: health.Progressing, Reason: phasePending, Message: "waiting for its first status"}
	switch {
	case live != nil && live.DeletionTimestamp != nil:
		result = health.Result{Status: health.Terminating, Reason: "Deleting", Message: "being deleted"}
	case live == nil || live.Status.ObservedGeneration < max(live.Generation, generation):
	case meta.IsStatusConditionTrue(live.Status.Conditions, api.Ready):
		result = health.Result{Status: health.Healthy, Reason: live.Status.Phase}
	case meta.IsStatusConditionTrue(live.Status.Conditions, api.Stalled):
		result = health.Result{Status: health.Failed, Reason: live.Status.Phase, Message: live.Status.Cause}
	case meta.IsStatusConditionTrue(live.Status.Conditions, api.Reconciling):
		result.Reason, result.Message = live.Status.Phase, live.Status.Cause
	default:
		result = health.Result{Status: health.Degraded, Reason: live.Status.Phase, Message: live.Status.Cause}
	}
	return diagnose.Unread(object.NewKey(resourceOf("Release").GroupKind(), key.Namespace, key.Name), api.GroupVersion.Version, result)
}
