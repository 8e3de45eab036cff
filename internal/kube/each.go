package kube

import "landfall.dev/landfall/internal/parallel"

// workers leaves some of the client's slots free for the renewal of a lock.
const workers = maxInFlight * 3 / 4

// Each calls do for every item, as many at once as suits requests to one server.
func Each[T any](items []T, do func(int, T)) { parallel.Each(workers, items, do) }
