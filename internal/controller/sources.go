package controller

import (
	"context"
	"sync"
	"time"

	"landfall.dev/landfall/internal/parallel"
	"landfall.dev/landfall/internal/source"
)

const (
	defaultInterval = 5 * time.Minute
	// Up to maxFetches begin within any fetchingTime, and more as they end.
	maxFetches, fetchingTime = 16, 250 * time.Millisecond
	fetchTimeout             = 2 * time.Minute
)

// sources fetches each source once, for all the releases that give the same address and credentials.
type sources struct {
	ctx        context.Context
	controller *controller
	fetching   admission
	mutex      sync.Mutex
	feeds      map[string]*feed
}

// feed is one source, asked as often as its most eager subscriber wants.
type feed struct {
	stop   func()
	nudged parallel.Bell
	// The mutex of sources guards the rest.
	subscribers map[*subscription]bool
	content     *source.Content
	err         error
	// asked is when the fetch that gave the above began, and wanted is the latest time that someone needs it to be after.
	asked, wanted time.Time
}

type subscription struct {
	sources  *sources
	feed     *feed
	interval time.Duration
	wake     func()
}

func newSources(ctx context.Context, c *controller) *sources {
	return &sources{ctx: ctx, controller: c, fetching: newAdmission(maxFetches, fetchingTime), feeds: map[string]*feed{}}
}

// subscribe follows a whole repository or artifact until ctx ends.
func (s *sources) subscribe(ctx context.Context, fetcher source.Fetcher, spec source.Spec, interval time.Duration, wake func()) *subscription {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	key := digest(spec, fetcher.Credentials, fetcher.PlainHTTP)
	f := s.feeds[key]
	if f == nil {
		polling, stop := context.WithCancel(s.ctx)
		f = &feed{stop: stop, nudged: parallel.NewBell(), subscribers: map[*subscription]bool{}}
		s.feeds[key] = f
		go s.poll(polling, f, fetcher, spec)
	}
	subscribed := &subscription{sources: s, feed: f, interval: max(interval, time.Second), wake: wake}
	f.subscribers[subscribed] = true
	f.nudged.Ring()
	context.AfterFunc(ctx, func() {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		if delete(f.subscribers, subscribed); len(f.subscribers) == 0 {
			f.stop()
			delete(s.feeds, key)
		}
	})
	return subscribed
}

// latest returns the source as it was at some time after since. Both results are nil until that is known.
func (s *subscription) latest(since time.Time) (*source.Content, error) {
	s.sources.mutex.Lock()
	defer s.sources.mutex.Unlock()
	if f := s.feed; !f.asked.After(since) {
		if since.After(f.wanted) {
			f.wanted = since
			f.nudged.Ring()
		}
		return nil, nil
	} else if f.err != nil {
		return nil, f.err
	}
	return s.feed.content, nil
}

func (s *sources) poll(ctx context.Context, f *feed, fetcher source.Fetcher, spec source.Spec) {
	var content *source.Content
	for failures := 0; s.awaitTurn(ctx, f, failures); {
		leave := s.fetching.enter(ctx)
		asked := time.Now()
		inTime, cancel := context.WithTimeout(ctx, fetchTimeout)
		fetched, err := fetcher.Fetch(inTime, spec, content)
		cancel()
		leave()
		s.controller.metrics.fetched(err)
		if failures++; err == nil {
			failures = 0
		}
		s.mutex.Lock()
		news := err != nil || f.err != nil || fetched != content || f.wanted.After(f.asked)
		if f.asked, f.err = asked, err; err == nil {
			content, f.content = fetched, fetched
		}
		for subscribed := range f.subscribers {
			if news {
				subscribed.wake()
			}
		}
		s.mutex.Unlock()
	}
}

// awaitTurn returns once the source is due.
func (s *sources) awaitTurn(ctx context.Context, f *feed, failures int) bool {
	for {
		s.mutex.Lock()
		pause := 24 * time.Hour
		if failures > 0 {
			pause = time.Second << min(failures-1, 8)
		}
		for subscribed := range f.subscribers {
			pause = min(pause, subscribed.interval)
		}
		remaining, wanted := time.Until(f.asked.Add(pause)), f.wanted.After(f.asked)
		if s.mutex.Unlock(); remaining <= 0 || wanted {
			return ctx.Err() == nil
		}
		select {
		case <-time.After(remaining):
		case <-f.nudged:
		case <-ctx.Done():
			return false
		}
	}
}
