package watch

import (
	"context"
	"net/url"
	"strconv"
	"strings"
	"time"

	"landfall.dev/landfall/diagnose"
	"landfall.dev/landfall/internal/kube"
)

// The limits on a log tail. docs/limits.md states them.
const (
	logLines   = 20
	logBytes   = 256 << 10
	lineLength = 1000
	logTimeout = 5 * time.Second
)

func (r *reading) Log(run diagnose.Run) (lines []string, pending bool) {
	v := r.view
	if v.request.NoLogs {
		return nil, false
	}
	// A run keeps its output when it becomes the previous one.
	earlier := run
	if earlier.Previous = false; len(v.logs.known(earlier)) > 0 {
		run = earlier
	}
	return v.logs.get(r, run, func() []string {
		if lines := v.readLog(run, run.Previous); len(lines) > 0 {
			return lines
		}
		// The container may have been restarted, or its older runs removed, since its status was read.
		return v.readLog(run, !run.Previous)
	})
}

func (v *View) readLog(run diagnose.Run, previous bool) []string {
	ctx, cancel := context.WithTimeout(v.ctx, logTimeout)
	defer cancel()
	body, err := v.client.Do(ctx, kube.Request{
		Path: kube.Core("Pod").Path(run.Pod.Namespace, run.Pod.Name) + "/log", Accept: "*/*", Once: true,
		Query: url.Values{
			"container": {run.Container}, "previous": {strconv.FormatBool(previous)},
			"tailLines": {strconv.Itoa(logLines)}, "limitBytes": {strconv.Itoa(logBytes)},
		},
	})
	if kube.LacksRight(err) {
		v.note("not allowed to read logs in namespace " + run.Pod.Namespace + ", so crashes are shown without them")
	}
	// The kubelet answers 200 with this text for a run that has been removed.
	if err != nil || strings.HasPrefix(string(body), "unable to retrieve container logs") {
		return nil
	}
	return Tail(string(body))
}

// Tail returns the last lines of a log, within the limits of a report.
func Tail(log string) []string {
	var lines []string
	for line := range strings.Lines(log) {
		if line = strings.TrimRight(line, " \t\r\n"); len(line) > lineLength {
			line = strings.ToValidUTF8(line[:lineLength], "") + "…"
		}
		if line != "" {
			lines = append(lines[max(len(lines)+1-logLines, 0):], line)
		}
	}
	return lines
}
