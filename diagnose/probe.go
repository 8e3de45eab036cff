package diagnose

import (
	"fmt"
	"reflect"
	"strings"
	"time"

	"landfall.dev/landfall/internal/field"
)

// unprobedTrial is how long a container with no readiness probe must stay up.
const unprobedTrial = 5 * time.Second

// probe is one of a container's probes.
type probe struct {
	field.Value
	container container
	// kind is Readiness, Liveness or Startup, as the kubelet's Events spell it.
	kind string
}

func (c container) probe(kind string) probe {
	return probe{c.own.At(strings.ToLower(kind) + "Probe"), c, kind}
}

func (p probe) seconds(name string, fallback int64) time.Duration {
	return time.Duration(p.At(name).IntOr(fallback)) * time.Second
}

func (p probe) period() time.Duration { return p.seconds("periodSeconds", 10) }

// firstResult is the latest time after the start at which the probe has run once.
func (p probe) firstResult() time.Duration { return p.seconds("initialDelaySeconds", 0) + p.period() }

func (p probe) earliestKill() time.Duration {
	return p.seconds("initialDelaySeconds", 0) + p.period()*time.Duration(p.At("failureThreshold").IntOr(3)-1)
}

func (p probe) sameCheckAs(other probe) bool {
	for _, handler := range []string{"httpGet", "tcpSocket", "exec", "grpc"} {
		if !reflect.DeepEqual(p.At(handler).Raw(), other.At(handler).Raw()) {
			return false
		}
	}
	return true
}

// lastFailure returns the probe's latest failure in the container's present run.
func (p probe) lastFailure() event {
	c := p.container
	if !p.Exists() {
		return event{}
	}
	return c.warning(func(v event) bool {
		return v.reason() == "Unhealthy" && v.about(c.name) && strings.HasPrefix(v.message(), p.kind) && !v.time().Before(c.startedAt())
	})
}

func (p probe) failing(failure event) Cause {
	name := strings.ToLower(p.kind)
	cause := Cause{
		Class: Undecidable, Reason: p.kind + "ProbeFailing", Subject: p.container.name,
		Message: fmt.Sprintf("the %s probe of %s fails: %s", name, p.container, probeOutput(failure)),
		Fix:     "check the probe against what the program serves, or give it longer", Field: p.container.field(name + "Probe"),
	}
	if strings.Contains(cause.Message, "connection refused") {
		cause.Fix = "if the program is not just slow to start, make the probe's port the one that it listens on"
	}
	return cause
}

func probeOutput(failure event) string {
	_, output, _ := strings.Cut(failure.message(), ":")
	if output = strings.TrimSpace(output); output == "" {
		return "its command exits with an error"
	}
	return output
}

func (c container) startedAt() time.Time { return c.state.At("state", "running", "startedAt").Time() }

// probes explains a running container.
func (c container) probes() {
	if !c.state.At("ready").True() {
		for _, kind := range []string{"Readiness", "Startup"} {
			if probe := c.probe(kind); kind == "Readiness" || !c.state.At("started").True() {
				if failure := probe.lastFailure(); failure.Exists() {
					c.add(probe.failing(failure))
					return
				}
			}
		}
	}
	// A young container may be ready and yet be on its way to a kill.
	liveness := c.probe("Liveness")
	if !liveness.Exists() || c.e.now.After(c.startedAt().Add(liveness.earliestKill()+liveness.period()+longestRetrial)) {
		return
	}
	if c.state.At("ready").True() && liveness.sameCheckAs(c.probe("Readiness")) {
		return
	}
	failure := liveness.lastFailure()
	forgiven := failure.time().Add(liveness.period() + liveness.seconds("timeoutSeconds", 1) + 2*time.Second)
	if failure.Exists() && c.e.now.Before(forgiven) {
		c.e.recheckAt(forgiven)
		c.add(liveness.failing(failure))
	}
}

// noteTrials records how long the pod's containers must stay up, where being
// ready proves little: with no readiness probe, or with a liveness probe that
// checks something else and is about to run.
func (p pod) noteTrials() {
	for _, c := range p.containers() {
		if !c.service() || c.startedAt().IsZero() {
			continue
		}
		trial, readiness, liveness := Trial{Start: c.startedAt()}, c.probe("Readiness"), c.probe("Liveness")
		if liveness.Exists() && !liveness.sameCheckAs(readiness) && liveness.firstResult() <= unprobedTrial {
			trial.Length = liveness.firstResult() + time.Second
		}
		if !readiness.Exists() {
			trial.Length = max(trial.Length, unprobedTrial)
		}
		if trial.Length > 0 && trial.end().After(p.e.report.Trial.end()) {
			p.e.report.Trial = trial
		}
	}
}
