package preflight

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	resourcehelper "k8s.io/component-helpers/resource"
	scheduling "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/klog/v2"

	"landfall.dev/landfall/diagnose"
	"landfall.dev/landfall/internal/apply"
	"landfall.dev/landfall/internal/field"
	"landfall.dev/landfall/internal/kube"
	"landfall.dev/landfall/object"
)

// All adds to References what takes a request for each workload, or a list of the nodes.
func (c Check) All(ctx context.Context) ([]Finding, error) {
	findings, err := c.References(ctx)
	starting := c.starting()
	if err != nil || len(starting) == 0 {
		return findings, err
	}
	refused := make([]*diagnose.Cause, len(starting))
	kube.Each(starting, func(i int, s *apply.Step) {
		if !c.rewrites(object.NewKey(object.Namespace, "", s.Key.Namespace)) {
			refused[i] = c.tryPod(ctx, s)
		}
	})
	var more []Finding
	err = c.View.Consult(ctx, func(cluster diagnose.Cluster) {
		listed, _ := cluster.List(object.Node, "")
		nodes, used := typed[corev1.Node](listed), map[string]corev1.ResourceList{}
		more = nil
		for i, s := range starting {
			if refused[i] != nil {
				more = append(more, Find(s.Object, *refused[i]))
			} else if cause := overQuota(cluster, s, used); cause != nil {
				more = append(more, Find(s.Object, *cause))
			}
			if reason := misfit(s, nodes); reason != "" {
				more = append(more, Find(s.Object, diagnose.NoNodeFits(s.Body, reason)))
			}
		}
	})
	return append(findings, more...), err
}

func typed[T any](objs []*unstructured.Unstructured) []T {
	all := make([]T, len(objs))
	for i, obj := range objs {
		_ = runtime.DefaultUnstructuredConverter.FromUnstructured(obj.Object, &all[i]) // it came from the server
	}
	return all
}

// misfit says why no node could take the pod even if it were empty.
func misfit(s *apply.Step, nodes []corev1.Node) string {
	template, _ := field.PodTemplate(s.Body)
	pod := podOf(template)
	if len(nodes) == 0 || s.Key.GroupKind() == object.DaemonSet || pod.Spec.NodeName != "" {
		return ""
	}
	reasons := map[string]int{}
	for i := range nodes {
		reason := refusalBy(&nodes[i], pod)
		if reason == "" {
			return ""
		}
		reasons[reason]++
	}
	var parts []string
	for _, reason := range slices.Sorted(maps.Keys(reasons)) {
		parts = append(parts, fmt.Sprintf("%d %s", reasons[reason], reason))
	}
	return fmt.Sprintf("0/%d nodes are available: %s.", len(nodes), strings.Join(parts, ", "))
}

func refusalBy(node *corev1.Node, pod *corev1.Pod) string {
	if matches, _ := nodeaffinity.GetRequiredNodeAffinity(pod).Match(node); !matches {
		return "node(s) didn't match Pod's node affinity/selector"
	}
	blocks := func(taint *corev1.Taint) bool { return taint.Effect != corev1.TaintEffectPreferNoSchedule }
	if taint, found := scheduling.FindMatchingUntoleratedTaint(klog.Logger{}, node.Spec.Taints, pod.Spec.Tolerations, blocks, true); found {
		return "node(s) had untolerated taint " + taint.Key
	}
	requests := requestsOf(pod)
	for _, name := range slices.Sorted(maps.Keys(requests)) {
		if wanted := requests[name]; wanted.Cmp(node.Status.Allocatable[name]) > 0 {
			return "Insufficient " + name.String()
		}
	}
	return ""
}

// requestsOf lets a limit stand for a request that is not given, as the server does.
func requestsOf(pod *corev1.Pod) corev1.ResourceList {
	requests := resourcehelper.PodLimits(pod, resourcehelper.PodResourcesOptions{})
	maps.Copy(requests, resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{}))
	return requests
}

// demand returns what all the pods of a workload count for in a quota.
func demand(obj *unstructured.Unstructured) corev1.ResourceList {
	if obj == nil {
		return nil
	}
	template, _ := field.PodTemplate(obj)
	pod, total := podOf(template), corev1.ResourceList{corev1.ResourcePods: resource.MustParse("1"), "count/pods": resource.MustParse("1")}
	for name, amount := range requestsOf(pod) {
		total[name], total["requests."+name] = amount.DeepCopy(), amount.DeepCopy()
	}
	for name, amount := range resourcehelper.PodLimits(pod, resourcehelper.PodResourcesOptions{}) {
		total["limits."+name] = amount.DeepCopy()
	}
	for name, amount := range total {
		amount.Mul(field.Of(obj).At("spec", "replicas").IntOr(1))
		total[name] = amount
	}
	return total
}

// overQuota adds the workload's growth to what its namespace has grown by so far.
func overQuota(cluster diagnose.Cluster, s *apply.Step, grown map[string]corev1.ResourceList) *diagnose.Cause {
	if grown[s.Key.Namespace] == nil {
		grown[s.Key.Namespace] = corev1.ResourceList{}
	}
	growth, before, after := grown[s.Key.Namespace], demand(s.Live), demand(s.Body)
	for name, amount := range after {
		amount.Sub(before[name])
		amount.Add(growth[name])
		growth[name] = amount
	}
	quotas, _ := cluster.List(object.ResourceQuota, s.Key.Namespace)
	for _, quota := range typed[corev1.ResourceQuota](quotas) {
		for _, name := range slices.Sorted(maps.Keys(after)) {
			hard, limited := quota.Spec.Hard[name]
			used, more := quota.Status.Used[name], growth[name]
			total := used.DeepCopy()
			if total.Add(more); limited && more.Sign() > 0 && total.Cmp(hard) > 0 && len(quota.Spec.Scopes) == 0 && quota.Spec.ScopeSelector == nil {
				const asTheServerSays = "pods is forbidden: exceeded quota: %s, requested: %[2]s=%[3]s, used: %[2]s=%[4]s, limited: %[2]s=%[5]s"
				return new(diagnose.Refusal(s.Body, fmt.Sprintf(asTheServerSays, quota.Name, name, &more, &used, &hard)))
			}
		}
	}
	return nil
}
