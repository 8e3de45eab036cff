// Package release runs the stages of a deploy in order. The CLI and the controller both call it.
package release

import (
	"context"
	"errors"
	"fmt"
	"time"

	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"landfall.dev/landfall/diagnose"
	"landfall.dev/landfall/gate"
	"landfall.dev/landfall/internal/apply"
	"landfall.dev/landfall/internal/kube"
	"landfall.dev/landfall/internal/store"
	"landfall.dev/landfall/watch"
)

// DefaultHistory is how many revisions are kept, as in Helm.
const DefaultHistory = 10

// Release is one release in one cluster.
type Release struct {
	Name, Namespace string
	Client          *kube.Client
	Watcher         *watch.Watcher
	// Viewing is the pattern for every view: its rules, and what may be read.
	Viewing watch.Request
	Options
	// Observer, if set, hears of an operation as it goes.
	Observer Observer
}

// Options adjust the operations.
type Options struct {
	Gate gate.Options
	apply.Options
	NoRollback, NoHooks, CreateNamespace bool
	// MaxHistory is DefaultHistory if zero, and unlimited if negative.
	MaxHistory int
	// Lease is store.DefaultLease if zero.
	Lease time.Duration
	// Checks are further objects that must be healthy.
	Checks []*unstructured.Unstructured
	// Preempt, once closed, ends a wait for health. It does not end a hook.
	Preempt <-chan struct{}
	// Source and Controller go into the record; see store.Remarks.
	Source, Controller string
	// Secrets are masked along with the release's own.
	Secrets []*unstructured.Unstructured
	// Namespaces, if set, gives Namespaces from a cache.
	Namespaces func(name string) *unstructured.Unstructured
	// Admit, if set, may refuse to change a release with this history.
	Admit func(context.Context, *store.History) error
}

// Observer is told what happens, one call at a time, with Secrets masked.
type Observer interface {
	// Stage starts a part of the operation, which the reports that follow belong to.
	Stage(title string)
	Warn(text string)
	Reports([]diagnose.Report)
}

// InputError means that what the user gave is wrong, and that nothing was changed.
type InputError struct{ error }

func (e InputError) Unwrap() error { return e.error }

// Invalid marks err as the user's to correct, unless it is about reaching the cluster.
func Invalid(err error) error {
	if err == nil || kube.Denied(err) || kube.Unreachable(err) || kube.Transient(err) || errors.Is(err, context.Canceled) {
		return err
	}
	return InputError{err}
}

// ErrNotFound is the error for a release that does not exist.
var ErrNotFound = errors.New("not found")

// ValidateName refuses a name that Helm would.
func ValidateName(name string) error {
	if chartutil.ValidateReleaseName(name) != nil {
		const rule = "use up to 53 lower-case letters, digits, '-' and '.', with a letter or digit at each end"
		return InputError{fmt.Errorf("%q cannot name a release: %s", name, rule)}
	}
	return nil
}
