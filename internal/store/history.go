package store

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"

	"golang.org/x/sync/errgroup"
	"helm.sh/helm/v4/pkg/release/common"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"landfall.dev/landfall/internal/kube"
)

// History is the revisions of one release at one moment.
type History struct {
	Name, Namespace string
	// Entries are in order, oldest first.
	Entries []*Entry
	client  *kube.Client
	// bare is the lock of an operation that makes no revision.
	bare  *Entry
	parts []*Entry
}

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

// Last returns the newest revision, or nil.
func (h *History) Last() *Entry { return h.newest(func(*Entry) bool { return true }) }

// Next returns the number of the revision to come.
func (h *History) Next() int {
	if last := h.Last(); last != nil {
		return last.Version + 1
	}
	return 1
}

// Find returns a revision by number, or nil.
func (h *History) Find(version int) *Entry {
	return h.newest(func(e *Entry) bool { return e.Version == version })
}

func (h *History) newest(matches func(*Entry) bool) *Entry {
	for _, entry := range slices.Backward(h.Entries) {
		if matches(entry) {
			return entry
		}
	}
	return nil
}

// Healthy returns the last revision that was rolled out in full, or nil if there is none or it was uninstalled.
func (h *History) Healthy() *Entry {
	// Helm also calls a rollback that failed superseded.
	found := cmp.Or(
		h.newest(func(e *Entry) bool { return e.Status == common.StatusDeployed || e.Status == common.StatusUninstalled }),
		h.newest((*Entry).Good))
	if found == nil || !found.Good() {
		return nil
	}
	return found
}

// Standing returns the revisions that may have objects in the cluster: the healthy one, and those since.
func (h *History) Standing() (standing []*Entry) {
	healthy := h.Healthy()
	for _, entry := range h.Entries {
		if entry == healthy || entry.Status == common.StatusUninstalled {
			standing = nil
		}
		if !entry.Untouched && entry.Status != common.StatusUninstalled {
			standing = append(standing, entry)
		}
	}
	return standing
}

// Current returns the revision that was applied last, or else the last one tried. It is nil if the release does not exist.
func (h *History) Current() *Entry {
	if standing := h.Standing(); len(standing) > 0 {
		return standing[len(standing)-1]
	} else if last := h.Last(); last != nil && last.Status != common.StatusUninstalled {
		return last
	}
	return nil
}

// SetStatus rewrites a revision that no one holds, unless it has changed meanwhile.
func (h *History) SetStatus(ctx context.Context, entry *Entry, status common.Status, description string) error {
	record, err := entry.Open(ctx, h.client)
	if err != nil {
		return err
	}
	record.Info.Status, record.Info.Description = status, cmp.Or(description, record.Info.Description)
	return h.rewrite(ctx, entry, operation{"test", "/metadata/resourceVersion", entry.secret.GetResourceVersion()})
}

// operation is one step of a JSON patch.
type operation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value"`
}

// rewrite saves an entry's record, provided that a test holds.
func (h *History) rewrite(ctx context.Context, entry *Entry, test operation) error {
	s, err := entry.record.store(entry.secret.GetLabels(), h.client.Now(), entry)
	if err != nil {
		return err
	}
	s.annotations[holderAnnotation] = entry.annotation(holderAnnotation)
	secret, err := h.patch(ctx, entry, test, operation{"add", "/data", s.data}, operation{"add", "/metadata/labels", s.labels}, operation{"add", "/metadata/annotations", s.annotations})
	if err == nil {
		entry.secret, entry.Status, entry.Remarks = secret, entry.record.Info.Status, entry.record.Remarks
	}
	return err
}

const metadataOnly = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json"

func (h *History) patch(ctx context.Context, entry *Entry, operations ...operation) (*unstructured.Unstructured, error) {
	secret, err := h.client.Send(ctx, kube.Request{
		Method: http.MethodPatch, Path: Secrets.Path(h.Namespace, entry.secret.GetName()), ContentType: "application/json-patch+json", Accept: metadataOnly,
	}, operations)
	// A failed test is the only refusal that names no field.
	if _, hasCause := apierrors.StatusCause(err, metav1.CauseTypeTooLong); apierrors.IsInvalid(err) && !hasCause || apierrors.IsNotFound(err) || apierrors.IsConflict(err) {
		return nil, ErrTaken
	}
	return secret, err
}

// Remove deletes revisions, oldest first, each after its parts.
func (h *History) Remove(ctx context.Context, entries []*Entry) error {
	for _, entry := range entries {
		for _, part := range h.parts {
			if part.Version == entry.Version {
				if err := h.remove(ctx, part); err != nil {
					return err
				}
			}
		}
		if err := h.remove(ctx, entry); err != nil {
			return err
		}
	}
	return nil
}

// RemoveAll deletes every revision. Those that stand go last, so that a run that is stopped can be finished.
func (h *History) RemoveAll(ctx context.Context) error {
	standing := h.Standing()
	past := slices.DeleteFunc(slices.Clone(h.Entries), func(e *Entry) bool { return slices.Contains(standing, e) })
	faults := make([]error, len(past))
	kube.Each(past, func(i int, entry *Entry) { faults[i] = h.Remove(ctx, []*Entry{entry}) })
	if err := cmp.Or(faults...); err != nil {
		return err
	}
	return h.Remove(ctx, standing)
}

func (h *History) remove(ctx context.Context, entry *Entry) error {
	err := h.client.Delete(ctx, Secrets, h.Namespace, entry.secret.GetName(), metav1.Preconditions{UID: new(entry.secret.GetUID())})
	if apierrors.IsConflict(err) {
		return nil
	}
	return err
}

// Controlled reports whether the controller has made any of the revisions.
func (h *History) Controlled() bool {
	return h.newest(func(e *Entry) bool { return e.Controller != "" }) != nil
}
