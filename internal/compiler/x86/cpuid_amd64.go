package x86

// cpuid returns AX, BX, CX and DX for the first subleaf of a leaf.
func cpuid(leaf uint32) [4]uint32
