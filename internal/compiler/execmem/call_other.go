//go:build !amd64

package execmem

func call(*byte, *Args) { panic("execmem: x86 code cannot run on this processor") }
