//go:build !linux

package hugepage

// advise does nothing: elsewhere, huge pages need a privilege or come unasked.
func advise([]byte) {}
