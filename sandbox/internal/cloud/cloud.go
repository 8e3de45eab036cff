// Package cloud stands in for a cloud provider: it gives claims a volume and Services an address.
package cloud

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
)

const provisioner = "sandbox.landfall.dev"

// Start makes the default StorageClass, and serves claims and Services until ctx ends.
func Start(ctx context.Context, client kubernetes.Interface) error {
	_, err := client.StorageV1().StorageClasses().Create(ctx, &storagev1.StorageClass{
		ObjectMeta:  metav1.ObjectMeta{Name: "standard", Annotations: map[string]string{"storageclass.kubernetes.io/is-default-class": "true"}},
		Provisioner: provisioner, AllowVolumeExpansion: new(true),
	}, metav1.CreateOptions{})
	if err != nil {
		return fmt.Errorf("create storage class: %w", err)
	}
	// A write that fails is tried again at the next change or resync.
	factory := informers.NewSharedInformerFactory(client, 10*time.Second)
	core := factory.Core().V1()
	if err := onChange(core.PersistentVolumeClaims().Informer(), func(claim *corev1.PersistentVolumeClaim) { provision(ctx, client, claim) }); err != nil {
		return err
	}
	if err := onChange(core.Services().Informer(), func(service *corev1.Service) { balance(ctx, client, service) }); err != nil {
		return err
	}
	factory.Start(ctx.Done())
	return nil
}

func onChange[T any](informer cache.SharedInformer, handle func(T)) error {
	_, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    func(object any) { handle(object.(T)) },
		UpdateFunc: func(_, object any) { handle(object.(T)) },
	})
	return err
}

func provision(ctx context.Context, client kubernetes.Interface, claim *corev1.PersistentVolumeClaim) {
	if claim.Spec.VolumeName != "" || claim.Annotations["volume.kubernetes.io/storage-provisioner"] != provisioner {
		return
	}
	name := "pvc-" + string(claim.UID)
	_, _ = client.CoreV1().PersistentVolumes().Create(ctx, &corev1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec: corev1.PersistentVolumeSpec{
			Capacity: claim.Spec.Resources.Requests, AccessModes: claim.Spec.AccessModes, VolumeMode: claim.Spec.VolumeMode,
			StorageClassName:       *claim.Spec.StorageClassName,
			ClaimRef:               &corev1.ObjectReference{Namespace: claim.Namespace, Name: claim.Name, UID: claim.UID},
			PersistentVolumeSource: corev1.PersistentVolumeSource{CSI: &corev1.CSIPersistentVolumeSource{Driver: provisioner, VolumeHandle: name}},
		},
	}, metav1.CreateOptions{})
}

// balance leaves alone a Service that asks for another class of load balancer.
func balance(ctx context.Context, client kubernetes.Interface, service *corev1.Service) {
	if service.Spec.Type != corev1.ServiceTypeLoadBalancer || service.Spec.LoadBalancerClass != nil || len(service.Status.LoadBalancer.Ingress) > 0 {
		return
	}
	service = service.DeepCopy()
	service.Status.LoadBalancer.Ingress = []corev1.LoadBalancerIngress{{Hostname: service.Name + "." + service.Namespace + ".invalid"}}
	_, _ = client.CoreV1().Services(service.Namespace).UpdateStatus(ctx, service, metav1.UpdateOptions{})
}
