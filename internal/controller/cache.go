package controller

import (
	"context"

	toolscache "k8s.io/client-go/tools/cache"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
)

func metadataOf(kind schema.GroupVersionKind) *metav1.PartialObjectMetadata {
	partial := &metav1.PartialObjectMetadata{}
	partial.SetGroupVersionKind(kind)
	return partial
}

// onChange calls do with each object of a kind that is added, changed or deleted. It does not wait for the first list.
func onChange(ctx context.Context, m manager.Manager, kind client.Object, do func(client.Object)) error {
	handle := func(obj any) {
		if gone, is := obj.(toolscache.DeletedFinalStateUnknown); is {
			obj = gone.Obj
		}
		do(obj.(client.Object))
	}
	informer, err := m.GetCache().GetInformer(ctx, kind, cache.BlockUntilSynced(false))
	if err == nil {
		_, err = informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{
			AddFunc: handle, DeleteFunc: handle, UpdateFunc: func(_, obj any) { handle(obj) },
		})
	}
	return err
}

// namespace returns the labels and state of a Namespace from the cache, or nil.
func (c *controller) namespace(ctx context.Context, name string) *unstructured.Unstructured {
	partial := metadataOf(schema.GroupVersionKind{Version: "v1", Kind: "Namespace"})
	if c.cache.Get(ctx, client.ObjectKey{Name: name}, partial) != nil {
		return nil
	}
	namespace := &unstructured.Unstructured{}
	namespace.SetLabels(partial.Labels)
	namespace.SetDeletionTimestamp(partial.DeletionTimestamp)
	return namespace
}

// terminating reports whether a namespace is being deleted.
func (c *controller) terminating(ctx context.Context, name string) bool {
	namespace := c.namespace(ctx, name)
	return namespace != nil && namespace.GetDeletionTimestamp() != nil
}
