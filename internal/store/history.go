package store

import (
	"cmp"
	"slices"

	"helm.sh/helm/v4/pkg/release/common"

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

// Controlled reports whether the controller has made any of the revisions.
func (h *History) Controlled() bool {
	return h.newest(func(e *Entry) bool { return e.Controller != "" }) != nil
}
