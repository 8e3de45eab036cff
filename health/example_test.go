package health_test

import (
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"landfall.dev/landfall/health"
)

func ExampleOf() {
	database := &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "example.com/v1", "kind": "Database",
		"status": map[string]any{"phase": "ProvisioningFailed", "message": "no such instance class"},
	}}
	result := health.Of(database, time.Now())
	fmt.Println(result.Status, "-", result.Message, "-", result.Basis)
	// Output: Degraded - no such instance class - status.phase=ProvisioningFailed
}

func ExampleNewRules() {
	rules, err := health.NewRules(
		health.Rule{APIVersion: "example.com/v1", Kind: "Queue", Current: "status.lag < 100", Message: "'lag is ' + string(status.lag)"},
	)
	if err != nil {
		panic(err)
	}
	queue := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "example.com/v1", "kind": "Queue", "status": map[string]any{"lag": int64(7)}}}
	result := rules.Of(queue, time.Now())
	fmt.Println(result.Status, "-", result.Message)
	// Output: Healthy - lag is 7
}
