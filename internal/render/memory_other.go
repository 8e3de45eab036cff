//go:build !linux

package render

// limitMemory does nothing, since only Linux applies a limit to the memory that Go maps.
func limitMemory(uint64) {}
