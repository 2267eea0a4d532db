package status

// A Device is a GPU, or the CPU with all of its threads.
type Device struct {
	ID    string `json:"id"`    // as -d names it
	Label string `json:"label"` // as the log does
	Name  string `json:"name"`

	State       DeviceState `json:"state"`
	Reason      string      `json:"reason,omitempty"` // for loading or waiting, if there is more to say
	PauseReason string      `json:"pause_reason,omitempty"`
	Faults      int         `json:"faults"`
	LastFault   string      `json:"last_fault,omitempty"`

	Rate           float64 `json:"rate"`
	Hashes         uint64  `json:"hashes"`
	HashesPerJoule float64 `json:"hashes_per_joule,omitempty"`
	RangeSize      uint32  `json:"nonces_per_launch"`
	Shares         Shares  `json:"shares"`

	Energy
	Sensors Sensors `json:"sensors"`
	Card    *Card   `json:"card,omitempty"` // nil for the CPU
}

// ByOperator is the PauseReason of a device that Controls.Pause holds.
const ByOperator = "by the operator"

// DeviceState is what a device is doing.
type DeviceState string

// The states of a device.
const (
	DeviceLoading    DeviceState = "loading" // or building a dataset, or in its self-test
	DeviceWaiting    DeviceState = "waiting" // for a job
	DeviceHashing    DeviceState = "hashing"
	DevicePaused     DeviceState = "paused"
	DeviceRestarting DeviceState = "restarting" // after a fault
	DeviceDropped    DeviceState = "dropped"
)

// DeviceStates lists them all.
var DeviceStates = []DeviceState{DeviceLoading, DeviceWaiting, DeviceHashing, DevicePaused, DeviceRestarting, DeviceDropped}

// A Card is what does not change about a GPU.
type Card struct {
	Number         int    `json:"-"` // CUDA's
	PCIAddress     string `json:"pci_address"`
	SM             int    `json:"sm"`
	MemoryBytes    uint64 `json:"memory_bytes"`
	ClockMHz       int    `json:"nominal_core_mhz"`
	MemoryClockMHz int    `json:"nominal_memory_mhz"`
	*Identity             // nil until NVML has found the card
}

// Identity is what NVML knows of a card. What the card does not report is zero.
type Identity struct {
	Index                  int    `json:"nvml_index"`
	VendorID               uint16 `json:"vendor_id"`
	ProductID              uint16 `json:"product_id"`
	Serial                 string `json:"-"`
	BIOS                   string `json:"bios,omitempty"`
	DefaultLimitMilliwatts int    `json:"-"`
}

// Sensors are a device's readings at one time. One that the device lacks is nil.
type Sensors struct {
	Celsius          *int `json:"celsius,omitempty"`
	Milliwatts       *int `json:"milliwatts,omitempty"`
	LimitMilliwatts  *int `json:"limit_milliwatts,omitempty"`
	FanPercent       *int `json:"fan_percent,omitempty"`
	FanRPM           *int `json:"fan_rpm,omitempty"`
	CoreMHz          *int `json:"core_mhz,omitempty"`
	MemoryMHz        *int `json:"memory_mhz,omitempty"`
	PerformanceState *int `json:"performance_state,omitempty"`
}
