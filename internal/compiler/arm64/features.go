package arm64

import (
	"os"
	"runtime"
	"strings"

	"golang.org/x/sys/cpu"
)

// Features is a set of instruction sets that generated code may use.
type Features uint8

// The instruction sets. Each of the others needs NEON.
const (
	NEON Features = 1 << iota // as in ARMv8.0
	AES
	SHA3 // three-input logic, and rotations of 64 bits

	// Apple adds no instructions. It asks for code that suits Apple's cores, which shift and run SHA3 on every pipe.
	Apple
)

// Has reports whether f includes all of the wanted features.
func (f Features) Has(wanted Features) bool { return f&wanted == wanted }

// Detect finds what the processor and the operating system support.
func Detect() (found Features) {
	if runtime.GOARCH != "arm64" {
		return 0
	}
	// For Linux on a Mac: the Main ID Register names the implementer. It only tunes the code.
	id, _ := os.ReadFile("/sys/devices/system/cpu/cpu0/regs/identification/midr_el1")
	for feature, present := range map[Features]bool{
		NEON:  true, // Go itself needs it
		AES:   cpu.ARM64.HasAES,
		SHA3:  cpu.ARM64.HasSHA3,
		Apple: runtime.GOOS == "darwin" || strings.HasPrefix(string(id), "0x0000000061"),
	} {
		if present {
			found |= feature
		}
	}
	return found
}
