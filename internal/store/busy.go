package store

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"helm.sh/helm/v4/pkg/release/common"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"landfall.dev/landfall/internal/kube"
)

// Busy returns the revision or lock of an operation that has not ended, or nil.
func (h *History) Busy() *Entry {
	if h.bare != nil {
		return h.bare
	}
	return h.newest(func(e *Entry) bool { return e.Status.IsPending() || e.Status == common.StatusUninstalling })
}

// Holder names the process that holds a busy entry, and says when its lock expires. Helm leaves neither.
func (e *Entry) Holder() (string, time.Time) {
	holder, _, _ := strings.Cut(e.annotation(holderAnnotation), "/")
	expires, _ := time.Parse(time.RFC3339Nano, e.annotation(expiresAnnotation))
	return holder, expires
}

// AwaitChange returns when the entry has been changed or deleted, or ctx has ended.
func (h *History) AwaitChange(ctx context.Context, entry *Entry) {
	h.await(ctx, kube.Selection{Fields: "metadata.name=" + entry.secret.GetName()}, func(found []*Entry) bool {
		return len(found) == 0 || found[0].Stamp() != entry.Stamp()
	})
}

// AwaitRevision returns when the last revision is another or has another status, or ctx has ended.
func (h *History) AwaitRevision(ctx context.Context) {
	state := func(entries []*Entry) string {
		if len(entries) == 0 {
			return ""
		}
		return fmt.Sprint(entries[len(entries)-1].Version, entries[len(entries)-1].Status)
	}
	before := state(h.Entries)
	h.await(ctx, kube.Selection{Labels: "owner=helm,name=" + h.Name}, func(found []*Entry) bool { return state(found) != before })
}

func (h *History) await(ctx context.Context, selection kube.Selection, changed func([]*Entry) bool) {
	selection.Resource, selection.Namespace, selection.MetadataOnly = Secrets, h.Namespace, true
	for ctx.Err() == nil {
		found, version, err := h.client.List(ctx, selection, false)
		if err == nil && changed(Entries(found)) {
			return
		}
		quiet, heard := context.WithCancel(ctx)
		if err == nil {
			_ = h.client.Watch(quiet, selection, version, func(change string, _ *unstructured.Unstructured) { // the next list tells of an error
				if change != kube.Opened && change != kube.Bookmark {
					heard()
				}
			})
		}
		kube.Sleep(quiet, time.Second)
		heard()
	}
}

// Abandon ends the operation of a process that has died. If the entry has changed since it was read, it is left alone.
func (h *History) Abandon(ctx context.Context, entry *Entry) error {
	unchanged := metav1.Preconditions{ResourceVersion: new(entry.secret.GetResourceVersion())}
	test := kube.Provided("/metadata/resourceVersion", *unchanged.ResourceVersion)
	var err error
	if entry == h.bare {
		err = h.client.Delete(ctx, Secrets, h.Namespace, entry.secret.GetName(), unchanged)
	} else if _, err = entry.Open(ctx, h.client); errors.Is(err, ErrIncomplete) {
		// Nothing is applied before the record is whole.
		err = h.Remove(ctx, []*Entry{entry})
	} else if err == nil {
		entry.record.Info.Status, entry.record.Info.Description = common.StatusFailed, "Abandoned: the process that ran it has died"
		entry.secret.SetAnnotations(map[string]string{layoutAnnotation: entry.annotation(layoutAnnotation)})
		err = h.rewrite(ctx, entry, test)
	}
	if errors.Is(err, ErrTaken) || apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
		return nil
	}
	return err
}
