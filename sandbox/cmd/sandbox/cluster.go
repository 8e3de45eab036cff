package main

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"landfall.dev/landfall/sandbox/internal/cloud"
	"landfall.dev/landfall/sandbox/internal/controlplane"
	"landfall.dev/landfall/sandbox/internal/node"
)

type options struct {
	dir   string
	nodes node.Options
}

// withCluster calls use once the cluster can run pods, and stops the cluster when use returns.
func withCluster(ctx context.Context, settings options, use func(*controlplane.ControlPlane) error) error {
	plane, err := controlplane.Start(ctx, settings.dir)
	if err != nil {
		return err
	}
	defer plane.Stop()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	client, err := kubernetes.NewForConfig(plane.SystemConfig())
	if err != nil {
		return err
	}
	listener, err := plane.Listen()
	if err != nil {
		return err
	}
	if err := node.Start(ctx, client, listener, settings.nodes); err != nil {
		return err
	}
	if err := cloud.Start(ctx, client); err != nil {
		return err
	}
	err = plane.Await(ctx, "the controller manager", func(ctx context.Context) bool {
		_, err := client.CoreV1().ServiceAccounts(metav1.NamespaceDefault).Get(ctx, "default", metav1.GetOptions{})
		return err == nil
	})
	if err != nil {
		return err
	}
	return use(plane)
}
