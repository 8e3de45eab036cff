package diagnose

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"landfall.dev/landfall/internal/field"
	"landfall.dev/landfall/object"
)

const (
	// stableRun is how long a run must last for the kubelet to forget earlier crashes.
	stableRun = 10 * time.Minute
	// longestRetrial bounds how long a restarted container is doubted.
	longestRetrial = time.Minute
)

// crashed adds a cause, and reports true, if the container's last run ended
// badly and the present one, if any, has not outlived it.
func (c container) crashed() bool {
	exit, previous := c.state.At("state", "terminated"), false
	if !exit.Exists() {
		exit, previous = c.state.At("lastState", "terminated"), true
	}
	if !exit.Exists() || exit.At("exitCode").Int() == 0 && !c.service() || c.recovered(exit) {
		return false
	}
	cause := c.exitCause(exit)
	cause.Subject, cause.Retried = c.name, c.alive()
	// A container that never started has no start time.
	cause.TriedAt = exit.At("finishedAt").Time().Add(-lasted(exit))
	if cause.Crashes = int(c.state.At("restartCount").Int()); !c.state.At("state", "running").Exists() {
		cause.Crashes++
	}
	if lasted(exit) >= stableRun {
		cause.Crashes = 1
	}
	if exit.At("reason").Text() != "StartError" {
		run := Run{Pod: object.KeyOf(c.obj), Container: c.name, ID: exit.At("containerID").Text(), Previous: previous}
		// One log is enough for a cause, however many pods share it.
		if known := c.e.causeWithID(cause.ID()); known != nil && (known.Crashes >= cause.Crashes || known.AwaitsEvidence) {
			cause.Log, cause.AwaitsEvidence = known.Log, known.AwaitsEvidence
		} else {
			cause.Log, cause.AwaitsEvidence = c.e.cluster.Log(run)
		}
		if farewell := strings.TrimSpace(exit.At("message").Text()); len(cause.Log) == 0 && farewell != "" {
			cause.Log = strings.Split(farewell, "\n")
		}
	}
	if cause.Reason == "ContainerCrashed" && len(cause.Log) == 1 && strings.HasPrefix(cause.Log[0], "exec ") && cannotExecute(cause.Log[0]) {
		cause.Class, cause.Reason = Certain, "NotExecutable"
		cause.Fix = "build the image for the node's platform, and check the program's interpreter and line endings"
	}
	c.add(cause)
	return true
}

// causeWithID returns the cause with that ID and the most crashes so far.
func (e *examination) causeWithID(id string) *Cause {
	var found *Cause
	for i := range e.report.Causes {
		if cause := &e.report.Causes[i]; cause.Crashes > 0 && (found == nil || cause.Crashes > found.Crashes) && cause.ID() == id {
			found = cause
		}
	}
	return found
}

func lasted(exit field.Value) time.Duration {
	started := exit.At("startedAt").Time()
	if started.Unix() <= 0 {
		return 0
	}
	return exit.At("finishedAt").Time().Sub(started)
}

// recovered reports whether the present run has outlived the one that crashed.
func (c container) recovered(exit field.Value) bool {
	running := c.state.At("state", "running")
	if !running.Exists() {
		return false
	}
	if lasted(exit) >= stableRun {
		return true
	}
	// Times are in whole seconds, and the kubelet takes a second to notice an exit.
	outlived := running.At("startedAt").Time().Add(min(lasted(exit)+3*time.Second, longestRetrial))
	c.e.recheckAt(outlived)
	return !c.e.now.Before(outlived)
}

func (c container) exitCause(exit field.Value) Cause {
	code, reason := exit.At("exitCode").Int(), exit.At("reason").Text()
	switch reason {
	case "StartError", "ContainerCannotRun":
		return c.startError(exit.At("message").Text())
	case "OOMKilled":
		limit := "the node ran out"
		if memory := c.own.At("resources", "limits", "memory").Text(); memory != "" {
			limit = "its limit is " + memory
		}
		return Cause{
			Class: Crashing, Reason: "OOMKilled", Message: fmt.Sprintf("%s ran out of memory (OOMKilled): %s", c, limit),
			Fix: "raise the memory limit, or use less", Field: c.field("resources.limits.memory"),
		}
	}
	if cause, killed := c.killedByKubelet(exit); killed {
		return cause
	}
	if code == 0 {
		return Cause{
			Class: Crashing, Reason: "ContainerExited", Message: fmt.Sprintf("%s exited with code 0, but is meant to keep running", c),
			Fix: "run the program in the foreground, or make this a Job", Field: c.field("command"),
		}
	}
	return Cause{
		Class: Crashing, Reason: "ContainerCrashed", Message: fmt.Sprintf("%s exited with code %d%s", c, code, meaningOf(code)),
		Fix: "mend what its log shows",
	}
}

