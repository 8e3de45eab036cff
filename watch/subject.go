package watch

import (
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"landfall.dev/landfall/diagnose"
	"landfall.dev/landfall/health"
	"landfall.dev/landfall/internal/field"
	"landfall.dev/landfall/internal/kube"
	"landfall.dev/landfall/object"
)

// Reasons that a view gives to an object that it cannot examine.
const (
	// ReasonAccessDenied is given to an object that may not be read.
	ReasonAccessDenied = "AccessDenied"
	// ReasonReadFailed is given while the API server does not answer for an object.
	ReasonReadFailed = "ReadFailed"
	// ReasonExpired is given to a Job with a TTL that is gone, and whose end the view did not see.
	ReasonExpired = "Expired"
)

// operatorGrace is how long an operator gets to react to a change, if it does
// not say which generation its status is about.
const operatorGrace = 2 * time.Second

// subject is one object that a view reports on.
type subject struct {
	view    *View
	key     object.Key
	version string
	// source is the stream of the query that found the object, if one did.
	source *stream

	dirty atomic.Bool
	// removed is the object as it was last seen before a deletion.
	removed atomic.Pointer[unstructured.Unstructured]
	// written is the server's answer to the caller's own write.
	written atomic.Pointer[write]

	// The view's mutex guards the rest.
	report        diagnose.Report
	subscriptions []subscription
	loading       bool
}

type write struct {
	obj *unstructured.Unstructured
	at  time.Time
}

type subscription struct {
	stream *stream
	topic  topic
}

func newSubject(view *View, key object.Key, version string) *subject {
	s := &subject{view: view, key: key, version: version}
	s.report = s.unread(health.Unknown, "Loading", "not read yet")
	s.dirty.Store(true)
	return s
}

func (s *subject) notify(obj *unstructured.Unstructured, deleted bool) {
	if deleted && s.key.GroupKind() == object.Job && object.KeyOf(obj) == s.key {
		s.removed.Store(obj)
	}
	s.dirty.Store(true)
	s.view.changed.Ring()
}

// listenEarly hears of a Job's end even if its TTL removes it before the first examination.
func (s *subject) listenEarly() {
	if s.key.GroupKind() != object.Job {
		return
	}
	r := &reading{view: s.view, listener: s, read: map[subscription]bool{}}
	r.Get(s.key)
	s.keepOnly(r.read)
}

// keepOnly ends the subscriptions that the last examination did not renew.
func (s *subject) keepOnly(renewed map[subscription]bool) {
	for _, old := range s.subscriptions {
		if !renewed[old] {
			old.stream.forget(old.topic, s)
		}
	}
	s.subscriptions = s.subscriptions[:0]
	for kept := range renewed {
		s.subscriptions = append(s.subscriptions, kept)
	}
}

func (s *subject) refresh(now time.Time) {
	due := !s.report.RecheckAt.IsZero() && !now.Before(s.report.RecheckAt)
	if !s.dirty.Swap(false) && !due {
		return
	}
	r := &reading{view: s.view, listener: s, read: map[subscription]bool{}}
	report := s.examine(r, now)
	report.Incomplete = report.Incomplete || r.loading
	keepLastLog(&report, s.report)
	s.report, s.loading = report, r.loading || r.awaitsFetch
	s.keepOnly(r.read)
}

func (s *subject) examine(r *reading, now time.Time) diagnose.Report {
	resource, served := s.view.client.KnownAPI().AnyVersion(s.key.GroupKind().WithVersion(s.version))
	if !served {
		return s.unserved()
	}
	obj, state := s.current(r, resource)
	switch {
	case obj != nil && refused(state.err) && health.Of(obj, now).Reason == health.ReasonExists:
		// Our own write is proof enough of a kind that has no state.
	case kube.LacksRight(state.err):
		return s.unread(health.Unknown, ReasonAccessDenied, state.err.Error())
	case apierrors.IsNotFound(state.err):
		return s.unread(health.Missing, "KindNotServed", "the cluster no longer serves this kind")
	case state.err != nil:
		return s.unread(health.Unknown, ReasonReadFailed, state.err.Error())
	case obj == nil && state.loading():
		return s.unread(health.Unknown, "Loading", "not read yet")
	case obj == nil:
		return s.absent(r, now)
	}
	report := r.diagnose(obj, now)
	if report.Reason == health.ReasonNoStatus && !resource.HasStatus {
		report.Result = health.Result{Status: health.Healthy, Reason: health.ReasonExists, Message: "exists; this kind reports no state"}
	}
	if w := s.written.Load(); w != nil && mayBeStale(obj, w.obj) && now.Before(w.at.Add(operatorGrace)) {
		report.Incomplete, report.RecheckAt = true, w.at.Add(operatorGrace)
	}
	return report
}

