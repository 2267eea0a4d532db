//go:build !amd64 && !arm64

package execmem

func call(*byte, *Args) { panic("execmem: no code is generated for this processor") }
