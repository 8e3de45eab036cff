package manifest

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

// Map calls f for each input, on every core, and returns the results in order.
// The error is that of the first input that has one.
func Map[In, Out any](inputs []In, f func(In) (Out, error)) ([]Out, error) {
	results, errs := make([]Out, len(inputs)), make([]error, len(inputs))
	var next atomic.Int64
	work := func() {
		for i := next.Add(1) - 1; i < int64(len(inputs)); i = next.Add(1) - 1 {
			if results[i], errs[i] = f(inputs[i]); errs[i] != nil {
				next.Store(int64(len(inputs)))
			}
		}
	}
	var others sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(inputs)) - 1 {
		others.Go(work)
	}
	work()
	others.Wait()
	for _, err := range errs {
		if err != nil {
			return nil, err
		}
	}
	return results, nil
}

// flatMap joins the objects that f finds, and stops when they are too many.
func flatMap[In, Out any](inputs []In, f func(In) ([]Out, error)) ([]Out, error) {
	var count atomic.Int64
	results, err := Map(inputs, func(input In) ([]Out, error) {
		found, err := f(input)
		if count.Add(int64(len(found))) > MaxObjects {
			return nil, TooMany("objects", MaxObjects)
		}
		return found, err
	})
	return slices.Concat(results...), err
}
