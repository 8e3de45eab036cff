package ui

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"helm.sh/helm/v4/pkg/release/common"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	api "landfall.dev/landfall/api/v1alpha1"
	"landfall.dev/landfall/diagnose"
	"landfall.dev/landfall/internal/field"
	"landfall.dev/landfall/internal/kube"
	"landfall.dev/landfall/internal/release"
	"landfall.dev/landfall/internal/store"
	"landfall.dev/landfall/watch"
)

func (b *board) records() kube.Selection {
	return kube.Selection{Resource: store.Secrets, Namespace: b.scope, Labels: store.Recent}
}

// shelf holds the recent records of each release. One goroutine uses it.
type shelf struct {
	*board
	secrets map[id]map[string]*unstructured.Unstructured
}

func (s *shelf) put(secret *unstructured.Unstructured, deleted bool) id {
	which := id{secret.GetNamespace(), secret.GetLabels()["name"]}
	if s.secrets[which] == nil {
		s.secrets[which] = map[string]*unstructured.Unstructured{}
	}
	if s.secrets[which][secret.GetName()] = secret; deleted {
		delete(s.secrets[which], secret.GetName())
	}
	return which
}

func (s *shelf) replace(ctx context.Context, secrets []*unstructured.Unstructured) {
	before := s.secrets
	s.secrets = map[id]map[string]*unstructured.Unstructured{}
	for which := range before {
		s.secrets[which] = nil
	}
	for _, secret := range secrets {
		s.put(secret, false)
	}
	for which := range s.secrets {
		s.refresh(ctx, which)
	}
}

func (s *shelf) follow(ctx context.Context, version string) {
	for failures := 0; ; failures++ {
		err := s.Client.Watch(ctx, s.records(), version, func(change string, secret *unstructured.Unstructured) {
			if change == kube.Opened {
				s.setOutage(nil)
			} else if version, failures = secret.GetResourceVersion(), 0; change != kube.Bookmark {
				s.refresh(ctx, s.put(secret, change == kube.Deleted))
			}
		})
		if err != nil {
			secrets, listed, err := s.Client.List(ctx, s.records(), true)
			if s.setOutage(err); err == nil {
				version = listed
				s.replace(ctx, secrets)
			}
		}
		if !kube.Sleep(ctx, kube.Backoff(failures)) {
			return
		}
	}
}

// refresh follows a release anew if its revisions have changed. The renewal of a lock is no change.
func (s *shelf) refresh(ctx context.Context, which id) {
	entries, state := store.Entries(slices.Collect(maps.Values(s.secrets[which]))), ""
	for _, entry := range entries {
		state += fmt.Sprint(entry.Version, entry.Status, entry.Created())
	}
	if len(entries) == 0 {
		delete(s.secrets, which)
	}
	s.change(which, func(t *tile) {
		if t.following == state {
			return
		} else if t.following = state; t.stop != nil {
			t.stop()
		}
		if t.stop = nil; len(entries) > 0 && entries[len(entries)-1].Status != common.StatusUninstalled {
			var following context.Context
			following, t.stop = context.WithCancel(ctx)
			go s.followRelease(following, which, store.Group(s.Client, entries)[0])
		} else {
			*t = tile{id: which, wanted: t.wanted, following: state}
		}
	})
}

func (b *board) followRelease(ctx context.Context, which id, history *store.History) {
	last, manager := release.Describe([]*store.Entry{history.Last()})[0], "helm"
	failed, rolledBack := history.Find(last.Revision-1), last.Status == "deployed" && strings.HasPrefix(last.Description, "Rollback to")
	if rolledBack && failed != nil && failed.Status == common.StatusFailed {
		last.Description += fmt.Sprintf(", because revision %d failed: %s", failed.Version, release.Describe([]*store.Entry{failed})[0].Description)
	}
	if history.Last().Judged() {
		manager = "landfall"
	}
	change := func(edit func(*tile)) {
		b.change(which, func(t *tile) {
			if ctx.Err() == nil {
				t.last, t.manager = last, manager
				edit(t)
			}
		})
	}
	live, err := b.release(which).Follow(ctx, history)
	for err != nil {
		// A record's parts may be on their way.
		if change(func(t *tile) { t.problem, t.reports = err.Error(), nil }); !kube.Sleep(ctx, 5*time.Second) {
			return
		}
		live, err = b.release(which).Follow(ctx, history)
	}
	for shown := []diagnose.Report(nil); ; {
		reports, err := live.View.Sync(ctx)
		if err != nil {
			return
		}
		if reports = live.Present(reports); shown == nil || !reflect.DeepEqual(reports, shown) {
			asleep, now := live.Hibernated(ctx), b.Client.Now()
			change(func(t *tile) {
				t.moments = noted(t.moments, t.reports, reports, now)
				t.live, t.reports, t.problem, t.asleep = live, reports, "", asleep
			})
		}
		shown = reports
		kube.Sleep(ctx, pushPause)
		select {
		case <-live.View.Changed():
		case <-ctx.Done():
			return
		}
	}
}

// followWanted adds the controller's Releases, of which some have no record yet.
func (b *board) followWanted(ctx context.Context) {
	kind := api.GroupVersion.WithKind("Release").GroupKind()
	view, err := b.watcher.Watch(ctx, watch.Request{Queries: []watch.Query{{Kinds: []schema.GroupKind{kind}, Namespace: b.scope}}})
	for known := map[id]wanted{}; err == nil; {
		objs, _ := view.Matches()
		current := map[id]wanted{}
		for _, obj := range objs {
			status := field.Of(obj).At("status")
			holds := func(condition string) bool {
				return status.At("conditions").Find("type", condition).At("status").True()
			}
			current[id{obj.GetNamespace(), obj.GetName()}] = wanted{status.At("phase").Text(), status.At("cause").Text(), holds(api.Ready), holds(api.Stalled)}
		}
		for which, w := range current {
			if before, had := known[which]; !had || before != w {
				b.change(which, func(t *tile) { t.wanted = &w })
			}
			delete(known, which)
		}
		for which := range known {
			b.change(which, func(t *tile) { t.wanted = nil })
		}
		known = current
		kube.Sleep(ctx, pushPause)
		select {
		case <-view.Changed():
		case <-ctx.Done():
			return
		}
	}
}
