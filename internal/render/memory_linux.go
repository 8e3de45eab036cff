package render

import (
	"fmt"
	"os"
	"syscall"
)

// limitMemory has the kernel refuse this process more than so many further bytes. Go reserves
// addresses before it maps them, so only a limit on those stops one huge allocation.
func limitMemory(more uint64) {
	const forThreadsAndAlignment = 192 << 20
	var pages uint64
	counts, _ := os.ReadFile("/proc/self/statm")
	if _, err := fmt.Sscan(string(counts), &pages); err == nil {
		limit := pages*uint64(os.Getpagesize()) + more + forThreadsAndAlignment
		_ = syscall.Setrlimit(syscall.RLIMIT_AS, &syscall.Rlimit{Cur: limit, Max: limit}) // it fails only if the limit is lower already
	}
}
