package controller

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "landfall.dev/landfall/api/v1alpha1"
	"landfall.dev/landfall/diagnose"
	"landfall.dev/landfall/health"
	"landfall.dev/landfall/internal/release"
)

const (
	maxStarting = 32
	// startingTime is the longest that a job counts as starting. It may be waiting for a lock or a slow source.
	startingTime = 2 * time.Second
)

// job is a task under way, in a goroutine of its own so that a newer one can pre-empt it.
type job struct {
	*task
	rightsEpoch int64
	began       time.Time
	preempt     func()
	wake        func()
	// waiting frees its place among the jobs that are starting.
	waiting func()
	done    chan struct{}
	result  *release.Result
	err     error

	mutex   sync.Mutex
	title   string
	reports []diagnose.Report
}

func (r *releaseActor) start(ctx context.Context, engine *release.Release, t *task) {
	preempted := make(chan struct{})
	j := &job{
		task: t, rightsEpoch: r.rightsEpoch.Load(), began: time.Now(), title: "preparing",
		preempt: sync.OnceFunc(func() { close(preempted) }), wake: r.wake, done: make(chan struct{}),
	}
	own := *engine
	own.Preempt, own.Observer = preempted, j
	r.job = j
	r.live.drop()
	go func() {
		defer j.wake()
		defer close(j.done)
		defer func() {
			// One tenant's chart must not end the controller for all.
			if panicked := recover(); panicked != nil {
				j.err = fmt.Errorf("internal error: %v", panicked)
			}
		}()
		r.deploying.Add(1)
		defer r.deploying.Add(-1)
		j.waiting = r.starting.enter(ctx)
		defer j.waiting()
		j.result, j.err = t.do(ctx, &own)
	}()
}

func (j *job) ended() bool {
	select {
	case <-j.done:
		return true
	default:
		return false
	}
}

// Stage implements release.Observer.
func (j *job) Stage(title string) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	j.title = title
}

// Warn implements release.Observer. The result has the warnings too.
func (j *job) Warn(string) {}

// Reports implements release.Observer. Mere progress does not wake the release each time.
func (j *job) Reports(reports []diagnose.Report) {
	j.waiting()
	j.mutex.Lock()
	before := j.reports
	j.reports = reports
	if j.mutex.Unlock(); troubled(reports) || troubled(before) {
		j.wake()
	}
}

func troubled(reports []diagnose.Report) bool {
	return slices.ContainsFunc(reports, func(r diagnose.Report) bool { return !r.Fine() && len(r.Causes) > 0 })
}

func (j *job) progress(status statusEditor, alarm *alarm) verdict {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	alarm.after(progressPause)
	v := verdict{phase: string(health.Progressing), reason: string(health.Progressing), message: j.title, reconciling: true, onlyProgress: !troubled(j.reports)}
	if j.reports != nil {
		if running := status.observe(j.reports); !v.onlyProgress {
			v.message = running.message
		}
	}
	status.set(api.Released, metav1.ConditionUnknown, v.reason, j.title)
	return v
}
