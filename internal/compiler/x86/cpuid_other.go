//go:build !amd64

package x86

func cpuid(uint32) [4]uint32 { return [4]uint32{} }
