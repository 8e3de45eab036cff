package controller

import (
	"context"
	"time"

	"landfall.dev/landfall/internal/kube"
	"landfall.dev/landfall/watch"
)

// alarm is the earliest time at which a step has asked to be run again.
type alarm struct{ at time.Time }

// reached reports whether a time has come, and otherwise asks for a step then.
func (a *alarm) reached(at time.Time) bool {
	if !time.Now().Before(at) {
		return true
	} else if a.at.IsZero() || at.Before(a.at) {
		a.at = at
	}
	return false
}

func (a *alarm) after(delay time.Duration) { a.reached(time.Now().Add(delay)) }

// errorPause is the wait before a step that could not reach the cluster is run again.
const errorPause = 5 * time.Second

// loop runs step whenever the resource, or something in one of the two views that step returns, has changed.
func (a *actor[T]) loop(ctx context.Context, step func() (first, second *watch.View)) {
	changes := func(view *watch.View) <-chan struct{} {
		if view == nil {
			return nil
		}
		return view.Changed()
	}
	for ctx.Err() == nil {
		a.alarm = alarm{}
		began := time.Now()
		first, second := step()
		// Resting in proportion keeps a large release from being judged anew for every event.
		kube.Sleep(ctx, min(time.Since(began), 20*time.Millisecond))
		var ringing <-chan time.Time
		if !a.alarm.at.IsZero() {
			ringing = time.After(time.Until(a.alarm.at))
		}
		select {
		case <-ctx.Done():
		case <-a.woken:
		case <-ringing:
		case <-changes(first):
		case <-changes(second):
		}
	}
}

// held is something that lasts for as long as what it was made from stays the same.
type held[V any] struct {
	value V
	key   string
	end   context.CancelFunc
}

// keep opens the value anew if key has changed. The old one ends only afterwards, so that shared watches stay open.
func (h *held[V]) keep(ctx context.Context, key string, open func(context.Context) (V, error)) error {
	if h.end != nil && h.key == key {
		return nil
	}
	ctx, end := context.WithCancel(ctx)
	value, err := open(ctx)
	if h.drop(); err != nil {
		end()
		return err
	}
	h.value, h.key, h.end = value, key, end
	return nil
}

func (h *held[V]) drop() {
	if h.end != nil {
		h.end()
	}
	*h = held[V]{}
}
