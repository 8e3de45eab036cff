package diagnose

import (
	"fmt"
	"slices"

	"github.com/distribution/reference"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"landfall.dev/landfall/internal/field"
	"landfall.dev/landfall/object"
)

// Foresee returns the causes that obj, as written in a manifest, would run into once applied.
func Foresee(obj *unstructured.Unstructured, cluster Cluster) []Cause {
	root := field.Of(obj)
	var causes []Cause
	need := func(kind schema.GroupKind, namespace, name, at string) {
		ref := podReference{target: object.NewKey(kind, namespace, name), field: at}
		if name != "" {
			causes = append(causes, unmetOf(cluster, ref)...)
		}
	}
	if obj.GroupVersionKind().GroupKind() == object.Claim && !root.At("spec", "volumeName").Exists() {
		need(object.StorageClass, "", root.At("spec", "storageClassName").Text(), "spec.storageClassName")
	}
	spec, path := podSpec(obj)
	if !spec.Exists() {
		return causes
	}
	templates := root.At("spec", "volumeClaimTemplates")
	for i, claim := range templates.List() {
		need(object.StorageClass, "", claim.At("spec", "storageClassName").Text(), fmt.Sprintf("spec.volumeClaimTemplates[%d].spec.storageClassName", i))
	}
	if account := spec.At("serviceAccountName").Text(); account != "default" {
		need(object.ServiceAccount, obj.GetNamespace(), account, path+".serviceAccountName")
	}
	need(object.PriorityClass, "", spec.At("priorityClassName").Text(), path+".priorityClassName")
	need(object.RuntimeClass, "", spec.At("runtimeClassName").Text(), path+".runtimeClassName")
	causes = append(causes, unmetOf(cluster, slices.DeleteFunc(referencesOf(spec, path, obj.GetNamespace()), func(ref podReference) bool {
		return ref.target.Name == "kube-root-ca.crt" // published in every namespace
	})...)...)
	causes = append(causes, faultyContainers(obj, spec, path)...)
	if !RunsPods(obj) {
		for i := range causes {
			causes[i].Class = Advisory
		}
	}
	return Merge(causes)
}

// RunsPods reports whether applying obj starts pods at once.
func RunsPods(obj *unstructured.Unstructured) bool {
	template, _ := field.PodTemplate(obj)
	spec := field.Of(obj).At("spec")
	return template.Exists() && obj.GetKind() != "CronJob" && spec.At("replicas").IntOr(1) > 0 && !spec.At("suspend").True() && !spec.At("paused").True()
}

func unmetOf(cluster Cluster, refs ...podReference) []Cause {
	var causes []Cause
	for _, ref := range refs {
		if cause, known := ref.unmet(cluster); cause != nil && known {
			causes = append(causes, *cause)
		}
	}
	return causes
}

func faultyContainers(obj *unstructured.Unstructured, spec field.Value, path string) []Cause {
	var causes []Cause
	imageIsFilledIn := obj.GetAnnotations()["image.openshift.io/triggers"] != ""
	for _, list := range []string{"initContainers", "containers"} {
		for i, container := range spec.At(list).List() {
			at, image := fmt.Sprintf("%s.%s[%d].", path, list, i), container.At("image").Text()
			if _, err := reference.ParseNormalizedNamed(image); err != nil && image != "" && !imageIsFilledIn {
				cause := invalidImage(image, err.Error())
				cause.Field = at + "image"
				causes = append(causes, cause)
			}
			setting := func(name string) field.Value {
				if own := container.At("securityContext", name); own.Exists() {
					return own
				}
				return spec.At("securityContext", name)
			}
			if setting("runAsNonRoot").True() && setting("runAsUser").IntOr(-1) == 0 {
				causes = append(causes, runsAsRoot(container.At("name").Text(), "runAsUser 0 breaks non-root policy (runAsNonRoot)", at+"securityContext"))
			}
		}
	}
	return causes
}

// NoNodeFits returns the cause for a workload that no node can take, for the reason given.
func NoNodeFits(obj *unstructured.Unstructured, reason string) Cause {
	_, path := podSpec(obj)
	return noNodeFits(reason, path+".")
}
