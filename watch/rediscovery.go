package watch

import (
	"time"

	"landfall.dev/landfall/internal/kube"
)

// rediscovery is the wait for kinds that are not served yet. No watch that
// every user may open tells of new kinds, so this alone asks again and again.
type rediscovery struct {
	waiting map[*subject]bool
	delay   time.Duration
}

// rediscover has s examined again once the server has been asked anew.
func (v *View) rediscover(s *subject) {
	v.streamsMutex.Lock()
	defer v.streamsMutex.Unlock()
	r := &v.rediscovery
	if r.waiting == nil && !v.watcher.options.Once {
		r.waiting, r.delay = map[*subject]bool{}, min(max(r.delay*3/2, time.Second/2), time.Minute)
		go v.rediscoverAfter(r.delay)
	}
	if r.waiting != nil {
		r.waiting[s] = true
	}
}

func (v *View) rediscoverAfter(delay time.Duration) {
	if !kube.Sleep(v.ctx, delay) {
		return
	}
	_, _ = v.client.Rediscover(v.ctx) // on failure the subjects ask again
	v.streamsMutex.Lock()
	defer v.streamsMutex.Unlock()
	for s := range v.rediscovery.waiting {
		s.notify(nil, false)
	}
	v.rediscovery.waiting = nil
}
