package watch

import (
	"context"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"landfall.dev/landfall/diagnose"
	"landfall.dev/landfall/internal/field"
	"landfall.dev/landfall/internal/kube"
	"landfall.dev/landfall/internal/mask"
	"landfall.dev/landfall/object"
)

// The limits on a log tail. docs/limits.md states them.
const (
	logLines   = 20
	logBytes   = 256 << 10
	lineLength = 1000
	logTimeout = 5 * time.Second
	// maxLogs bounds the tails that a long-lived view keeps.
	maxLogs = 2000
)

type logs struct {
	mutex sync.Mutex
	tails map[diagnose.Run]*tail
}

type tail struct {
	lines   []string
	done    bool
	waiting map[listener]bool
}

func (r *reading) Log(run diagnose.Run) (lines []string, pending bool) {
	v := r.view
	if v.request.NoLogs {
		return nil, false
	}
	v.logs.mutex.Lock()
	defer v.logs.mutex.Unlock()
	// A run keeps its output when it becomes the previous one.
	earlier := run
	if earlier.Previous = false; v.logs.tails[earlier] != nil && len(v.logs.tails[earlier].lines) > 0 {
		run = earlier
	}
	t := v.logs.tails[run]
	if t == nil {
		if v.logs.tails == nil || len(v.logs.tails) >= maxLogs {
			v.logs.tails = map[diagnose.Run]*tail{}
		}
		t = &tail{waiting: map[listener]bool{}}
		v.logs.tails[run] = t
		go v.fill(t, run)
	}
	if !t.done {
		t.waiting[r.listener], r.awaitsLog = true, true
	}
	return t.lines, !t.done
}

func (v *View) fill(t *tail, run diagnose.Run) {
	secrets := make(chan *mask.Set, 1)
	go func() { secrets <- v.secretsOf(run.Pod) }()
	lines := v.readLog(run, run.Previous)
	if len(lines) == 0 {
		// The container may have been restarted, or its older runs removed, since its status was read.
		lines = v.readLog(run, !run.Previous)
	}
	lines = (<-secrets).Lines(lines)
	v.logs.mutex.Lock()
	defer v.logs.mutex.Unlock()
	t.lines, t.done = lines, true
	for l := range t.waiting {
		l.notify(nil, false)
	}
	t.waiting = nil
}

// secretsOf returns the values that a pod is given, as far as the user may read them. Programs print those as they crash.
func (v *View) secretsOf(key object.Key) *mask.Set {
	ctx, cancel := context.WithTimeout(v.ctx, logTimeout)
	defer cancel()
	secrets := &mask.Set{}
	pod, _ := v.client.Get(ctx, kube.Core("Pod"), key.Namespace, key.Name)
	secrets.Learn(pod)
	var group sync.WaitGroup
	for _, name := range field.SecretNames(field.Of(pod).At("spec")) {
		group.Go(func() {
			secret, _ := v.client.Get(ctx, kube.Core("Secret"), key.Namespace, name)
			secrets.Learn(secret)
		})
	}
	group.Wait()
	return secrets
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
