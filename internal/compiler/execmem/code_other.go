//go:build unix && !darwin

package execmem

// Other systems refuse in mprotect.
func codeAllowed() error { return nil }
