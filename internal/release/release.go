// Package release runs the stages of a deploy in order. The CLI and the controller both call it.
package release

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"landfall.dev/landfall/diagnose"
	"landfall.dev/landfall/gate"
	"landfall.dev/landfall/internal/apply"
	"landfall.dev/landfall/internal/kube"
	"landfall.dev/landfall/internal/mask"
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
		return InputError{fmt.Errorf("%q cannot name a release: use up to 53 lower-case letters, digits, '-' and '.', with a letter or digit at each end", name)}
	}
	return nil
}

// operation is one call of a method of Release.
type operation struct {
	*Release
	history *store.History
	secrets mask.Set
	// lose ends the operation when its lock is lost.
	lose context.CancelCauseFunc
	// written holds the answers to the writes so far, which a view that is opened later may not have seen yet.
	written []*unstructured.Unstructured

	mutex    sync.Mutex
	ended    bool
	warnings []string
}

// operate runs an operation once no other is under way, and anew if another gets in first.
func (r *Release) operate(ctx context.Context, exclusive bool, do func(context.Context, *operation) (*Result, error)) (result *Result, err error) {
	if err := ValidateName(r.Name); err != nil {
		return nil, err
	}
	began, op := time.Now(), &operation{Release: r}
	op.secrets.Learn(r.Secrets...)
	for again := true; again; again = errors.Is(err, store.ErrTaken) && result == nil {
		var attempt context.Context
		attempt, op.lose = context.WithCancelCause(ctx)
		if err = op.open(attempt, exclusive); err == nil {
			result, err = do(attempt, op)
		}
		op.lose(nil)
	}
	op.mutex.Lock()
	defer op.mutex.Unlock()
	if op.ended = true; result != nil {
		result.Name, result.Namespace, result.Warnings = r.Name, r.Namespace, op.warnings
		result.history, result.written = op.history, op.written
		result.Seconds = cmp.Or(result.Seconds, seconds(began))
		result.mask(&op.secrets)
	}
	return result, op.secrets.Error(err)
}

func seconds(since time.Time) float64 { return float64(time.Since(since).Milliseconds()) / 1000 }

func (op *operation) open(ctx context.Context, exclusive bool) (err error) {
	discovered := make(chan error, 1)
	go func() {
		_, err := op.Client.API(ctx)
		discovered <- err
	}()
	op.history, err = store.Load(ctx, op.Client, op.Namespace, op.Name)
	if err := cmp.Or(<-discovered, err); err != nil || !exclusive {
		return err
	}
	if op.Admit != nil {
		if err := op.Admit(ctx, op.history); err != nil {
			return err
		}
	}
	return op.awaitTurn(ctx)
}

func (op *operation) timeout() time.Duration { return cmp.Or(op.Gate.Timeout, gate.DefaultTimeout) }

func (op *operation) owner() apply.Owner { return apply.Owner{Name: op.Name, Namespace: op.Namespace} }

func (op *operation) tell(call func(Observer)) {
	op.mutex.Lock()
	defer op.mutex.Unlock()
	if op.Observer != nil && !op.ended {
		call(op.Observer)
	}
}

func (op *operation) stage(format string, arguments ...any) {
	op.tell(func(o Observer) { o.Stage(fmt.Sprintf(format, arguments...)) })
}

func (op *operation) warn(text string) {
	text = op.secrets.Text(text)
	op.mutex.Lock()
	known := op.ended || slices.Contains(op.warnings, text)
	if !known {
		op.warnings = append(op.warnings, text)
	}
	op.mutex.Unlock()
	if !known {
		op.tell(func(o Observer) { o.Warn(text) })
	}
}

// follow returns an applier with a view of the objects.
func (op *operation) follow(ctx context.Context, objects []*unstructured.Unstructured) (*apply.Applier, error) {
	request := op.Viewing
	request.Objects = objects
	view, err := op.Watcher.Watch(ctx, request)
	return &apply.Applier{Client: op.Client, View: view, Owner: op.owner(), Options: op.Options.Options, Warn: op.warn}, err
}

// current returns the revision that is in the cluster.
func (op *operation) current(ctx context.Context) (*store.Record, error) {
	entry := op.history.Current()
	if entry == nil {
		return nil, op.notFound()
	}
	return entry.Open(ctx, op.Client)
}

func (op *operation) notFound() error {
	return InputError{fmt.Errorf("release %s %w in namespace %s", op.Name, ErrNotFound, op.Namespace)}
}
