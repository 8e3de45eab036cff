package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// garbageRoom is what a program that stays may let its heap grow by, until that is less than 40% of it.
const garbageRoom = 40 << 20

// paceCollector favours time in a command that is over soon, and memory in one that stays.
func paceCollector(stays bool) {
	if os.Getenv("GOGC") != "" {
		return
	} else if debug.SetGCPercent(200); stays {
		keepRoom(struct{}{})
	}
}

// keepRoom runs after every collection, which is when the object that it makes is found unused.
func keepRoom(struct{}) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(int(min(max(100*garbageRoom/(live[0].Value.Uint64()+1), 40), 200)))
	runtime.AddCleanup(new(*int), keepRoom, struct{}{})
}
