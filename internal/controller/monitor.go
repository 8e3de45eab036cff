package controller

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/runtime/schema"

	api "landfall.dev/landfall/api/v1alpha1"
	"landfall.dev/landfall/diagnose"
	"landfall.dev/landfall/health"
	"landfall.dev/landfall/internal/release"
	"landfall.dev/landfall/internal/store"
	"landfall.dev/landfall/object"
	"landfall.dev/landfall/watch"
)

// monitorActor is the goroutine of one Monitor.
type monitorActor struct {
	*actor[*api.Monitor]
	objects held[*watch.View]
	helm    held[*release.Live]
	// revisions counts the changes to the Helm release's history.
	revisions atomic.Int64
}

func runMonitor(ctx context.Context, a *actor[*api.Monitor]) {
	m, saved := &monitorActor{actor: a}, a.latest().Status.DeepCopy()
	a.resume(saved, saved)
	a.loop(ctx, func() (*watch.View, *watch.View) {
		obj := a.latest()
		status := edit(saved, obj.Generation)
		reports, err := m.reports(ctx, obj)
		if err != nil {
			status.observe([]diagnose.Report{})
			status.set(api.Healthy, "Unknown", "Unknown", err.Error())
			status.conclude(a.blocked("InvalidSpec", err))
		} else {
			status.conclude(status.observe(reports))
		}
		if a.publish(ctx, saved, saved, false); m.helm.value == nil {
			return m.objects.value, nil
		}
		return m.objects.value, m.helm.value.View
	})
}

func (m *monitorActor) reports(ctx context.Context, obj *api.Monitor) ([]diagnose.Report, error) {
	granted, err := m.access(obj.Spec.ServiceAccountName, obj.Spec.HealthRules)
	if err != nil {
		return nil, err
	}
	key := digest(granted.key, obj.Generation)
	if err := m.objects.keep(ctx, key, func(ctx context.Context) (*watch.View, error) { return m.open(ctx, obj, granted) }); err != nil {
		return nil, err
	}
	reports, err := m.objects.value.Sync(ctx)
	if err != nil {
		return nil, err
	}
	absent := func(kind, name, message string) {
		missing := health.Result{Status: health.Missing, Reason: "NotFound", Message: message}
		reports = append(reports, diagnose.Unread(object.Key{Kind: kind, Name: name}, "", missing))
	}
	openHelm := func(ctx context.Context) (*release.Live, error) { return m.openHelm(ctx, obj, granted) }
	if obj.Spec.HelmRelease == "" {
		m.helm.drop()
	} else if err := m.helm.keep(ctx, digest(key, m.revisions.Load()), openHelm); err != nil {
		return nil, err
	} else if m.helm.value == nil {
		absent("HelmRelease", obj.Spec.HelmRelease, "there is no such release")
	} else {
		more, err := m.helm.value.View.Sync(ctx)
		return slices.Concat(reports, m.helm.value.Present(more)), err
	}
	if len(reports) == 0 {
		absent("Selector", obj.Name, strings.Join(append([]string{"nothing that the account may list matches"}, m.objects.value.Notes()...), "; "))
	}
	return reports, nil
}

func (m *monitorActor) open(ctx context.Context, obj *api.Monitor, granted access) (*watch.View, error) {
	stubs, err := m.stubs(ctx, m.client, obj.Namespace, obj.Spec.Objects)
	if err != nil {
		return nil, err
	} else if obj.Spec.Selector == nil {
		return granted.watch(ctx, stubs)
	}
	query, err := queryOf(ctx, m.client, obj.Namespace, *obj.Spec.Selector)
	if err != nil {
		return nil, err
	}
	return granted.watch(ctx, stubs, query)
}

func (m *monitorActor) openHelm(ctx context.Context, obj *api.Monitor, granted access) (*release.Live, error) {
	if err := release.ValidateName(obj.Spec.HelmRelease); err != nil {
		return nil, err
	} else if !granted.viewing.MayRead(schema.GroupResource{Resource: "secrets"}, obj.Namespace, "") {
		return nil, fmt.Errorf("the account may not list Secrets in namespace %s, and a Helm release is stored in them", obj.Namespace)
	}
	history, err := store.Load(ctx, granted.client, obj.Namespace, obj.Spec.HelmRelease)
	if err != nil {
		return nil, err
	}
	go func() {
		if history.AwaitRevision(ctx); ctx.Err() == nil {
			m.revisions.Add(1)
			m.wake()
		}
	}()
	followed := release.Release{
		Name:      obj.Spec.HelmRelease,
		Namespace: obj.Namespace,
		Client:    granted.client,
		Watcher:   granted.watcher,
		Viewing:   granted.viewing,
	}
	live, err := followed.Follow(ctx, history)
	if errors.Is(err, release.ErrNotFound) {
		return nil, nil
	}
	return live, err
}
