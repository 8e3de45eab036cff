package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"landfall.dev/landfall/internal/kube"
)

// Load lists a release's revisions, and reads those that can bear on the cluster.
func Load(ctx context.Context, client *kube.Client, namespace, name string) (*History, error) {
	var all, recent []*unstructured.Unstructured
	var group errgroup.Group
	group.Go(func() (err error) {
		all, _, err = client.List(ctx, kube.Selection{Resource: Secrets, Namespace: namespace, Labels: "owner in (helm,landfall),name=" + name, MetadataOnly: true}, false)
		return err
	})
	group.Go(func() (err error) {
		recent, _, err = client.List(ctx, kube.Selection{Resource: Secrets, Namespace: namespace, Labels: "owner=helm,status=deployed,name=" + name}, false)
		return err
	})
	if err := group.Wait(); err != nil {
		return nil, fmt.Errorf("read the records of release %s: %w", name, err)
	}
	h := &History{Name: name, Namespace: namespace, client: client}
	for _, secret := range all {
		if at := slices.IndexFunc(recent, func(s *unstructured.Unstructured) bool { return s.GetResourceVersion() == secret.GetResourceVersion() }); at >= 0 {
			secret = recent[at]
		}
		switch entry := NewEntry(secret); {
		case entry.label("owner") == "helm":
			h.Entries = append(h.Entries, entry)
		case entry.Status == statusLock:
			h.bare = entry
		default:
			h.parts = append(h.parts, entry)
		}
	}
	slices.SortFunc(h.Entries, byRelease)
	return h, nil
}

// List returns revisions with their data, by release and oldest first. For an empty name, it returns the last of each release.
func List(ctx context.Context, client *kube.Client, namespace, name string) ([]*Entry, error) {
	selection := kube.Selection{Resource: Secrets, Namespace: namespace, Labels: "owner=helm,name=" + name}
	if name == "" {
		selection.Labels = Recent
	}
	secrets, _, err := client.List(ctx, selection, false)
	if err != nil {
		return nil, fmt.Errorf("read release records: %w", err)
	}
	entries := Entries(secrets)
	if name != "" {
		return entries, nil
	}
	var last []*Entry
	for _, h := range Group(client, entries) {
		last = append(last, h.Last())
	}
	return last, nil
}

// Recent selects the records that can bear on the cluster.
const Recent = "owner=helm,status!=superseded"

// Entries returns the revisions that Secrets hold, by release and oldest first.
func Entries(secrets []*unstructured.Unstructured) []*Entry {
	entries := make([]*Entry, len(secrets))
	for i, secret := range secrets {
		entries[i] = NewEntry(secret)
	}
	slices.SortFunc(entries, byRelease)
	return entries
}

// Group makes a history of each release among sorted entries.
func Group(client *kube.Client, entries []*Entry) (histories []*History) {
	for i, entry := range entries {
		if i == 0 || entry.Name != entries[i-1].Name || entry.Namespace != entries[i-1].Namespace {
			histories = append(histories, &History{Name: entry.Name, Namespace: entry.Namespace, client: client})
		}
		h := histories[len(histories)-1]
		h.Entries = append(h.Entries, entry)
	}
	return histories
}

func byRelease(a, b *Entry) int {
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Version, b.Version))
}
