package field

import (
	"time"

	"landfall.dev/landfall/internal/instant"
)

// EventTime returns when an Event last happened, in either of its two formats.
func EventTime(event Value) time.Time {
	return instant.Latest(event.At("lastTimestamp").Time(), event.At("series", "lastObservedTime").Time(),
		event.At("eventTime").Time(), event.At("metadata", "creationTimestamp").Time())
}
