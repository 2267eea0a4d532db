//go:build !arm64 && !darwin && !windows

package execmem

// x86 keeps its instruction cache coherent.
func flushInstructions([]byte) {}
