package diagnose_test

import (
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"landfall.dev/landfall/diagnose"
)

func ExampleOf() {
	pod := &unstructured.Unstructured{}
	_ = pod.UnmarshalJSON([]byte(`{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "cart"},
		"spec": {"containers": [{"name": "app", "image": "cart:v2"}]},
		"status": {"phase": "Pending", "containerStatuses": [{"name": "app", "state": {"waiting":
			{"reason": "ErrImagePull", "message": "rpc error: code = NotFound desc = cart:v2: not found"}}}]}}`))
	report := diagnose.Of(pod, diagnose.NewSnapshot([]*unstructured.Unstructured{pod}), time.Now())
	cause := report.Causes[0]
	fmt.Printf("%s: %s (%s)\n", report.Status, cause.Message, cause.Field)
	// Output: Failed: image cart:v2 not found (spec.containers[0].image)
}
