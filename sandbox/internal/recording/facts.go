package recording

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Facts states what the recording says as sorted lines, such as "Pod app waiting ErrImagePull: …".
func (r *Recording) Facts() ([]string, error) {
	pods, err := itemsOfKind[corev1.Pod](r.Items, "Pod")
	if err != nil {
		return nil, err
	}
	events, err := itemsOfKind[corev1.Event](r.Items, "Event")
	if err != nil {
		return nil, err
	}
	var facts []string
	for _, item := range r.Items {
		facts = append(facts, objectFacts(item)...)
	}
	for _, pod := range pods {
		facts = append(facts, podFacts(pod)...)
	}
	for _, event := range events {
		facts = append(facts, fact("Event", event.ReportingController, event.InvolvedObject.FieldPath,
			event.Type, explain(event.Reason, event.Message)))
	}
	for key, text := range r.Logs {
		facts = append(facts, fmt.Sprintf("Log %s %q", key, text))
	}
	slices.Sort(facts)
	return slices.Compact(facts), nil
}

func objectFacts(object unstructured.Unstructured) []string {
	var facts []string
	if object.GetDeletionTimestamp() != nil {
		facts = append(facts, fact(object.GetKind(), "deleted"))
	}
	conditions, _, _ := unstructured.NestedSlice(object.Object, "status", "conditions")
	for _, condition := range conditions {
		field := func(name string) string {
			fields, _ := condition.(map[string]any)
			value, _ := fields[name].(string)
			return value
		}
		facts = append(facts,
			fact(object.GetKind(), "condition", field("type"), field("status"), explain(field("reason"), field("message"))))
	}
	return facts
}

func podFacts(pod corev1.Pod) []string {
	facts := []string{fact("Pod phase", string(pod.Status.Phase), explain(pod.Status.Reason, pod.Status.Message))}
	for _, container := range containerStatuses(pod) {
		subject := "Pod " + container.Name
		facts = append(facts,
			fact(subject, describe(container.State)),
			fact(subject, "last", describe(container.LastTerminationState)),
			fmt.Sprintf("%s restarts %d", subject, container.RestartCount),
			fmt.Sprintf("%s ready=%t started=%t", subject, container.Ready, container.Started != nil && *container.Started))
	}
	return facts
}

func describe(state corev1.ContainerState) string {
	switch {
	case state.Running != nil:
		return "running"
	case state.Waiting != nil:
		return "waiting " + explain(state.Waiting.Reason, state.Waiting.Message)
	case state.Terminated != nil:
		return fmt.Sprintf("terminated %d %s", state.Terminated.ExitCode, explain(state.Terminated.Reason, state.Terminated.Message))
	}
	return "none"
}

func explain(reason, message string) string {
	if message == "" {
		return reason
	}
	return reason + ": " + message
}

func fact(words ...string) string {
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " ")
}
