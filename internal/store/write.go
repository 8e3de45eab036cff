package store

import (
	"cmp"
	"context"
	"slices"

	"helm.sh/helm/v4/pkg/release/common"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"landfall.dev/landfall/internal/kube"
)

// SetStatus rewrites a revision that no one holds, unless it has changed meanwhile.
func (h *History) SetStatus(ctx context.Context, entry *Entry, status common.Status, description string) error {
	record, err := entry.Open(ctx, h.client)
	if err != nil {
		return err
	}
	record.Info.Status, record.Info.Description = status, cmp.Or(description, record.Info.Description)
	return h.rewrite(ctx, entry, kube.Provided("/metadata/resourceVersion", entry.secret.GetResourceVersion()))
}

// rewrite saves an entry's record, provided that a test holds.
func (h *History) rewrite(ctx context.Context, entry *Entry, test kube.PatchStep) error {
	s, err := entry.record.store(entry.secret.GetLabels(), h.client.Now(), entry)
	if err != nil {
		return err
	}
	s.annotations[holderAnnotation] = entry.annotation(holderAnnotation)
	secret, err := h.patch(
		ctx,
		entry,
		test,
		kube.Set("/data", s.data),
		kube.Set("/metadata/labels", s.labels),
		kube.Set("/metadata/annotations", s.annotations),
	)
	if err == nil {
		entry.secret, entry.Status, entry.Remarks = secret, entry.record.Info.Status, entry.record.Remarks
	}
	return err
}

func (h *History) patch(ctx context.Context, entry *Entry, steps ...kube.PatchStep) (*unstructured.Unstructured, error) {
	secret, err := h.client.Patch(ctx, Secrets.Path(h.Namespace, entry.secret.GetName()), steps...)
	// A failed test is the only refusal that names no field.
	_, namesField := apierrors.StatusCause(err, metav1.CauseTypeTooLong)
	if apierrors.IsInvalid(err) && !namesField || apierrors.IsNotFound(err) || apierrors.IsConflict(err) {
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
	err := h.client.Delete(ctx, Secrets, h.Namespace, entry.secret.GetName(), kube.SameAs(entry.secret))
	if apierrors.IsConflict(err) {
		return nil
	}
	return err
}
