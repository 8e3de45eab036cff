package controller

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "landfall.dev/landfall/api/v1alpha1"
	"landfall.dev/landfall/diagnose"
	"landfall.dev/landfall/health"
	"landfall.dev/landfall/internal/kube"
	"landfall.dev/landfall/internal/release"
	"landfall.dev/landfall/internal/report"
	"landfall.dev/landfall/internal/source"
)

const (
	maxResources = 100
	maxMessage   = 500
	finalizer    = "landfall.dev/cleanup"
	// progressPause is how long a status that shows only progress waits for better news.
	progressPause = 2 * time.Second
	metadataOnly  = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1"
)

// The phases that are no health status.
const (
	phasePending    = "Pending"
	phaseRolledBack = "RolledBack"
	phaseHibernated = "Hibernated"
)

func brief(text string) string {
	return strings.TrimSpace(fmt.Sprintf("%.*s", maxMessage, report.Clean(source.Redact(text))))
}

// statusEditor changes a status, and keeps the times of conditions that stay as they are.
type statusEditor struct {
	*api.Status
	generation int64
}

func edit(status *api.Status, generation int64) statusEditor {
	status.ObservedGeneration = generation
	for i := range status.Conditions {
		status.Conditions[i].ObservedGeneration = generation
	}
	return statusEditor{status, generation}
}

func (e statusEditor) set(name string, status metav1.ConditionStatus, reason, message string) {
	meta.SetStatusCondition(&e.Conditions, metav1.Condition{Type: name, Status: status, Reason: reason, Message: brief(message), ObservedGeneration: e.generation})
}

func is(holds bool) metav1.ConditionStatus {
	if holds {
		return metav1.ConditionTrue
	}
	return metav1.ConditionFalse
}

// verdict is the state of a resource as a whole.
type verdict struct {
	phase, reason, message      string
	ready, reconciling, stalled bool
}

func stalled(reason string, err error) verdict {
	return verdict{phase: string(health.Failed), reason: reason, message: err.Error(), stalled: true}
}

func pending(reason, message string) verdict {
	return verdict{phase: phasePending, reason: reason, message: message, reconciling: true}
}

// blocked is the verdict for something that keeps the controller from even trying.
func (a *actor[T]) blocked(reason string, err error) verdict {
	if kube.Unreachable(err) || kube.Transient(err) || errors.Is(err, errUnserved) {
		a.alarm.after(errorPause * 3)
		return pending("Waiting", err.Error())
	} else if errors.Is(err, errAbsent) {
		return pending("ReferenceMissing", err.Error())
	} else if kube.Denied(err) {
		reason = outcomeDenied
	}
	return stalled(reason, err)
}

func (e statusEditor) conclude(v verdict) {
	if e.Phase, e.Cause = v.phase, brief(v.message); v.ready {
		e.Cause = ""
	}
	e.set(api.Ready, is(v.ready), v.reason, v.message)
	for name, holds := range []bool{v.reconciling, v.stalled} {
		reason, message := "None", ""
		if holds {
			reason, message = v.reason, v.message
		}
		e.set([]string{api.Reconciling, api.Stalled}[name], is(holds), reason, message)
	}
}

// observe records live health, and returns it as a verdict. Logs and evidence stay out.
func (e statusEditor) observe(reports []diagnose.Report) verdict {
	reports = slices.Clone(reports)
	diagnose.SortWorstFirst(reports)
	fine := 0
	e.Resources = nil
	for _, r := range reports {
		if r.Fine() {
			fine++
		}
		if len(e.Resources) < maxResources {
			entry := api.Resource{APIVersion: r.APIVersion, Kind: r.Kind, Namespace: r.Namespace, Name: r.Name, Health: string(r.Status), Phase: r.Reason}
			if r.Status != health.Healthy {
				entry.Message = brief(r.Message)
			}
			if len(r.Causes) > 0 {
				entry.Cause, entry.Fix = brief(r.Causes[0].Message), brief(report.Remedy(r.Causes[0]))
			}
			e.Resources = append(e.Resources, entry)
		}
	}
	worst := diagnose.Worst(reports)
	v := verdict{phase: string(worst), reason: string(worst), message: cmp.Or(release.Cause(reports), "all objects are healthy"), ready: worst == health.Healthy}
	e.Healthy, v.reconciling = fmt.Sprintf("%d/%d", fine, len(reports)), worst == health.Progressing
	condition := is(v.ready)
	switch worst {
	case health.Missing:
		v.phase = string(health.Degraded)
	case health.Unknown:
		condition = metav1.ConditionUnknown
	}
	e.set(api.Healthy, condition, v.reason, v.message)
	return v
}

