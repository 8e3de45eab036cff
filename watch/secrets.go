package watch

import (
	"cmp"
	"context"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"landfall.dev/landfall/diagnose"
	"landfall.dev/landfall/internal/field"
	"landfall.dev/landfall/internal/kube"
	"landfall.dev/landfall/internal/mask"
	"landfall.dev/landfall/object"
)

// podAt tells apart the pods that a StatefulSet gives one name.
type podAt struct {
	pod   object.Key
	tried time.Time
}

func (r *reading) diagnose(obj *unstructured.Unstructured, now time.Time) diagnose.Report {
	report := r.view.request.Of(obj, r, now)
	r.hideSecrets(&report, obj)
	return report
}

// hideSecrets masks what a pod is given in all that quotes its program: a log, last words, or the output of a probe or hook.
// Until those values have been read, the quotes are left out.
func (r *reading) hideSecrets(report *diagnose.Report, owner *unstructured.Unstructured) {
	for i := range report.Children {
		r.hideSecrets(&report.Children[i], owner)
	}
	for i := range report.Causes {
		cause, pod := &report.Causes[i], report.Key()
		if len(cause.Affected) > 0 {
			pod = cause.Affected[0]
		} else if cause.Via != nil {
			pod = *cause.Via
		}
		summary, output, _ := strings.Cut(cause.Message, ": ")
		byKubelet := strings.HasPrefix(output, "dial tcp ") || strings.HasPrefix(output, `Get "`) || strings.HasPrefix(output, "HTTP probe")
		printed := strings.Contains(summary, " probe ") && !byKubelet || strings.HasSuffix(cause.Reason, "HookFailed")
		if pod.GroupKind() != object.Pod || !printed && !cause.AwaitsEvidence && len(cause.Log) == 0 {
			continue
		}
		secrets, pending := r.view.secrets.get(r, podAt{pod, cause.TriedAt}, func() *mask.Set { return r.view.secretsOf(pod, owner) })
		if !pending {
			cause.Message, cause.Evidence, cause.Log = secrets.Text(cause.Message), secrets.Lines(cause.Evidence), secrets.Lines(cause.Log)
		} else if cause.Evidence, cause.Log, cause.AwaitsEvidence = nil, nil, true; printed {
			cause.Message = summary
		}
	}
}

// secretsOf returns the values that a pod is given, as far as they may be read.
func (v *View) secretsOf(pod object.Key, owner *unstructured.Unstructured) *mask.Set {
	ctx, cancel := context.WithTimeout(v.ctx, logTimeout)
	defer cancel()
	read := func(kind, name string) (obj *unstructured.Unstructured) {
		if v.watcher.options.ClusterWide { // which may have no right but to watch
			obj, _ = v.Object(ctx, object.Key{Kind: kind, Namespace: pod.Namespace, Name: name})
		} else {
			obj, _ = v.client.Get(ctx, kube.Core(kind), pod.Namespace, name)
		}
		return obj
	}
	secrets, whole := &mask.Set{}, read("Pod", pod.Name)
	secrets.Learn(whole)
	template, _ := field.PodTemplate(cmp.Or(whole, owner)) // the pod may be gone
	kube.Each(field.SecretNames(template.At("spec")), func(_ int, name string) { secrets.Learn(read("Secret", name)) })
	return secrets
}

// Mask hides in a text the values that the view has hidden in its reports.
func (v *View) Mask(text string) string {
	v.secrets.mutex.Lock()
	defer v.secrets.mutex.Unlock()
	for _, a := range v.secrets.answers {
		if a.value != nil {
			text = a.value.Text(text)
		}
	}
	return text
}
