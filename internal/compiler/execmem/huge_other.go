//go:build !linux

package execmem

// Other systems give huge pages unasked, or only to the privileged.
func preferHugePages([]byte) {}
