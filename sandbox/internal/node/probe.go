package node

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// failingProbe returns the probe that the script makes fail.
func (c *container) failingProbe() *corev1.Probe {
	probes := map[string]*corev1.Probe{
		"readiness": c.spec.ReadinessProbe, "liveness": c.spec.LivenessProbe, "startup": c.spec.StartupProbe,
	}
	return cmp.Or(probes[c.run.Fail], &corev1.Probe{PeriodSeconds: 10, FailureThreshold: 3})
}

func (c *container) firstProbe(start time.Time) time.Time {
	return start.Add(time.Duration(c.failingProbe().InitialDelaySeconds) * time.Second)
}

func (c *container) failProbe(now time.Time) {
	kind, probe := c.run.Fail, c.failingProbe()
	c.status.Started, c.status.Ready = new(kind != "startup"), kind == "liveness"
	if now.Before(c.wake) {
		return
	}
	c.warn("Unhealthy", fmt.Sprintf("%s%s probe failed: %s", strings.ToUpper(kind[:1]), kind[1:], c.probeOutput(probe)))
	c.wake = now.Add(time.Duration(probe.PeriodSeconds) * time.Second)
	if c.probeFailures++; kind != "readiness" && c.probeFailures >= probe.FailureThreshold {
		c.event(corev1.EventTypeNormal, "Killing", fmt.Sprintf("Container %s failed %s probe, will be restarted", c.spec.Name, kind))
		c.exit(now, terminatedBySignal, "Error", "")
	}
}

func (c *container) probeOutput(probe *corev1.Probe) string {
	const refused = "dial tcp %[1]s:%[2]s: connect: connection refused"
	switch {
	case c.run.Status != 0:
		return fmt.Sprintf("HTTP probe failed with statuscode: %d", c.run.Status)
	case probe.HTTPGet != nil:
		return fmt.Sprintf(`Get "http://%[1]s:%[2]s%[3]s": `+refused, c.pod.address, probe.HTTPGet.Port.String(), probe.HTTPGet.Path)
	case probe.TCPSocket != nil:
		return fmt.Sprintf(refused, c.pod.address, probe.TCPSocket.Port.String())
	}
	return c.run.Output + "\n"
}
