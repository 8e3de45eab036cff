package release

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"landfall.dev/landfall/diagnose"
	"landfall.dev/landfall/gate"
	"landfall.dev/landfall/health"
	"landfall.dev/landfall/internal/apply"
	"landfall.dev/landfall/internal/kube"
	"landfall.dev/landfall/internal/store"
	"landfall.dev/landfall/object"
)

// helmPatience is how long Helm waits unless told otherwise, and a margin.
const helmPatience = gate.DefaultTimeout + 20*time.Second

// ErrBusy ends a wait for another run that does not finish.
var ErrBusy = errors.New("another run is still changing the release")

// awaitTurn waits for a live run to finish, and ends one that has died.
func (op *operation) awaitTurn(ctx context.Context) (err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, op.timeout()+store.DefaultLease+10*time.Second, ErrBusy)
	defer cancel()
	announced := "-"
	for busy := op.history.Busy(); busy != nil; busy = op.history.Busy() {
		holder, expires := busy.Holder()
		if holder != announced && holder == "" {
			op.stage("%s: revision %d is %s; waiting to see whether Helm is still at work", op.Name, busy.Version, busy.Status)
		} else if holder != announced && op.Client.Now().Before(expires) {
			op.stage("%s: waiting for another run (%s)", op.Name, holder)
		}
		announced = holder
		unchanged, stop := context.WithCancel(ctx)
		var watching sync.WaitGroup
		watching.Go(func() { op.history.AwaitChange(unchanged, busy); stop() })
		dead := holder == "" && op.helmHasLeft(unchanged, busy) || holder != "" && kube.Sleep(unchanged, expires.Sub(op.Client.Now()))
		stop()
		if watching.Wait(); ctx.Err() != nil {
			return context.Cause(ctx)
		} else if dead {
			op.warn(fmt.Sprintf("an earlier run of %s died before it finished; carrying on from there", op.Name))
			err = op.history.Abandon(ctx, busy)
		}
		if err == nil {
			op.history, err = store.Load(ctx, op.Client, op.Namespace, op.Name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// helmHasLeft waits until no live Helm could still be at work on a revision. Helm has no
// heartbeat, but it would have finished once nothing was left to wait for, or its time was up.
func (op *operation) helmHasLeft(ctx context.Context, busy *store.Entry) bool {
	objects, hooks, err := op.objectsOf(ctx, busy)
	if err != nil {
		return kube.Sleep(ctx, busy.Created().Add(helmPatience).Sub(op.Client.Now()))
	}
	applier, err := op.follow(ctx, apply.Unstructured(slices.Concat(hooks, objects)))
	quietFor := cmp.Or(op.Lease, store.DefaultLease)
	for quiet := (time.Time{}); err == nil; {
		var reports []diagnose.Report
		if reports, err = applier.View.Sync(ctx); err != nil {
			break
		}
		awaited := func(r diagnose.Report) bool { return !r.Fine() && r.Status != health.Missing }
		hookRuns := slices.ContainsFunc(reports[:min(len(hooks), len(reports))], func(r diagnose.Report) bool { return r.Status == health.Progressing })
		leaves := busy.Created().Add(helmPatience)
		if hookRuns {
			leaves, quiet = op.Client.Now().Add(time.Hour), time.Time{}
		} else if slices.ContainsFunc(reports[min(len(hooks), len(reports)):], awaited) {
			quiet = time.Time{}
		} else if quiet.IsZero() {
			quiet = op.Client.Now()
		}
		if !quiet.IsZero() && quiet.Add(quietFor).Before(leaves) {
			leaves = quiet.Add(quietFor)
		}
		select {
		case <-time.After(leaves.Sub(op.Client.Now())):
			return true
		case <-applier.View.Changed():
		case <-ctx.Done():
			return false
		}
	}
	return false
}

// lock takes the release, making its namespace first if that is wanted.
func (op *operation) lock(ctx context.Context, record *store.Record, create bool) (*store.Lock, error) {
	lock, err := op.history.Lock(ctx, record, op.Lease, op.lose)
	if !apierrors.IsNotFound(err) {
		if apierrors.IsForbidden(err) && strings.Contains(err.Error(), "being terminated") {
			err = InputError{fmt.Errorf("namespace %s is being deleted, so nothing can be made in it", op.Namespace)}
		}
		return lock, err
	} else if !create {
		return nil, InputError{fmt.Errorf("namespace %s does not exist; --create-namespace makes it", op.Namespace)}
	}
	request := kube.Request{Method: http.MethodPost, Path: "/api/v1/namespaces"}
	namespace := object.NewKey(object.Namespace, "", op.Namespace).Stub("v1")
	if _, err := op.Client.Send(ctx, request, namespace.Object); err != nil && !apierrors.IsAlreadyExists(err) {
		return nil, fmt.Errorf("create namespace %s: %w", op.Namespace, err)
	}
	return op.history.Lock(ctx, record, op.Lease, op.lose)
}

// locked runs do under a lock that makes no revision.
func (op *operation) locked(ctx context.Context, do func() error) error {
	lock, err := op.lock(ctx, nil, false)
	if err != nil {
		return err
	}
	return errors.Join(do(), lock.Finish(ctx))
}
