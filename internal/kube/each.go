package kube

import (
	"sync"
	"sync/atomic"
)

// workers leaves some of the client's slots free for the renewal of a lock.
const workers = maxInFlight * 3 / 4

// Each calls do for every item, as many at once as suits requests to one server.
func Each[T any](items []T, do func(int, T)) {
	var next atomic.Int64
	var group sync.WaitGroup
	for range min(workers, len(items)) {
		group.Go(func() {
			for i := int(next.Add(1) - 1); i < len(items); i = int(next.Add(1) - 1) {
				do(i, items[i])
			}
		})
	}
	group.Wait()
}
