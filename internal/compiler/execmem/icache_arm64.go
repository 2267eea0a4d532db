//go:build !darwin && !windows

package execmem

// flushInstructions writes new code back from the data cache, and drops its addresses from every instruction cache.
//
//go:noescape
func flushInstructions(memory []byte)
