package release

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"landfall.dev/landfall/gate"
	"landfall.dev/landfall/internal/apply"
	"landfall.dev/landfall/internal/mask"
	"landfall.dev/landfall/internal/store"
)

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
	load := store.LoadAhead
	if op.Controller != "" {
		load = store.Load // it is close to the server, and has many releases
	}
	op.history, err = load(ctx, op.Client, op.Namespace, op.Name)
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
