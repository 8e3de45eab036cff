package gate

import (
	"time"

	"landfall.dev/landfall/diagnose"
	"landfall.dev/landfall/internal/instant"
)

const (
	// fatalCrashes is the count of crashes in a row at which a deploy fails.
	fatalCrashes = 4
	// helpTakesEffect is how long endpoints and caches take to learn that help has arrived.
	helpTakesEffect = 2 * time.Second
	// lastChance is how long a cause whose retries cannot be seen is borne after help has arrived.
	lastChance = 15 * time.Second
	// longestBackoff is the most that the kubelet waits between attempts.
	longestBackoff = 5 * time.Minute
)

// hopeless reports whether a cause has had all the time that it deserves.
func (g *Gate) hopeless(cause diagnose.Cause, memory *memory, since time.Time, m *moment) bool {
	if cause.Class == diagnose.Certain {
		return !cause.Retried || triedSince(cause, since, m)
	}
	seen := memory.causes[cause.ID()]
	if !cause.Class.Faulty() || g.helped || seen.helped {
		return false
	}
	helpEnded := instant.Latest(g.helpEnded, seen.helpEnded)
	if cause.Class == diagnose.Crashing {
		return cause.Crashes >= fatalCrashes && triedSince(cause, instant.Latest(since, helpEnded.Add(helpTakesEffect)), m)
	}
	// A rollout that still gains ready pods is slow, not stuck.
	exhausted := instant.Latest(seen.first, memory.advanced).Add(g.options.Patience)
	if cause.Retried {
		return m.reached(exhausted) && triedSince(cause, instant.Latest(exhausted.Truncate(clockGrain), helpEnded.Add(helpTakesEffect)), m)
	}
	return m.reached(instant.Latest(exhausted, helpEnded.Add(min(g.options.Patience, lastChance))))
}

// triedSince reports whether an attempt has failed at or after the given time.
func triedSince(cause diagnose.Cause, at time.Time, m *moment) bool {
	if !cause.TriedAt.Before(at) {
		return true
	}
	// Each delay doubles the one before, so it is about as long as all before it together.
	delay := min(at.Sub(cause.FirstTried), longestBackoff)
	return !cause.FirstTried.IsZero() && m.reached(at.Add(delay+time.Minute))
}
