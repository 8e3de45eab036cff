package preflight

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	security "k8s.io/pod-security-admission/api"
	"k8s.io/pod-security-admission/policy"

	"landfall.dev/landfall/diagnose"
	"landfall.dev/landfall/internal/apply"
	"landfall.dev/landfall/internal/field"
	"landfall.dev/landfall/internal/kube"
	"landfall.dev/landfall/object"
)

// starting returns the steps that start pods.
func (c Check) starting() []*apply.Step {
	return slices.DeleteFunc(c.changed(), func(s *apply.Step) bool { return !diagnose.RunsPods(s.Body) })
}

func podOf(template field.Value) *corev1.Pod {
	pod := &corev1.Pod{}
	_ = runtime.DefaultUnstructuredConverter.FromUnstructured(template.Map(), pod) // Fields reports what is wrong
	return pod
}

func (c Check) rewrites(key object.Key) bool {
	return slices.ContainsFunc(c.Steps, func(s *apply.Step) bool { return s.Key == key && s.Action != apply.Unchanged })
}

// podSecurity asks the server about a pod that breaks its namespace's level: it may be exempt, or be mended on admission.
func (c Check) podSecurity(ctx context.Context) (findings []Finding) {
	var evaluator policy.Evaluator
	for _, s := range c.starting() {
		labels := field.Of(c.Namespace(s.Key.Namespace)).At("metadata", "labels")
		level, err := security.ParseLevel(labels.At(security.EnforceLevelLabel).Text())
		if err != nil || level == security.LevelPrivileged || len(findings) >= maxFaults {
			continue
		} else if evaluator == nil {
			evaluator, _ = policy.NewEvaluator(policy.DefaultChecks(), nil) // the library's own checks are valid
		}
		template, _ := field.PodTemplate(s.Body)
		pod := podOf(template)
		results := evaluator.EvaluatePod(security.LevelVersion{Level: level, Version: security.LatestVersion()}, &pod.ObjectMeta, &pod.Spec)
		if policy.AggregateCheckResults(results).Allowed || c.rewrites(object.NewKey(object.Namespace, "", s.Key.Namespace)) {
			continue
		} else if cause := c.tryPod(ctx, s); cause != nil && strings.Contains(cause.Reason, "PodSecurity") {
			findings = append(findings, Find(s.Object, *cause))
		}
	}
	return findings
}

// tryPod has the server admit one pod of a workload in a dry run, less the references that need not exist yet.
func (c Check) tryPod(ctx context.Context, s *apply.Step) *diagnose.Cause {
	template, _ := field.PodTemplate(s.Body)
	pod := podOf(template)
	pod.APIVersion, pod.Kind, pod.Name, pod.GenerateName = "v1", "Pod", "", "preflight-"
	pod.Spec.ServiceAccountName, pod.Spec.DeprecatedServiceAccount, pod.Spec.PriorityClassName = "", "", ""
	for _, claim := range field.Of(s.Body).At("spec", "volumeClaimTemplates").List() {
		name := claim.At("metadata", "name").Text()
		source := corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: name}}
		pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{Name: name, VolumeSource: source})
	}
	request := kube.Request{Method: http.MethodPost, Path: kube.Core("Pod").Path(s.Key.Namespace, ""), Query: url.Values{"dryRun": {"All"}}, Once: true}
	_, err := c.Client.Send(ctx, request, pod)
	if !apierrors.IsForbidden(err) || kube.Denied(err) || strings.Contains(err.Error(), "not found") {
		return nil
	}
	return new(diagnose.Refusal(s.Body, err.Error()))
}
