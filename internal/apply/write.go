package apply

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"landfall.dev/landfall/internal/field"
	"landfall.dev/landfall/internal/kube"
	"landfall.dev/landfall/object"
)

// Write carries out the steps, stage by stage. After the first refusal it starts
// no more. Its error joins one *Refusal for each object that failed.
func (a *Applier) Write(ctx context.Context, steps []*Step) error {
	var staged [stages][]*Step
	for _, s := range steps {
		if s.Action != Unchanged {
			staged[stageOf(s.Object)] = append(staged[stageOf(s.Object)], s)
		}
	}
	for _, batch := range staged {
		var failed atomic.Bool
		refusals := make([]error, len(batch))
		kube.Each(batch, func(i int, s *Step) {
			if failed.Load() {
				return
			} else if err := a.Carry(ctx, s); err != nil {
				refusals[i] = err
				failed.Store(true)
			}
		})
		if ctx.Err() != nil && failed.Load() {
			return errors.Join(append(refusals, context.Cause(ctx))...)
		} else if failed.Load() {
			return errors.Join(refusals...)
		}
	}
	return nil
}

// Carry carries out one step. Its error is a *Refusal.
func (a *Applier) Carry(ctx context.Context, s *Step) error {
	if err := a.carry(ctx, s); err != nil {
		return &Refusal{Step: s, Err: err}
	}
	if before := s.Live; a.DryRun {
		return nil
	} else if before != nil && before.GetResourceVersion() == s.Result.GetResourceVersion() {
		s.Action, s.Drift = Unchanged, nil
	} else {
		a.View.Wrote(s.Result)
	}
	return nil
}

func (a *Applier) carry(ctx context.Context, s *Step) (err error) {
	if !a.DryRun {
		if err := a.prepare(ctx, s); err != nil {
			return err
		}
	}
	if s.Action != Recreate {
		s.Result, err = a.insist(ctx, s)
	}
	if s.Action == Recreate || immutable(err) && s.Live != nil && a.mayRecreate(s) {
		return a.recreate(ctx, s)
	}
	return err
}

func (a *Applier) prepare(ctx context.Context, s *Step) error {
	if err := a.awaitKind(ctx, s.Resource); err != nil {
		return err
	}
	if s.Live != nil && s.Live.GetDeletionTimestamp() != nil {
		a.Warn(s.Key.String() + " is being deleted, and is made anew once it is gone")
		return a.AwaitGone(ctx, s.Live)
	}
	if s.handOver != nil {
		// A second owner keeps the count from falling back to the default when we let go of it.
		s.Attempted = true
		body := With(s.Key.Stub(s.Resource.Version), *s.handOver, "spec", "replicas")
		if _, err := a.Client.Send(ctx, a.request(s, "landfall-replicas", false), body); err != nil {
			return err
		}
	}
	return a.adoptFields(ctx, s)
}

// awaitKind waits for the server to serve a kind whose CRD was just applied.
func (a *Applier) awaitKind(ctx context.Context, resource kube.Resource) error {
	served := func() bool {
		_, served := a.Client.KnownAPI().Resource(resource.GroupVersionKind)
		return served
	}
	if served() {
		return nil
	}
	a.discovery.Lock()
	defer a.discovery.Unlock()
	definition := object.NewKey(object.CRD, "", resource.Name+"."+resource.Group)
	crd, _ := a.View.Until(ctx, definition, func(crd *unstructured.Unstructured) bool {
		conditions := field.Of(crd).At("status", "conditions")
		return crd == nil || conditions.Find("type", "Established").At("status").True() || conditions.Find("type", "NamesAccepted").At("status").False()
	})
	if names := field.Of(crd).Condition("NamesAccepted"); names.At("status").False() {
		return fmt.Errorf("its CRD was not accepted: %s", names.At("message").Text())
	}
	// Discovery follows the CRD's status by a moment, and cannot be watched.
	for try := 0; !served(); try++ {
		if try > 0 && !kube.Sleep(ctx, kube.Backoff(try-1)/2) {
			return fmt.Errorf("the cluster does not serve its kind yet: %w", context.Cause(ctx))
		} else if _, err := a.Client.Rediscover(ctx); err != nil {
			return err
		}
	}
	return nil
}

// insist outlasts the client's own retries where what is missing is on its way.
func (a *Applier) insist(ctx context.Context, s *Step) (*unstructured.Unstructured, error) {
	began := time.Now()
	for try := 0; ; try++ {
		before := s.Attempted
		s.Attempted = true
		result, err := a.send(ctx, s, a.DryRun)
		if err == nil || a.DryRun {
			return result, err
		} else if kube.Rejected(err) {
			s.Attempted = before
		}
		if !a.mayYetPass(s, err, time.Since(began)) || !kube.Sleep(ctx, kube.Backoff(try)) {
			return nil, err
		}
	}
}

// mayYetPass reports whether a refusal is for want of something that is on its way, after so long a time of trying.
func (a *Applier) mayYetPass(s *Step, err error, tried time.Duration) bool {
	custom, says := !object.BuiltInGroup(s.Key.Group), func(words string) bool { return strings.Contains(err.Error(), words) }
	switch {
	case a.extendsAPI && kube.Transient(err) && says("webhook"):
		return true
	case a.extendsAPI && custom && (apierrors.IsInvalid(err) || says("not declared in schema")):
		return tried < 2*time.Second // the server may still have the CRD's old schema
	}
	// Controllers make a namespace's account and count its quota, and servers learn of CRDs, a moment late.
	unknownKind := apierrors.IsNotFound(err) && custom && !strings.HasPrefix(err.Error(), "namespaces ")
	newNamespace := apierrors.IsForbidden(err) && (says("status unknown for quota") || says(`serviceaccount "default" not found`))
	return (apierrors.IsConflict(err) || unknownKind || newNamespace) && tried <= 10*time.Second
}

func (a *Applier) send(ctx context.Context, s *Step, dryRun bool) (*unstructured.Unstructured, error) {
	return a.Client.Send(ctx, a.request(s, Manager, dryRun), s.Body.Object)
}

func (a *Applier) request(s *Step, manager string, dryRun bool) kube.Request {
	request := kube.Request{
		Method: http.MethodPatch, Path: s.Resource.Path(s.Key.Namespace, s.Key.Name), ContentType: "application/apply-patch+yaml",
		// Keys cannot repeat in what we send, and a strict check would parse it a second time. Unknown fields are refused all the same.
		Query: url.Values{"fieldManager": {manager}, "force": {"true"}, "fieldValidation": {"Ignore"}},
		Warn:  func(text string) { a.Warn(s.Key.String() + ": " + text) },
	}
	if dryRun {
		request.Query.Set("dryRun", "All")
	}
	if s.Key.Name == "" {
		request = asCreate(request, s)
	}
	return request
}

func asCreate(request kube.Request, s *Step) kube.Request {
	request.Method, request.Path, request.ContentType = http.MethodPost, s.Resource.Path(s.Key.Namespace, ""), ""
	request.Query.Del("force")
	request.Query.Set("fieldValidation", "Strict")
	return request
}

// AwaitGone waits until an object has been deleted.
func (a *Applier) AwaitGone(ctx context.Context, obj *unstructured.Unstructured) error {
	last, err := a.View.Until(ctx, object.KeyOf(obj), func(now *unstructured.Unstructured) bool { return now == nil || now.GetUID() != obj.GetUID() })
	if err != nil && last != nil {
		return fmt.Errorf("it is still being deleted, and waits for %s: %w", strings.Join(append(last.GetFinalizers(), "the cluster"), ", "), err)
	}
	return err
}
