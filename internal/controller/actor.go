package controller

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"landfall.dev/landfall/health"
	"landfall.dev/landfall/internal/kube"
	"landfall.dev/landfall/internal/parallel"
	"landfall.dev/landfall/watch"
)

// actor is the part of one resource's goroutine that all kinds share.
type actor[T client.Object] struct {
	*controller
	kind   string
	stop   func()
	woken  parallel.Bell
	object atomic.Pointer[T]
	// account is the user name of its service account, and rightsEpoch counts the changes to what that may do.
	account     atomic.Value
	rightsEpoch atomic.Int64
	publisher
	alarm alarm
	rules held[*health.Rules]
}

func (a *actor[T]) latest() T { return *a.object.Load() }

func (a *actor[T]) log() logr.Logger {
	return a.Log.WithValues("kind", a.kind, "namespace", a.latest().GetNamespace(), "name", a.latest().GetName())
}

func (a *actor[T]) wake() { a.woken.Ring() }

// errorPause is the wait before a step that could not reach the cluster is run again.
const errorPause = 5 * time.Second

// loop runs step whenever the resource, or something in one of the two views that step returns, has changed.
func (a *actor[T]) loop(ctx context.Context, step func() (first, second *watch.View)) {
	changes := func(view *watch.View) <-chan struct{} {
		if view == nil {
			return nil
		}
		return view.Changed()
	}
	for ctx.Err() == nil {
		a.alarm = alarm{}
		began := time.Now()
		first, second := a.survive(step)
		// Resting in proportion keeps a large release from being judged anew for every event.
		kube.Sleep(ctx, min(time.Since(began), 20*time.Millisecond))
		var ringing <-chan time.Time
		if !a.alarm.at.IsZero() {
			ringing = time.After(time.Until(a.alarm.at))
		}
		select {
		case <-ctx.Done():
		case <-a.woken:
		case <-ringing:
		case <-changes(first):
		case <-changes(second):
		}
	}
}

// survive keeps a fault that one resource brings out from ending the controller for all.
func (a *actor[T]) survive(step func() (first, second *watch.View)) (first, second *watch.View) {
	defer func() {
		if panicked := recover(); panicked != nil {
			a.log().Error(fmt.Errorf("%v", panicked), "internal error", "stack", string(debug.Stack()))
			a.alarm.after(12 * errorPause)
		}
	}()
	return step()
}

func (a *actor[T]) useAccount(account string) {
	if before, _ := a.account.Swap(account).(string); before != account {
		a.rights.use(account, 1)
		a.rights.use(before, -1)
	}
}
