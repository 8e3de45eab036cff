package controller

import (
	"time"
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
