package x86

import (
	"github.com/klauspost/cpuid/v2"
	"golang.org/x/sys/cpu"
)

// Features is a set of instruction sets that generated code may use.
type Features uint8

// The instruction sets. Each of the others needs AVX2.
const (
	AVX2   Features = 1 << iota // with AES-NI and BMI2
	VAES                        // AES on whole vectors
	GFNI                        // affine maps of bytes
	AVX512                      // F, BW, CD, DQ and VL
	VBMI                        // permutations of bytes and VPOPCNTDQ, with AVX512

	// Zen5 adds no instructions. It asks for code that suits AMD's cores with four 512-bit pipes.
	Zen5
)

// Has reports whether f includes all of the wanted features.
func (f Features) Has(wanted Features) bool { return f&wanted == wanted }

// vectorBytes is the number of bytes in a register.
func (f Features) vectorBytes() int {
	if f.Has(AVX512) {
		return 64
	}
	return 32
}

// Detect finds what the processor and the operating system support.
func Detect() (found Features) {
	x := &cpu.X86
	if !x.HasAVX2 || !x.HasAES || !x.HasBMI2 {
		return 0
	}
	// Package cpu reports GFNI and VAES only beside AVX-512, but Zen 3 and Alder Lake have them without it.
	for feature, present := range map[Features]bool{
		AVX2:   true,
		VAES:   cpuid.CPU.Has(cpuid.VAES),
		GFNI:   cpuid.CPU.Has(cpuid.GFNI),
		AVX512: x.HasAVX512F && x.HasAVX512BW && x.HasAVX512CD && x.HasAVX512DQ && x.HasAVX512VL,
		VBMI:   x.HasAVX512VBMI && x.HasAVX512VPOPCNTDQ,
		Zen5:   cpuid.CPU.VendorID == cpuid.AMD && cpuid.CPU.Family >= 0x1a,
	} {
		if present {
			found |= feature
		}
	}
	return found
}

// ProcessorName is the processor's brand string, or "" if it has none.
func ProcessorName() string { return cpuid.CPU.BrandName }
