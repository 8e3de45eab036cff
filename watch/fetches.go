package watch

import "sync"

// maxFetches bounds the answers of one kind that a long-lived view keeps.
const maxFetches = 2000

// fetches holds what no watch gives. Each answer is asked for once, in the background.
type fetches[K comparable, V any] struct {
	mutex   sync.Mutex
	answers map[K]*answer[V]
}

type answer[V any] struct {
	value V
	// waiting is nil once the value is there.
	waiting map[listener]bool
}

func (f *fetches[K, V]) known(key K) (value V) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if a := f.answers[key]; a != nil {
		value = a.value
	}
	return value
}

// get has the reading's listener told when a pending answer arrives.
func (f *fetches[K, V]) get(r *reading, key K, ask func() V) (value V, pending bool) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	a := f.answers[key]
	if a == nil {
		if f.answers == nil || len(f.answers) >= maxFetches {
			f.answers = map[K]*answer[V]{}
		}
		a = &answer[V]{waiting: map[listener]bool{}}
		f.answers[key] = a
		go f.fill(a, ask)
	}
	if a.waiting != nil {
		a.waiting[r.listener], r.awaitsFetch = true, true
	}
	return a.value, a.waiting != nil
}

func (f *fetches[K, V]) fill(a *answer[V], ask func() V) {
	value := ask()
	f.mutex.Lock()
	defer f.mutex.Unlock()
	for l := range a.waiting {
		l.notify(nil, false)
	}
	a.value, a.waiting = value, nil
}
