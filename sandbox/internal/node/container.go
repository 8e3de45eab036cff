package node

import (
	"crypto/rand"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const terminatedBySignal = 143

// container acts out one container of a pod.
type container struct {
	pod    *pod
	spec   corev1.Container
	init   bool
	status corev1.ContainerStatus
	// run is the script of the present run.
	run script
	// wake is when the next step is due. It is zero if none is.
	wake time.Time

	startedAt, pullAt     time.Time
	crashDelay, pullDelay time.Duration
	pullError             string
	probeFailures         int32
	log, previousLog      string
}

func (c *container) sidecar() bool { return c.init && c.spec.RestartPolicy != nil }

// task reports whether the container is expected to end.
func (c *container) task() bool {
	return !c.sidecar() && (c.init || c.pod.object.Spec.RestartPolicy != corev1.RestartPolicyAlways)
}

// finished reports whether the container has ended for good.
func (c *container) finished() bool {
	exit := c.status.State.Terminated
	return exit != nil && c.task() && (exit.ExitCode == 0 || c.pod.object.Spec.RestartPolicy == corev1.RestartPolicyNever)
}

// step makes at most one change that the kubelet would report.
func (c *container) step(now time.Time) {
	state := c.status.State
	switch {
	case c.finished():
		c.wake = time.Time{}
	case state.Running != nil && c.status.Image != c.spec.Image:
		c.exit(now, terminatedBySignal, "Error", "")
	case state.Running != nil:
		c.proceed(now)
	case now.Before(c.wake):
	case state.Terminated != nil:
		c.backOff(now)
	default:
		c.start(now)
	}
}

// backOff restarts at once after the first crash, and ever later after the next ones.
func (c *container) backOff(now time.Time) {
	c.status.LastTerminationState, c.previousLog = c.status.State, c.log
	delay := c.crashDelay
	if c.crashDelay = c.pod.nextDelay(delay); delay == 0 {
		c.start(now)
		return
	}
	c.warn("BackOff", fmt.Sprintf("Back-off restarting failed container %s in pod %s", c.spec.Name, c.pod.fullName()))
	c.wait("CrashLoopBackOff",
		fmt.Sprintf("back-off %s restarting failed container=%s pod=%s", delay, c.spec.Name, c.pod.fullName()), now.Add(delay))
}

func (c *container) start(now time.Time) {
	if !c.pull(now) {
		return
	}
	whole, err := scriptOf(c.pod.object, c.spec.Name)
	if err == nil {
		err = c.configure(whole)
	}
	if err != nil {
		c.warn("Failed", "Error: "+err.Error())
		c.wait("CreateContainerConfigError", err.Error(), now.Add(c.pod.backoff))
		return
	}
	if c.status.ContainerID != "" {
		c.status.RestartCount++
	}
	c.run, c.startedAt, c.probeFailures = whole.forRun(c.status.RestartCount), now, 0
	c.status.ContainerID, c.status.Image = "containerd://"+strings.ToLower(rand.Text()), c.spec.Image
	c.status.State = corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: metav1.NewTime(now)}}
	if c.log = c.run.Log; c.log != "" {
		c.log += "\n"
	}
	c.wake = c.firstProbe(now)
	switch {
	case c.run.StartError != "":
		message := startError(c.run.StartError)
		c.warn("Failed", "Error: "+message)
		c.exit(now, 128, "StartError", message)
	case c.run.Fail == "postStart":
		c.warn("FailedPostStartHook", "PostStartHook failed")
		c.event(corev1.EventTypeNormal, "Killing", "FailedPostStartHook")
		c.exit(now, terminatedBySignal, "Error", "")
	default:
		c.proceed(now)
	}
}

func startError(executable string) string {
	cause := "executable file not found in $PATH"
	if strings.Contains(executable, "/") {
		cause = "stat " + executable + ": no such file or directory"
	}
	return fmt.Sprintf("failed to create containerd task: failed to create shim task: OCI runtime create failed: "+
		"runc create failed: unable to start container process: exec: %q: %s: unknown", executable, cause)
}

// proceed lets a running container live on until now.
func (c *container) proceed(now time.Time) {
	if c.run.Fail != "" {
		c.failProbe(now)
		return
	}
	readyAt, endsAt := c.startedAt.Add(c.run.ReadyAfter.Duration), c.startedAt.Add(c.run.After.Duration)
	ends := c.run.Exit != nil || c.run.OOM || c.task()
	switch {
	case !ends || now.Before(endsAt):
		c.status.Started, c.status.Ready = new(true), !now.Before(readyAt) && (!c.init || c.sidecar())
		if c.wake = (time.Time{}); ends {
			c.wake = endsAt
		}
		if now.Before(readyAt) {
			c.wake = earliest(c.wake, readyAt)
		}
	case c.run.OOM:
		c.exit(now, 137, "OOMKilled", "")
	case c.run.Exit != nil && *c.run.Exit != 0:
		c.exit(now, *c.run.Exit, "Error", "")
	default:
		c.exit(now, 0, "Completed", "")
	}
}

func (c *container) exit(now time.Time, code int32, reason, message string) {
	c.status.State = corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{
		ExitCode: code, Reason: reason, Message: message, ContainerID: c.status.ContainerID,
		StartedAt: metav1.NewTime(c.startedAt), FinishedAt: metav1.NewTime(now),
	}}
	c.status.Started, c.status.Ready = new(false), c.init && !c.sidecar() && code == 0
	c.wake = now.Add(c.pod.backoff / 10)
}

func (c *container) wait(reason, message string, until time.Time) {
	c.status.State = corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason, Message: message}}
	c.wake = until
}

func (c *container) warn(reason, message string) { c.event(corev1.EventTypeWarning, reason, message) }

func (c *container) event(kind, reason, message string) {
	list := "containers"
	if c.init {
		list = "initContainers"
	}
	c.pod.event(fmt.Sprintf("spec.%s{%s}", list, c.spec.Name), kind, reason, message)
}

// earliest returns the earlier of two times, of which the zero time means never.
func earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}
