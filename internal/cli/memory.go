package cli

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"landfall.dev/landfall/internal/kube"
)

// garbageRoom is what a program that stays may let its heap grow by, until that is less than 40% of it.
const garbageRoom = 40 << 20

// paceCollector favours time in a command that is over soon, and memory in one that stays.
func paceCollector(ctx context.Context, stays bool) {
	if os.Getenv("GOGC") != "" {
		return
	} else if debug.SetGCPercent(200); !stays {
		return
	}
	go func() {
		for live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}; kube.Sleep(ctx, time.Second); {
			metrics.Read(live)
			debug.SetGCPercent(int(min(max(100*garbageRoom/(live[0].Value.Uint64()+1), 40), 200)))
		}
	}()
}
