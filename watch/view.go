package watch

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"landfall.dev/landfall/diagnose"
	"landfall.dev/landfall/internal/kube"
	"landfall.dev/landfall/internal/mask"
	"landfall.dev/landfall/internal/parallel"
	"landfall.dev/landfall/object"
)

// Request says what a view follows.
type Request struct {
	// Objects are followed whether they exist or not. Each needs its apiVersion,
	// kind, name and namespace. Whole manifests make for better diagnoses.
	Objects []*unstructured.Unstructured
	// Queries add whatever matches them, as it comes and goes.
	Queries []Query
	diagnose.Options
	// NoLogs keeps container logs out of the reports.
	NoLogs bool
	// MayRead, if set, hides what it refuses. Name is empty for a list.
	MayRead func(resource schema.GroupResource, namespace, name string) bool
}

// View follows a set of objects and their relatives until its context ends.
type View struct {
	ctx      context.Context
	watcher  *Watcher
	client   *kube.Client
	request  Request
	declared *diagnose.Declared
	// everywhere is set if the view spans all namespaces.
	everywhere bool
	changed    parallel.Bell
	logs       fetches[diagnose.Run, []string]
	secrets    fetches[podAt, *mask.Set]
	// requested holds the subjects that the request names. It does not change.
	requested map[object.Key]*subject

	// mutex guards the subjects, and is held while they are examined.
	mutex    sync.Mutex
	subjects []*subject
	byKey    map[object.Key]*subject
	queries  []*query
	alarm    *time.Timer

	streamsMutex sync.Mutex
	streams      map[kube.Selection]*stream
	byScope      map[scope][]*stream
	notes        []string
	ended        bool
	rediscovery  rediscovery
}

// Watch opens a view. Its watches start at once, so nothing short-lived is missed after [View.Sync].
func (w *Watcher) Watch(ctx context.Context, request Request) (*View, error) {
	if _, err := w.client.API(ctx); err != nil {
		return nil, err
	}
	v := &View{
		ctx: ctx, watcher: w, client: w.client, request: request, declared: diagnose.NewDeclared(request.Objects),
		everywhere: slices.ContainsFunc(request.Queries, func(q Query) bool { return q.Namespace == "" && len(q.Kinds) == 0 }),
		changed:    parallel.NewBell(), byKey: make(map[object.Key]*subject, len(request.Objects)),
		streams: map[kube.Selection]*stream{}, byScope: map[scope][]*stream{},
	}
	v.alarm = time.AfterFunc(time.Hour, v.changed.Ring)
	for _, obj := range request.Objects {
		if key := object.KeyOf(obj); v.byKey[key] == nil {
			v.byKey[key] = newSubject(v, key, obj.GroupVersionKind().Version)
			v.subjects = append(v.subjects, v.byKey[key])
		}
	}
	v.requested = maps.Clone(v.byKey)
	v.openAhead()
	for _, s := range v.subjects {
		s.listenEarly()
	}
	for _, q := range request.Queries {
		v.queries = append(v.queries, v.openQuery(q)...)
	}
	context.AfterFunc(ctx, v.end)
	return v, nil
}

// openAhead opens the watches that the objects are sure to need, as few as will do.
func (v *View) openAhead() {
	api := v.client.KnownAPI()
	names, pods := map[scope][]string{}, map[scope][]labels.Set{}
	for _, obj := range v.request.Objects {
		kind, namespace := obj.GroupVersionKind(), obj.GetNamespace()
		if resource, served := api.AnyVersion(kind); served {
			names[scope{resource, namespace}] = append(names[scope{resource, namespace}], obj.GetName())
		}
		made := ownedKinds(kind.GroupKind())
		if kind.GroupKind() == object.Deployment {
			made = append(made, object.Pod)
		}
		if set := podLabels(obj); slices.Contains(made, object.Pod) && len(set) > 0 {
			for _, child := range made {
				resource, _ := api.Resource(child.WithVersion(""))
				pods[scope{resource, namespace}] = append(pods[scope{resource, namespace}], set)
			}
		}
	}
	for in, all := range names {
		if len(all) > narrowLimit(in.resource) {
			v.open(v.whole(in))
		}
		for _, name := range all[:min(len(all), narrowLimit(in.resource))] {
			v.named(in, name)
		}
	}
	for in, sets := range pods {
		v.anticipate(in, sets)
	}
}

func (v *View) end() {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	v.alarm.Stop()
	for _, s := range v.byKey {
		s.keepOnly(nil)
	}
	for _, q := range v.queries {
		q.stream.forget(q.topic, q)
	}
	v.streamsMutex.Lock()
	defer v.streamsMutex.Unlock()
	v.ended = true
	for _, s := range v.streams {
		v.watcher.release(s)
	}
}

// Changed receives a value when [View.Reports] may have something new. It is for one reader.
func (v *View) Changed() <-chan struct{} { return v.changed }

// Reports returns a report on each object, in the order of the request. It does
// not block, and examines only the objects for which something has changed.
func (v *View) Reports() []diagnose.Report {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	subjects, _ := v.members()
	return v.examine(subjects)
}

func (v *View) examine(subjects []*subject) []diagnose.Report {
	now := v.client.Now()
	reports := make([]diagnose.Report, len(subjects))
	var next time.Time
	for i, s := range subjects {
		if v.ctx.Err() == nil {
			s.refresh(now)
		}
		reports[i] = s.report
		if at := s.report.RecheckAt; !at.IsZero() && (next.IsZero() || at.Before(next)) {
			next = at
		}
	}
	if !next.IsZero() {
		v.alarm.Reset(next.Sub(now))
	}
	return reports
}

// Sync returns the reports once everything that they need has been read, or cannot be.
func (v *View) Sync(ctx context.Context) ([]diagnose.Report, error) {
	for {
		v.mutex.Lock()
		subjects, loading := v.members()
		var reports []diagnose.Report
		if !loading {
			reports = v.examine(subjects)
			loading = slices.ContainsFunc(subjects, func(s *subject) bool { return s.loading })
		}
		v.mutex.Unlock()
		if !loading {
			return reports, nil
		}
		select {
		case <-v.changed:
		case <-ctx.Done():
			return reports, context.Cause(ctx)
		}
	}
}

// Notes lists what the view was not allowed to see, or could not.
func (v *View) Notes() []string {
	v.streamsMutex.Lock()
	defer v.streamsMutex.Unlock()
	return slices.Clone(v.notes)
}

func (v *View) note(text string) {
	v.streamsMutex.Lock()
	defer v.streamsMutex.Unlock()
	if !slices.Contains(v.notes, text) {
		v.notes = append(v.notes, text)
	}
}
