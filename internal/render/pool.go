package render

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"os/exec"
	"slices"
	"sync"
	"time"

	"landfall.dev/landfall/internal/manifest"
)

// The limits on rendering in a worker. docs/limits.md states them.
const (
	maxWorkerMemory = 512 << 20
	maxWorkerOutput = 64 << 20
	defaultTime     = 30 * time.Second
	maxWorkers      = 4
	// maxIdle is how long a worker is kept for the next order.
	maxIdle = 20 * time.Second
)

// ErrWorkerLost is the error for a worker that ended for no fault of the source's.
var ErrWorkerLost = errors.New("the process that renders it has ended")

// Workers are the processes that render tenants' sources.
type Workers struct {
	// Time bounds one rendering, less the waits for the cluster.
	Time time.Duration

	places chan struct{}
	// shares keep the namespaces that hash to one of them from taking more than half of the places.
	shares [64]chan struct{}
	mutex  sync.Mutex
	idle   []*worker
}

// NewWorkers starts no process yet. Each one ends by itself soon after its last order.
func NewWorkers() *Workers {
	w := &Workers{Time: defaultTime, places: make(chan struct{}, maxWorkers)}
	for i := range w.shares {
		w.shares[i] = make(chan struct{}, maxWorkers/2)
	}
	return w
}

type worker struct {
	process *exec.Cmd
	orders  *json.Encoder
	output  *io.LimitedReader
	replies *json.Decoder
	expiry  *time.Timer
}

func (w *Workers) take() (*worker, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for len(w.idle) > 0 {
		last := w.idle[len(w.idle)-1]
		if w.idle = slices.Delete(w.idle, len(w.idle)-1, len(w.idle)); last.expiry.Stop() {
			return last, nil
		}
	}
	program, err := os.Executable()
	process := exec.Command(program, workerFlag)
	process.Env = []string{"GOMAXPROCS=2", "MALLOC_ARENA_MAX=1"} // threads count as memory
	input, inputErr := process.StdinPipe()
	output, outputErr := process.StdoutPipe()
	if err := errors.Join(err, inputErr, outputErr, process.Start()); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrWorkerLost, err)
	}
	limited := &io.LimitedReader{R: output}
	return &worker{process: process, orders: json.NewEncoder(input), output: limited, replies: json.NewDecoder(limited)}, nil
}

func (w *Workers) giveBack(done *worker) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	done.expiry, w.idle = time.AfterFunc(maxIdle, func() { done.end() }), append(w.idle, done)
}

func (w *worker) kill() { _ = w.process.Process.Kill() } // it may have ended already

func (w *worker) end() (exitCode int) {
	w.kill()
	_ = w.process.Wait() // the code says the same
	return w.process.ProcessState.ExitCode()
}

// run has a worker carry out an order, once one is free.
func (w *Workers) run(ctx context.Context, given order) (reply, error) {
	for _, places := range []chan struct{}{w.shares[crc32.ChecksumIEEE([]byte(given.Target.Namespace))%uint32(len(w.shares))], w.places} {
		select {
		case places <- struct{}{}:
			defer func() { <-places }()
		case <-ctx.Done():
			return reply{}, ctx.Err()
		}
	}
	taken, err := w.take()
	if err != nil {
		return reply{}, err
	}
	disarm := context.AfterFunc(ctx, taken.kill)
	outcome, left, err := taken.converse(ctx, given, w.Time)
	if disarm() && err == nil && left > 0 {
		w.giveBack(taken)
		return outcome, nil
	}
	switch code := taken.end(); {
	case ctx.Err() != nil:
		return outcome, ctx.Err()
	case code == exitCrashed:
		return outcome, manifest.TooLarge("the memory that rendering takes", maxWorkerMemory)
	case left <= 0:
		return outcome, fmt.Errorf("the time that rendering takes is over the limit of %s", w.Time)
	case taken.output.N <= 0:
		return outcome, manifest.TooLarge("the size of what is rendered", maxWorkerOutput)
	}
	return outcome, fmt.Errorf("%w: %s", ErrWorkerLost, taken.process.ProcessState)
}

// converse answers a worker's questions until it gives the outcome, or its time is up.
func (w *worker) converse(ctx context.Context, next order, left time.Duration) (reply, time.Duration, error) {
	w.output.N = maxWorkerOutput
	for target := next.Target.cluster; ; {
		var got reply
		began, limit := time.Now(), time.AfterFunc(left, w.kill)
		err := w.orders.Encode(next)
		if err == nil {
			err = w.replies.Decode(&got)
		}
		limit.Stop()
		switch next, left = (order{}), left-time.Since(began); {
		case err != nil || got.Asks == nil && !got.AsksServed:
			return got, left, err
		case got.AsksServed:
			next.Served, err = target.served(ctx)
		default:
			next.Found, err = target.find(ctx, *got.Asks)
		}
		if err != nil {
			next.Error = err.Error()
		}
	}
}