// current returns the object, as no older than the caller's own write.
func (s *subject) current(r *reading, resource kube.Resource) (*unstructured.Unstructured, state) {
	obj, state := r.get(resource, s.key, s.source)
	if w := s.written.Load(); w != nil && w.obj.GetKind() != "" && (state.version < versionOf(w.obj) || !resource.Watchable) {
		if obj == nil || versionOf(obj) < versionOf(w.obj) {
			return w.obj, state
		}
	} else if w != nil && w.obj.GetKind() != "" {
		// The watch has caught up, so only this much of the answer still matters.
		metadata := map[string]any{"uid": string(w.obj.GetUID()), "resourceVersion": w.obj.GetResourceVersion()}
		rest := &unstructured.Unstructured{Object: map[string]any{"metadata": metadata, "status": w.obj.Object["status"]}}
		s.written.CompareAndSwap(w, &write{obj: rest, at: w.at})
	}
	return obj, state
}

// mayBeStale reports whether a custom resource's status could still be about the spec before a write.
func mayBeStale(obj, written *unstructured.Unstructured) bool {
	status := field.Of(obj).At("status")
	dated := status.At("observedGeneration").Exists() || status.At("conditions").First().At("observedGeneration").Exists()
	return !object.BuiltInGroup(obj.GroupVersionKind().Group) && status.Exists() && !dated && reflect.DeepEqual(status.Raw(), written.Object["status"])
}

// absent reports on an object that is not there. For a Job, that is the outcome that was seen.
func (s *subject) absent(r *reading, now time.Time) diagnose.Report {
	last, w := s.removed.Load(), s.written.Load()
	if last != nil && (w == nil || w.obj.GetUID() == last.GetUID()) {
		if report := r.diagnose(last, now); report.Status == health.Healthy || report.Status == health.Failed {
			return report
		}
	} else if field.Of(s.view.declared.Get(s.key)).At("spec", "ttlSecondsAfterFinished").Exists() {
		return s.unread(health.Unknown, ReasonExpired, "not there: its TTL may have removed it")
	}
	return diagnose.Unread(s.key, s.version, health.Of(nil, now))
}

func (s *subject) unserved() diagnose.Report {
	s.view.rediscover(s)
	if s.view.client.KnownAPI().Down(s.key.Group) {
		return s.unread(health.Unknown, ReasonReadFailed, "the server for API group "+s.key.Group+" does not answer")
	}
	return s.unread(health.Missing, "KindNotServed", "the cluster does not serve this kind")
}

func (s *subject) unread(status health.Status, reason, message string) diagnose.Report {
	return diagnose.Unread(s.key, s.version, health.Result{Status: status, Reason: reason, Message: message})
}

// keepLastLog saves the evidence of a Job whose controller deletes the pods as it gives up.
func keepLastLog(report *diagnose.Report, before diagnose.Report) {
	at := slices.IndexFunc(before.Causes, func(c diagnose.Cause) bool { return len(c.Log) > 0 })
	if at < 0 || report.Kind != "Job" || report.Status == health.Healthy {
		return
	}
	earlier := before.Causes[at]
	if len(report.Causes) == 0 {
		earlier.Class = diagnose.Advisory
		report.Causes = []diagnose.Cause{earlier}
	} else if cause := &report.Causes[0]; len(cause.Log) == 0 && strings.HasPrefix(cause.Reason, "Job") {
		cause.Log = earlier.Log
	}
}
