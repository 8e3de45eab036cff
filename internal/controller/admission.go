package controller

import (
	"context"
	"sync"
	"time"
)

// admission keeps a burst of work from all being half-done at once. Work that is stuck soon gives up its place, so it delays nobody.
type admission struct {
	places chan struct{}
	// longest is how long one piece of work may hold a place.
	longest time.Duration
}

func newAdmission(places int, longest time.Duration) admission {
	return admission{make(chan struct{}, places), longest}
}

// enter waits for a place, or for ctx to end. Leave may be called more than once.
func (a admission) enter(ctx context.Context) (leave func()) {
	select {
	case a.places <- struct{}{}:
	case <-ctx.Done():
		return func() {}
	}
	free := sync.OnceFunc(func() { <-a.places })
	timer := time.AfterFunc(a.longest, free)
	return func() { timer.Stop(); free() }
}
