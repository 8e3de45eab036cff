package controller

import (
	"context"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"landfall.dev/landfall/internal/parallel"
)

// fleet keeps one goroutine running for each resource of a kind.
type fleet[T client.Object] struct {
	ctx        context.Context
	controller *controller
	kind       string
	blank      func() T
	run        func(context.Context, *actor[T])

	mutex   sync.Mutex
	actors  map[types.NamespacedName]*actor[T]
	running sync.WaitGroup
}

func newFleet[T client.Object](ctx context.Context, c *controller, kind string, blank func() T, run func(context.Context, *actor[T])) *fleet[T] {
	return &fleet[T]{ctx: ctx, controller: c, kind: kind, blank: blank, run: run, actors: map[types.NamespacedName]*actor[T]{}}
}

func (f *fleet[T]) register(m manager.Manager) error {
	notOnlyStatus := predicate.Or[client.Object](predicate.GenerationChangedPredicate{}, predicate.AnnotationChangedPredicate{})
	return builder.ControllerManagedBy(m).For(f.blank(), builder.WithPredicates(notOnlyStatus)).Complete(f)
}

// Reconcile hands a resource to its goroutine. A new UID is a new resource.
func (f *fleet[T]) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	obj := f.blank()
	err := f.controller.cache.Get(ctx, request.NamespacedName, obj)
	if err != nil && !apierrors.IsNotFound(err) {
		return reconcile.Result{}, err
	}
	f.mutex.Lock()
	defer f.mutex.Unlock()
	a := f.actors[request.NamespacedName]
	if a != nil && (err != nil || a.latest().GetUID() != obj.GetUID()) {
		a.stop()
		delete(f.actors, request.NamespacedName)
		a = nil
	}
	if err == nil && a != nil {
		a.object.Store(&obj)
		a.wake()
	} else if err == nil && f.ctx.Err() == nil {
		f.actors[request.NamespacedName] = f.start(obj)
	}
	return reconcile.Result{}, nil
}

func (f *fleet[T]) start(obj T) *actor[T] {
	ctx, stop := context.WithCancel(f.ctx)
	a := &actor[T]{controller: f.controller, kind: f.kind, stop: stop, woken: parallel.NewBell()}
	a.object.Store(&obj)
	f.running.Go(func() {
		defer a.useAccount("")
		f.run(ctx, a)
		f.mutex.Lock()
		defer f.mutex.Unlock()
		if name := client.ObjectKeyFromObject(obj); f.actors[name] == nil {
			f.controller.metrics.forget(f.kind, name)
		}
	})
	return a
}

func (f *fleet[T]) each(do func(*actor[T])) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	for _, a := range f.actors {
		do(a)
	}
}

func (f *fleet[T]) wake(name types.NamespacedName) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if a := f.actors[name]; a != nil {
		a.wake()
	}
}

func (f *fleet[T]) rightsChanged(account string) {
	f.each(func(a *actor[T]) {
		if a.account.Load() == account {
			a.rightsEpoch.Add(1)
			a.wake()
		}
	})
}

func (f *fleet[T]) wait() {
	f.each(func(a *actor[T]) { a.stop() })
	f.running.Wait()
}
