package render

import (
	"fmt"
	"os"
	"syscall"
)

// limitMemory has the kernel refuse this process more than so many further bytes.
func limitMemory(more uint64) {
	var skipped, pages uint64
	counts, _ := os.ReadFile("/proc/self/statm") // without it, what is in use counts as well
	_, _ = fmt.Sscan(string(counts), &skipped, &skipped, &skipped, &skipped, &skipped, &pages)
	limit := pages*uint64(os.Getpagesize()) + more
	_ = syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: limit, Max: limit}) // it fails only if the limit is lower already
}
