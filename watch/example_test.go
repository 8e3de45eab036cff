package watch_test

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/tools/clientcmd"

	"landfall.dev/landfall/internal/testcluster"
	"landfall.dev/landfall/object"
	"landfall.dev/landfall/watch"
)

func ExampleView_Await() {
	config, err := clientcmd.BuildConfigFromFlags("", testcluster.Kubeconfig())
	if err != nil {
		panic(err)
	}
	watcher, err := watch.New(config, watch.Options{})
	if err != nil {
		panic(err)
	}
	ctx, stop := context.WithCancel(context.Background())
	defer stop() // ends the watches
	service := object.NewKey(object.Service, "default", "kubernetes").Stub("v1")
	view, err := watcher.Watch(ctx, watch.Request{Objects: []*unstructured.Unstructured{service}})
	if err != nil {
		panic(err)
	}
	verdict, err := view.Await(ctx, watch.Wait{})
	fmt.Println(verdict.Outcome, verdict.Reports[0].Status, err)
	// Output: Passed Healthy <nil>
}