func meaningOf(code int64) string {
	switch code {
	case 126:
		return " (command not executable)"
	case 127:
		return " (command not found)"
	case 134:
		return " (aborted)"
	case 137:
		return " (killed)"
	case 139:
		return " (segmentation fault)"
	}
	return ""
}

// killedByKubelet recognises a run that a probe or a hook ended.
func (c container) killedByKubelet(exit field.Value) (Cause, bool) {
	hook := c.own.At("lifecycle", "postStart").Exists()
	if !hook && !c.own.At("livenessProbe").Exists() && !c.own.At("startupProbe").Exists() {
		return Cause{}, false
	}
	failure := c.warning(func(v event) bool {
		probeKills := strings.HasPrefix(v.message(), "Liveness") || strings.HasPrefix(v.message(), "Startup")
		return v.about(c.name) && (probeKills || v.reason() == "FailedPostStartHook")
	})
	code := exit.At("exitCode").Int()
	signalled := code == 0 || code == 137 || code == 143
	if failure.reason() == "FailedPostStartHook" && (signalled || !failure.time().Before(exit.At("startedAt").Time())) {
		return Cause{
			Class: Crashing, Reason: "PostStartHookFailed", Message: fmt.Sprintf("%s is killed because its postStart hook fails", c),
			Evidence: quote(failure.message()), Fix: "mend the hook", Field: c.field("lifecycle.postStart"),
		}, true
	}
	kind, _, _ := strings.Cut(failure.message(), " ")
	if probe := c.probe(kind); failure.Exists() && (signalled || lasted(exit) >= probe.earliestKill() && probe.earliestKill() > 0) {
		cause := probe.failing(failure)
		cause.Class, cause.Reason = Crashing, kind+"ProbeKilled"
		cause.Message = fmt.Sprintf("%s is killed because its %s probe fails: %s", c, strings.ToLower(kind), probeOutput(failure))
		return cause, true
	}
	return Cause{}, false
}

func cannotExecute(message string) bool {
	return mentions(message, "no such file or directory", "executable file not found", "exec format error", "permission denied", "is a directory")
}

func (c container) startError(message string) Cause {
	said := strings.TrimSuffix(after(after(message, "unable to start container process: "), "error during container init: "), ": unknown")
	cause := Cause{
		Class: MayHeal, Reason: "StartError", Subject: c.name, Message: fmt.Sprintf("%s cannot start: %s", c, cmp.Or(said, "the runtime gave no reason")),
		Fix: "correct what the runtime names",
	}
	switch {
	case strings.Contains(said, "exec") && !strings.Contains(said, "mount") && cannotExecute(said), mentions(said, "no command specified"):
		cause.Class, cause.Reason = Certain, "NotExecutable"
		cause.Fix, cause.Field = "correct the command, or put the program in the image", c.field("command")
	case mentions(said, "no users found", "unable to find user"):
		cause.Class, cause.Reason, cause.Fix, cause.Field = Certain, "UnknownUser", "give the image a numeric user", c.field("securityContext")
	case mentions(said, "oom-killed", "memory limit too low", "cannot allocate memory"):
		cause.Class, cause.Reason, cause.Fix, cause.Field = Crashing, "OOMKilled", "raise the memory limit", c.field("resources.limits.memory")
	case mentions(said, "not a directory", "read-only file system") && strings.Contains(said, "mount"):
		cause.Class, cause.Reason, cause.Fix, cause.Field = Certain, "InvalidMount", "correct the mountPath or subPath", c.field("volumeMounts")
	}
	return cause
}
