// Package nvml is the part of NVIDIA's management library that a rig needs, bound at run time without cgo.
package nvml

// A Library finds cards. It numbers them in PCI order and CUDA does not, so only an address names a card in both.
type Library interface {
	DriverVersion() string
	Card(pciAddress string) (Card, error)
}

// A Card is one GPU. Any goroutine may call it, and a call may block for as long as the driver hangs.
type Card interface {
	Identify() Identity
	Read() Reading
	// Get returns the value that Set needs to bring the setting back to what it is now.
	Get(Setting) (int, error)
	Set(Setting, int) error
}

// Identity is what does not change about a card. What the card does not tell is left zero.
type Identity struct {
	Index                  int    `json:"nvml_index"`
	VendorID               uint16 `json:"vendor_id"`
	ProductID              uint16 `json:"product_id"`
	Serial                 string `json:"-"`
	BIOS                   string `json:"bios,omitempty"`
	DefaultLimitMilliwatts int    `json:"-"`
}

// A Reading is a card's sensors at one time. One that the card lacks is nil.
type Reading struct {
	Celsius          *int `json:"celsius,omitempty"`
	Milliwatts       *int `json:"milliwatts,omitempty"`
	LimitMilliwatts  *int `json:"limit_milliwatts,omitempty"`
	FanPercent       *int `json:"fan_percent,omitempty"`
	FanRPM           *int `json:"fan_rpm,omitempty"`
	CoreMHz          *int `json:"core_mhz,omitempty"`
	MemoryMHz        *int `json:"memory_mhz,omitempty"`
	PerformanceState *int `json:"performance_state,omitempty"`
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
