// Package parallel spreads work over goroutines, and lets them wake each other.
package parallel

import (
	"cmp"
	"runtime"
	"sync"
	"sync/atomic"
)

// Each calls do for every item, in up to so many goroutines. A panic in one is raised in the caller's.
func Each[T any](workers int, items []T, do func(int, T)) {
	var next atomic.Int64
	var panicked atomic.Pointer[any]
	var others sync.WaitGroup
	work := func() {
		for i := int(next.Add(1) - 1); i < len(items); i = int(next.Add(1) - 1) {
			do(i, items[i])
		}
	}
	for range min(workers, len(items)) - 1 {
		others.Go(func() {
			defer func() {
				if value := recover(); value != nil {
					panicked.Store(&value)
				}
			}()
			work()
		})
	}
	work()
	if others.Wait(); panicked.Load() != nil {
		panic(*panicked.Load())
	}
}

// Map calls f for each input, on every core, and returns the results in order.
// The error is that of the first input that has one.
func Map[In, Out any](inputs []In, f func(In) (Out, error)) ([]Out, error) {
	results, errs := make([]Out, len(inputs)), make([]error, len(inputs))
	var failedAt atomic.Pointer[int]
	Each(runtime.GOMAXPROCS(0), inputs, func(i int, input In) {
		if at := failedAt.Load(); at != nil && *at < i {
			return
		} else if results[i], errs[i] = f(input); errs[i] != nil {
			failedAt.CompareAndSwap(nil, new(i))
		}
	})
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	return results, nil
}
