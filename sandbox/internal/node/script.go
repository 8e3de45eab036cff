package node

import (
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"
)

const annotationPrefix = "sandbox.landfall.dev/"

// script says how a container behaves. It is the annotation that bears the container's name.
type script struct {
	// Exit ends each run with this code, once it has lasted for After.
	Exit  *int32          `json:"exit"`
	After metav1.Duration `json:"after"`
	// Times limits the failure to the first runs.
	Times int32  `json:"times"`
	Log   string `json:"log"`
	OOM   bool   `json:"oom"`
	// StartError names an executable that the image lacks.
	StartError string          `json:"startError"`
	ReadyAfter metav1.Duration `json:"readyAfter"`
	// Fail is readiness, liveness, startup or postStart. Output and Status are what the probe gets.
	Fail   string `json:"fail"`
	Output string `json:"output"`
	Status int    `json:"status"`
	// Root makes the image's user root.
	Root bool `json:"root"`
}

func scriptOf(pod *corev1.Pod, container string) (script, error) {
	var s script
	if err := yaml.UnmarshalStrict([]byte(pod.Annotations[annotationPrefix+container]), &s); err != nil {
		return script{}, fmt.Errorf("annotation %s%s: %w", annotationPrefix, container, err)
	}
	return s, nil
}

// forRun returns the script of the run that follows the given number of restarts.
func (s script) forRun(restarts int32) script {
	if s.Times > 0 && restarts >= s.Times {
		return script{ReadyAfter: s.ReadyAfter}
	}
	return s
}

func durationOf(pod *corev1.Pod, name string, fallback time.Duration) time.Duration {
	if value, err := time.ParseDuration(pod.Annotations[annotationPrefix+name]); err == nil {
		return value
	}
	return fallback
}
