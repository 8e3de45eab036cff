package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"landfall.dev/landfall/internal/kube"
)

// Load lists a release's revisions in one request. Each is read when it is opened.
func Load(ctx context.Context, client *kube.Client, namespace, name string) (*History, error) {
	selection := kube.Selection{Resource: Secrets, Namespace: namespace, Labels: "owner in (helm,landfall),name=" + name, MetadataOnly: true}
	all, _, err := client.List(ctx, selection, false)
	if err != nil {
		return nil, fmt.Errorf("read the records of release %s: %w", name, err)
	}
	h := &History{Name: name, Namespace: namespace, client: client}
	for _, secret := range all {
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

// LoadAhead is Load that reads the deployed revision meanwhile, which saves a round trip if there is one.
func LoadAhead(ctx context.Context, client *kube.Client, namespace, name string) (*History, error) {
	deployed := make(chan []*unstructured.Unstructured, 1)
	go func() {
		selection := kube.Selection{Resource: Secrets, Namespace: namespace, Labels: "owner=helm,status=deployed,name=" + name}
		secrets, _, _ := client.List(ctx, selection, true) // Open asks again
		deployed <- secrets
	}()
	h, err := Load(ctx, client, namespace, name)
	if err != nil {
		return nil, err
	}
	for _, read := range Entries(<-deployed) {
		if listed := h.Find(read.Version); listed != nil && listed.Stamp() == read.Stamp() {
			listed.secret = read.secret
		}
	}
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
