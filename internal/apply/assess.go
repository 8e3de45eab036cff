package apply

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"landfall.dev/landfall/internal/field"
	"landfall.dev/landfall/internal/kube"
	"landfall.dev/landfall/object"
	"landfall.dev/landfall/watch"
)

// Action is what is done to an object.
type Action string

// The actions.
const (
	Unchanged Action = "unchanged"
	Create    Action = "create"
	Update    Action = "update"
	// Restore undoes an edit or a deletion by someone else.
	Restore  Action = "restore"
	Recreate Action = "recreate"
	Delete   Action = "delete"
	// Keep leaves an object that is no longer in the manifest.
	Keep Action = "keep"
)

// Step is what one object needs.
type Step struct {
	*Object
	Action Action
	// Live is the object before the step, or nil, and Result is the server's answer to it.
	Live, Result *unstructured.Unstructured
	Drift        []Drift
	// Body is what is sent.
	Body *unstructured.Unstructured
	// Attempted is set once a write may have reached the server.
	Attempted bool
	// handOver, if set, is a count of replicas to leave in place for an autoscaler.
	handOver *int64
}

// Options adjust what an Applier may do.
type Options struct {
	// TakeOwnership takes over objects that are not this release's.
	TakeOwnership bool
	// Recreate deletes and creates anew an object whose immutable field has changed.
	Recreate bool
	// AllowDelete names the claims, volumes, Namespaces and CRDs that may be deleted.
	AllowDelete []string
	// Ignore reports whether a drifted field is left as it is.
	Ignore func(object.Key, Drift) bool
}

// Applier works on the objects of one release.
type Applier struct {
	Client *kube.Client
	// View follows the objects.
	View  *watch.View
	Owner Owner
	Options
	// Hibernate scales workloads to zero. Without it, those that were hibernated are woken.
	Hibernate bool
	// RerunJobs runs a Job again that has failed, or that its TTL has removed.
	RerunJobs bool
	DryRun    bool
	Warn      func(string)

	// extendsAPI is set if the release brings webhooks or CRDs, which take a while to work.
	extendsAPI bool
	discovery  sync.Mutex
}

// Live returns an object as it is in the cluster, or nil.
func (a *Applier) Live(ctx context.Context, o *Object) (*unstructured.Unstructured, error) {
	if o.Key.Name == "" {
		return nil, nil
	}
	live, err := a.View.Object(ctx, o.Key)
	if kube.LacksRight(err) || apierrors.IsMethodNotSupported(err) {
		live, err = a.Client.Get(ctx, o.Resource, o.Key.Namespace, o.Key.Name)
	}
	if err != nil && !apierrors.IsNotFound(err) {
		return nil, fmt.Errorf("read %s: %w", o.Key, err)
	}
	return live, nil
}

// Assess finds what each object needs, and writes nothing.
func (a *Applier) Assess(ctx context.Context, objects []*Object) ([]*Step, error) {
	steps, faults, failures := make([]*Step, len(objects)), make([]error, len(objects)), make([]error, len(objects))
	scalers := &autoscalers{applier: a, declared: objects}
	a.extendsAPI = slices.ContainsFunc(objects, func(o *Object) bool { return stageOf(o) == webhooks || o.Key.GroupKind() == object.CRD })
	kube.Each(objects, func(i int, o *Object) {
		steps[i] = &Step{Object: o, Body: o.Object}
		if steps[i].Live, failures[i] = a.Live(ctx, o); failures[i] != nil {
			return
		} else if faults[i] = a.checkOwner(steps[i]); faults[i] == nil {
			failures[i] = a.assess(ctx, steps[i], scalers)
		}
	})
	return steps, cmp.Or(cmp.Or(failures...), errors.Join(faults...))
}

func (a *Applier) checkOwner(s *Step) error {
	owner := OwnerOf(s.Live)
	// The cluster or the user makes these before any release can.
	given := s.Key == object.NewKey(object.Namespace, "", a.Owner.Namespace) || s.Key.GroupKind() == object.ServiceAccount && s.Key.Name == "default"
	switch {
	case s.Live == nil || s.Shared || owner == a.Owner || owner.Name == "" && (s.Recorded || given):
		return nil
	case a.TakeOwnership && owner.Name != "":
		a.Warn(fmt.Sprintf("%s is taken from release %s in namespace %s", s.Key, owner.Name, owner.Namespace))
	case owner.Name != "":
		return s.Errorf("", "it belongs to release %s in namespace %s; --take-ownership takes it from there", owner.Name, owner.Namespace)
	case !a.TakeOwnership:
		return s.Errorf("", "it exists and is not part of this release; --take-ownership takes it over")
	}
	return nil
}

func (a *Applier) assess(ctx context.Context, s *Step, scalers *autoscalers) error {
	if s.Live == nil || s.Live.GetDeletionTimestamp() != nil {
		expired := s.Key.GroupKind() == object.Job && field.Of(s.Body).At("spec", "ttlSecondsAfterFinished").Exists()
		if s.Action = Create; s.Same && expired && !a.RerunJobs {
			s.Action = Unchanged
		} else if s.Same && !expired {
			s.Action = Restore
		}
		return nil
	} else if s.Shared && s.Key.GroupKind() == object.CRD {
		return a.assessDefinition(ctx, s)
	}
	rescaled, err := a.scale(ctx, s, scalers)
	if s.Same && !rescaled {
		s.Drift = driftOf(s.Body, s.Live)
	} else if s.Recorded && !rescaled {
		// What differs from the new manifest is drift only if someone else holds it.
		s.Drift = slices.DeleteFunc(driftOf(s.Body, s.Live), func(d Drift) bool { return d.Manager == "" || d.Manager == Manager })
	}
	s.Drift = slices.DeleteFunc(s.Drift, func(d Drift) bool {
		ignored := a.Ignore != nil && a.Ignore(s.Key, d)
		if ignored {
			s.Body = &unstructured.Unstructured{Object: without(s.Body.Object, d.Steps).(map[string]any)}
		}
		return ignored
	})
	switch {
	case a.RerunJobs && s.Key.GroupKind() == object.Job && field.Of(s.Live).Condition("Failed").At("status").True():
		s.Action = Recreate
	case !s.Same || rescaled:
		s.Action = Update
	case len(s.Drift) > 0:
		s.Action = Restore
	default:
		s.Action = Unchanged
	}
	return err
}

// Foreseen returns the object as it would be after a dry run of the step.
func (s *Step) Foreseen() *unstructured.Unstructured {
	switch {
	case s.Live == nil:
		return s.Body
	case s.Result == nil || s.Action == Recreate:
		// The server gave no answer, so its defaults are taken to stay.
		return &unstructured.Unstructured{Object: overlay(s.Live.Object, s.Body.Object).(map[string]any)}
	case s.handOver != nil:
		return With(s.Result, *s.handOver, "spec", "replicas")
	}
	return s.Result
}
