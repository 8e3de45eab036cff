// Package instant compares times. It reads no clock.
package instant

import (
	"slices"
	"time"
)

// Latest returns the last of one or more times.
func Latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }

// Earliest returns the first of one or more times.
func Earliest(times ...time.Time) time.Time { return slices.MinFunc(times, time.Time.Compare) }
