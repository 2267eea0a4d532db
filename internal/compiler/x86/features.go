package x86

import (
	"encoding/binary"
	"strings"

	"golang.org/x/sys/cpu"

	"adit/internal/compiler/vector/lower"
)

// Features is a set of instruction sets that generated code may use.
type Features uint8

// The instruction sets. Each of the others needs AVX2.
const (
	AVX2   Features = 1 << iota // with AES-NI
	VAES                        // AES on whole vectors
	GFNI                        // maps of bytes
	AVX512                      // F, BW and DQ
	VBMI                        // permutations of bytes, with AVX512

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

func (f Features) target() lower.Target {
	return lower.Target{Logic3: f.Has(AVX512), MapBytes: f.Has(GFNI)}
}

// Detect finds what the processor and the operating system support.
func Detect() (found Features) {
	x := &cpu.X86
	if !x.HasAVX2 || !x.HasAES {
		return 0
	}
	// Package cpu reports GFNI and VAES only beside AVX-512, but Zen 3 and Alder Lake have them without it.
	const gfniBit, vaesBit = 1 << 8, 1 << 9
	extended := cpuid(7)[2]
	for feature, present := range map[Features]bool{
		AVX2:   true,
		VAES:   extended&vaesBit != 0,
		GFNI:   extended&gfniBit != 0,
		AVX512: x.HasAVX512F && x.HasAVX512BW && x.HasAVX512DQ,
		VBMI:   x.HasAVX512VBMI,
		Zen5:   isZen5(),
	} {
		if present {
			found |= feature
		}
	}
	return found
}

// isZen5 reports whether the processor is AMD's, of family 1Ah or later.
func isZen5() bool {
	const authenticAMD = 'A' | 'u'<<8 | 't'<<16 | 'h'<<24
	signature := cpuid(1)[0]
	return cpuid(0)[1] == authenticAMD && signature>>8&0xf+signature>>20&0xff >= 0x1a
}

// ProcessorName is what the processor calls itself, or "" if it is not an x86-64.
func ProcessorName() string {
	const firstLeaf = 0x80000002
	var name []byte
	for leaf := range uint32(3) {
		for _, word := range cpuid(firstLeaf + leaf) {
			name = binary.LittleEndian.AppendUint32(name, word)
		}
	}
	return strings.Trim(string(name), "\x00 ")
}
