package main

import (
	"os"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"landfall.dev/landfall/internal/field"
)

// floor is the least that any tool must do: apply everything at once, and watch until the workloads are available.
func floor(file, namespace string) {
	client, generations := connect(), map[string]int64{}
	for _, obj := range put(client, namespace, string(must(os.ReadFile(file)))) {
		if obj.GetKind() == "Deployment" {
			generations[obj.GetName()] = obj.GetGeneration()
		}
	}
	until(client, "deploy", namespace, len(generations), func(obj *unstructured.Unstructured) bool {
		generation, ours := generations[obj.GetName()]
		return ours && obj.GetGeneration() >= generation && available(obj)
	})
}

func available(obj *unstructured.Unstructured) bool {
	status, wanted := field.Of(obj).At("status"), field.Of(obj).At("spec", "replicas").Int()
	return status.At("observedGeneration").Int() == obj.GetGeneration() &&
		status.At("replicas").Int() == wanted && status.At("updatedReplicas").Int() == wanted && status.At("availableReplicas").Int() == wanted
}
