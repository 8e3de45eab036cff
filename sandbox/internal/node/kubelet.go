// Package node simulates kubelets. No container runs: each follows a script in its pod's
// annotations, and the pod's status, Events and logs say what a real kubelet would.
package node

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	listers "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/record"
	"k8s.io/client-go/util/workqueue"
)

const workers = 16

// Options describe the nodes.
type Options struct {
	Count int
	// Backoff is the first delay after a crash or a failed pull.
	Backoff time.Duration
}

// Kubelet stands in for the kubelets of all nodes.
type Kubelet struct {
	ctx     context.Context
	client  kubernetes.Interface
	backoff time.Duration
	nodes   map[string]*corev1.Node
	events  record.EventRecorder
	lister  listers.PodLister
	queue   workqueue.TypedDelayingInterface[cache.ObjectName]

	mutex       sync.Mutex
	pods        map[cache.ObjectName]*pod
	lastAddress netip.Addr
}

// Start registers the nodes and runs their pods until ctx ends. Logs are served on listener.
func Start(ctx context.Context, client kubernetes.Interface, listener net.Listener, options Options) error {
	broadcaster := record.NewBroadcaster(record.WithContext(ctx))
	broadcaster.StartRecordingToSink(&typedcore.EventSinkImpl{Interface: client.CoreV1().Events("")})
	factory := informers.NewSharedInformerFactoryWithOptions(client, 0,
		informers.WithTweakListOptions(func(o *metav1.ListOptions) { o.FieldSelector = "spec.nodeName!=" }))
	k := &Kubelet{
		ctx: ctx, client: client, backoff: options.Backoff,
		events: broadcaster.NewRecorder(scheme.Scheme, corev1.EventSource{Component: "kubelet"}),
		lister: factory.Core().V1().Pods().Lister(),
		queue:  workqueue.NewTypedDelayingQueue[cache.ObjectName](),
		pods:   map[cache.ObjectName]*pod{}, lastAddress: netip.MustParseAddr("10.244.0.1"),
	}
	if err := k.register(options.Count, listener.Addr().(*net.TCPAddr).Port); err != nil {
		return fmt.Errorf("register nodes: %w", err)
	}
	enqueue := func(object any) {
		if name, err := cache.DeletionHandlingObjectToName(object); err == nil {
			k.queue.Add(name)
		}
	}
	_, err := factory.Core().V1().Pods().Informer().AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc: enqueue, DeleteFunc: enqueue, UpdateFunc: func(_, object any) { enqueue(object) },
	})
	factory.Start(ctx.Done())
	for range workers {
		go k.work()
	}
	go func() { _ = http.Serve(listener, k.logHandler()) }() // ends when the listener closes
	context.AfterFunc(ctx, func() {
		k.queue.ShutDown()
		_ = listener.Close()
	})
	return err
}

func (k *Kubelet) work() {
	for {
		name, closed := k.queue.Get()
		if closed {
			return
		}
		if err := k.sync(name); err != nil && !apierrors.IsNotFound(err) {
			k.queue.AddAfter(name, 200*time.Millisecond)
		}
		k.queue.Done(name)
	}
}

func (k *Kubelet) sync(name cache.ObjectName) error {
	object, _ := k.lister.Pods(name.Namespace).Get(name.Name)
	p := k.track(name, object)
	if p == nil {
		return nil
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	now := time.Now()
	p.object = object
	if wake := p.step(now); !wake.IsZero() {
		k.queue.AddAfter(name, wake.Sub(now))
	}
	pods := k.client.CoreV1().Pods(name.Namespace)
	// As with a real kubelet, only news is reported, so that what others write stays.
	if status := p.status(now); !equality.Semantic.DeepEqual(withoutTimes(status), p.reported) {
		updated := *object
		updated.Status = *status
		if _, err := pods.UpdateStatus(k.ctx, &updated, metav1.UpdateOptions{}); err != nil {
			return err
		}
		p.reported = withoutTimes(status)
	}
	if grace := object.DeletionGracePeriodSeconds; grace == nil || *grace == 0 {
		return nil
	}
	return pods.Delete(k.ctx, name.Name, metav1.DeleteOptions{
		GracePeriodSeconds: new(int64(0)), Preconditions: metav1.NewUIDPreconditions(string(object.UID)),
	})
}

func withoutTimes(status *corev1.PodStatus) *corev1.PodStatus {
	status = status.DeepCopy()
	for i := range status.Conditions {
		status.Conditions[i].LastTransitionTime = metav1.Time{}
	}
	return status
}

// track returns the actor for object, or nil if it is gone or on a node that is not simulated.
func (k *Kubelet) track(name cache.ObjectName, object *corev1.Pod) *pod {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	if object == nil || k.nodes[object.Spec.NodeName] == nil {
		delete(k.pods, name)
		return nil
	}
	if known := k.pods[name]; known == nil || known.object.UID != object.UID {
		k.lastAddress = k.lastAddress.Next()
		k.pods[name] = newPod(k, object, k.lastAddress.String(), time.Now())
	}
	return k.pods[name]
}
