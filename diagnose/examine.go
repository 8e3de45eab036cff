package diagnose

import (
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"landfall.dev/landfall/health"
	"landfall.dev/landfall/internal/field"
	"landfall.dev/landfall/internal/instant"
	"landfall.dev/landfall/object"
)

// Options adjust an examination. The zero value is ready to use.
type Options struct {
	// Rules are health rules that come before the built-in ones.
	Rules *health.Rules
	// Deep lists children even where all is well, and a workload's pods among them.
	Deep bool
}

// Of examines obj at the time now, with the default options.
func Of(obj *unstructured.Unstructured, cluster Cluster, now time.Time) Report {
	return Options{}.Of(obj, cluster, now)
}

// Of examines obj at the time now.
func (o Options) Of(obj *unstructured.Unstructured, cluster Cluster, now time.Time) Report {
	return examine(examination{Options: o, cluster: cluster, now: now, seen: map[object.Key]bool{}}, obj)
}

// examination is the work on one object.
type examination struct {
	Options
	cluster Cluster
	now     time.Time
	// seen holds the objects of the whole tree, since inventories can form a cycle.
	seen map[object.Key]bool

	obj    *unstructured.Unstructured
	root   field.Value
	key    object.Key
	report *Report
}

func examine(e examination, obj *unstructured.Unstructured) Report {
	e.obj, e.root, e.key = obj, field.Of(obj), object.KeyOf(obj)
	e.seen[e.key] = true
	report := Unread(e.key, obj.GroupVersionKind().Version, e.Rules.Of(obj, e.now))
	e.report, report.Edited = &report, lastEdit(e.root)
	if report.Status == health.Terminating {
		e.finalizers()
	} else {
		e.byKind()
	}
	report.Causes = Merge(report.Causes)
	report.conclude()
	return report
}

func (e *examination) byKind() {
	switch e.key.GroupKind() {
	case object.Deployment, object.ReplicaSet, object.Replication, object.StatefulSet, object.DaemonSet:
		e.workload()
	case object.Job:
		e.job()
	case object.CronJob:
		e.cronJob()
	case object.Pod:
		e.barePod()
	case object.Claim:
		e.claim()
	case object.Service:
		e.service()
	default:
		if !object.BuiltInGroup(e.key.Group) {
			e.customResource()
		}
	}
}

func (e *examination) add(causes ...Cause) { e.report.Causes = append(e.report.Causes, causes...) }

func (e *examination) recheckAt(at time.Time) {
	if at.After(e.now) && (e.report.RecheckAt.IsZero() || at.Before(e.report.RecheckAt)) {
		e.report.RecheckAt = at
	}
}

// owned returns what owner owns of one kind.
func (e *examination) owned(owner *unstructured.Unstructured, kind string) ([]*unstructured.Unstructured, bool) {
	all, known := e.cluster.Owned(owner)
	var found []*unstructured.Unstructured
	for _, obj := range all {
		if obj.GetKind() == kind {
			found = append(found, obj)
		}
	}
	return found, known
}

func lastEdit(root field.Value) time.Time {
	last := root.At("metadata", "creationTimestamp").Time()
	for _, entry := range root.At("metadata", "managedFields").List() {
		if !entry.At("subresource").Exists() {
			last = instant.Latest(last, entry.At("time").Time())
		}
	}
	return last
}
