package recording

import (
	"context"
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

func (p *Player) snapshot(ctx context.Context, scenario Scenario) (*Recording, error) {
	recording := &Recording{APIVersion: "v1", Kind: "List", Logs: map[string]string{}}
	for _, kind := range scenario.kinds() {
		list, err := p.resource(kind, scenario.Name).List(ctx, metav1.ListOptions{})
		if err != nil {
			return nil, fmt.Errorf("list %s: %w", kind.Kind, err)
		}
		for _, item := range list.Items {
			if identify(&item) != "ConfigMap/kube-root-ca.crt" {
				item.SetManagedFields(nil)
				recording.Items = append(recording.Items, item)
			}
		}
	}
	pods, err := itemsOfKind[corev1.Pod](recording.Items, "Pod")
	if err != nil {
		return nil, err
	}
	for _, pod := range pods {
		p.readLogs(ctx, pod, recording.Logs)
	}
	recording.RecordedAt = time.Now().UTC().Truncate(time.Second)
	return recording, nil
}

// kinds returns the kinds of the scenario's objects and of those that they give rise to.
func (s Scenario) kinds() []schema.GroupVersionKind {
	var kinds []schema.GroupVersionKind
	add := func(kind schema.GroupVersionKind) {
		if kind.Kind != "Namespace" && !slices.Contains(kinds, kind) {
			kinds = append(kinds, kind)
		}
	}
	// The workload comes last in a manifest, and first in a recording.
	for _, object := range slices.Backward(s.Objects) {
		add(object.GroupVersionKind())
	}
	switch kinds[0].Kind {
	case "Deployment":
		add(appsv1.SchemeGroupVersion.WithKind("ReplicaSet"))
	case "StatefulSet", "DaemonSet":
		add(appsv1.SchemeGroupVersion.WithKind("ControllerRevision"))
	}
	add(corev1.SchemeGroupVersion.WithKind("Pod"))
	add(corev1.SchemeGroupVersion.WithKind("Event"))
	return kinds
}

func (p *Player) readLogs(ctx context.Context, pod corev1.Pod, logs map[string]string) {
	read := func(key string, options corev1.PodLogOptions) {
		// A container that has not run has no log, which the server reports as an error.
		if text, err := p.typed.CoreV1().Pods(pod.Namespace).GetLogs(pod.Name, &options).DoRaw(ctx); err == nil {
			logs[key] = string(text)
		}
	}
	for _, container := range containerStatuses(pod) {
		key := pod.Name + "/" + container.Name
		if container.ContainerID != "" {
			read(key, corev1.PodLogOptions{Container: container.Name})
		}
		if container.LastTerminationState.Terminated != nil {
			read(key+"/previous", corev1.PodLogOptions{Container: container.Name, Previous: true})
		}
	}
}

func containerStatuses(pod corev1.Pod) []corev1.ContainerStatus {
	return slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses)
}

func itemsOfKind[T any](items []unstructured.Unstructured, kind string) ([]T, error) {
	var objects []T
	for _, item := range items {
		if item.GetKind() != kind {
			continue
		}
		var object T
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(item.Object, &object); err != nil {
			return nil, fmt.Errorf("read %s: %w", identify(&item), err)
		}
		objects = append(objects, object)
	}
	return objects, nil
}
