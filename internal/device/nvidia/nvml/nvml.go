// Package nvml is the part of NVIDIA's management library that a rig needs, bound at run time without cgo.
package nvml

import "adit/internal/rig/status"

// A Library finds cards. It numbers them in PCI order and CUDA does not, so only an address names a card in both.
type Library interface {
	DriverVersion() string
	Card(pciAddress string) (Card, error)
}

// A Card is one GPU. Any goroutine may call it, and a call may block for as long as the driver hangs.
type Card interface {
	Identify() status.Identity
	Read() status.Sensors
	// Millijoules is the energy used since the driver was loaded. Cards before compute capability 7.0 do not count it.
	Millijoules() (uint64, bool)
	// Get returns the value that Set needs to bring the setting back to what it is now.
	Get(Setting) (int, error)
	Set(Setting, int) error
}

// A Setting is something that can be changed on a card. Its value is how the log names it.
type Setting string

// The settings. NVML cannot read a lock back, so Get gives Unlocked for one.
const (
	CoreClock    Setting = "core clock"          // MHz: locked, or on an older card its application clock
	MemoryClock  Setting = "memory clock"        // the same
	CoreOffset   Setting = "core clock offset"   // MHz
	MemoryOffset Setting = "memory clock offset" // MHz
	PowerLimit   Setting = "power limit"         // milliwatts
)

// Unlocked is the value of a clock that the card chooses for itself.
const Unlocked = 0