// publisher remembers what the server has of one resource's status.
type publisher struct {
	written, announced string
	// differsSince is when the status first differed from what is written.
	differsSince time.Time
	finalized    bool
}

// resume takes the status that a goroutine starts with as written.
func (a *actor[T]) resume(whole any, status *api.Status) {
	a.written, a.announced = digest(whole), status.Phase
}

// publish writes the status if it has changed. Mere progress waits a little, since the verdict often follows at once, and longer while many deploys load the server.
func (a *actor[T]) publish(ctx context.Context, whole any, status *api.Status, onlyProgress bool) {
	obj, current := a.latest(), digest(whole)
	if ctx.Err() != nil {
		return
	} else if a.metrics.phase(a.kind, obj, status.Phase); current == a.written {
		a.differsSince = time.Time{}
		return
	} else if a.differsSince = cmp.Or(a.differsSince, time.Now()); onlyProgress && !a.alarm.reached(a.differsSince.Add(progressPause+time.Duration(a.deploying.Load())*progressPause/20)) {
		return
	}
	if err := a.patch(ctx, "/status", patchStep{"add", "/status", whole}); err != nil {
		a.Log.Error(err, "cannot write status", "kind", a.kind, "namespace", obj.GetNamespace(), "name", obj.GetName())
		a.alarm.after(errorPause)
		return
	}
	a.written, a.differsSince = current, time.Time{}
	if settled := status.Phase != phasePending && status.Phase != string(health.Progressing); settled && status.Phase != a.announced {
		a.announce(ctx, a.announced, status)
		a.announced = status.Phase
	}
}

type patchStep struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value"`
}

func resourceOf(kind string) kube.Resource {
	return kube.Resource{GroupVersionKind: api.GroupVersion.WithKind(kind), Name: strings.ToLower(kind) + "s", Namespaced: true}
}

// patch changes this very resource, and not a successor of the same name.
func (a *actor[T]) patch(ctx context.Context, subresource string, steps ...patchStep) error {
	obj := a.latest()
	_, err := a.client.Send(ctx, kube.Request{
		Method: http.MethodPatch, Path: resourceOf(a.kind).Path(obj.GetNamespace(), obj.GetName()) + subresource, ContentType: "application/json-patch+json", Accept: metadataOnly,
	}, append([]patchStep{{"test", "/metadata/uid", obj.GetUID()}}, steps...))
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

// setFinalizer adds or removes ours, and reports whether that worked.
func (a *actor[T]) setFinalizer(ctx context.Context, wanted bool) bool {
	obj := a.latest()
	if wanted && (a.finalized || slices.Contains(obj.GetFinalizers(), finalizer)) {
		return true
	}
	path := resourceOf(a.kind).Path(obj.GetNamespace(), obj.GetName())
	finalizers, err := obj.GetFinalizers(), error(nil)
	for try := range 3 {
		if try > 0 {
			fresh, readErr := a.client.Object(ctx, kube.Request{Path: path, Accept: metadataOnly})
			if readErr != nil {
				break
			}
			finalizers = fresh.GetFinalizers()
		}
		changed := slices.DeleteFunc(append([]string{}, finalizers...), func(name string) bool { return name == finalizer })
		if wanted {
			changed = append(changed, finalizer)
		}
		if err = a.patch(ctx, "", patchStep{"test", "/metadata/finalizers", finalizers}, patchStep{"add", "/metadata/finalizers", changed}); err == nil {
			a.finalized = wanted
			return true
		}
	}
	if ctx.Err() == nil {
		a.Log.Error(err, "cannot change the finalizer", "path", path)
	}
	a.alarm.after(errorPause)
	return false
}
