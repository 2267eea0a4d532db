package nvml

import (
	"fmt"

	"adit/internal/device/nvidia/dynlib"
)

// A result is an nvmlReturn_t, and a handle an nvmlDevice_t.
type (
	result int32
	handle uintptr
)

// api holds the library's functions.
type api struct {
	init             func() result                             `c:"nvmlInit_v2"`
	errorString      func(r result) *byte                      `c:"nvmlErrorString"`
	getDriverVersion func(version *byte, size uint32) result   `c:"nvmlSystemGetDriverVersion"`
	getByPCIBusID    func(address string, card *handle) result `c:"nvmlDeviceGetHandleByPciBusId_v2"`

	getIndex            func(card handle, index *uint32) result                 `c:"nvmlDeviceGetIndex"`
	getPCIInfo          func(card handle, info *pciInfo) result                 `c:"nvmlDeviceGetPciInfo_v3"`
	getSerial           func(card handle, serial *byte, size uint32) result     `c:"nvmlDeviceGetSerial"`
	getVBIOSVersion     func(card handle, version *byte, size uint32) result    `c:"nvmlDeviceGetVbiosVersion"`
	getTemperature      func(card handle, sensor int32, celsius *uint32) result `c:"nvmlDeviceGetTemperature"`
	getPowerUsage       func(card handle, milliwatts *uint32) result            `c:"nvmlDeviceGetPowerUsage"`
	getEnergy           func(card handle, millijoules *uint64) result           `c:"nvmlDeviceGetTotalEnergyConsumption"`
	getFanSpeed         func(card handle, percent *uint32) result               `c:"nvmlDeviceGetFanSpeed"`
	getClockInfo        func(card handle, clock int32, mhz *uint32) result      `c:"nvmlDeviceGetClockInfo"`
	getPerformanceState func(card handle, state *uint32) result                 `c:"nvmlDeviceGetPerformanceState"`

	getPowerLimit        func(card handle, milliwatts *uint32) result `c:"nvmlDeviceGetPowerManagementLimit"`
	getDefaultPowerLimit func(card handle, milliwatts *uint32) result `c:"nvmlDeviceGetPowerManagementDefaultLimit"`
	getPowerLimitRange   func(card handle, low, high *uint32) result  `c:"nvmlDeviceGetPowerManagementLimitConstraints"`
	setPowerLimit        func(card handle, milliwatts uint32) result  `c:"nvmlDeviceSetPowerManagementLimit"`

	// These are nil with a driver that is older than they are.
	getFanSpeedRPM func(card handle, info *fanSpeedInfo) result
	core, memory   clockAPI

	application *applicationAPI // nil with a driver that has dropped it
}

type clockAPI struct {
	lock      func(card handle, low, high uint32) result
	unlock    func(card handle) result
	getOffset func(card handle, mhz *int32) result
	setOffset func(card handle, mhz int32) result
}

// pciInfo is an nvmlPciInfo_t.
type pciInfo struct {
	_  [16]byte  // the address, in its old form
	_  [3]uint32 // domain, bus, device
	id uint32    // product ID << 16 | vendor ID
	_  uint32    // subsystem
	_  [32]byte  // the address
}

// fanSpeedInfo is an nvmlFanSpeedInfo_v1_t.
type fanSpeedInfo struct {
	version uint32
	_       uint32 // which fan
	rpm     uint32
}

// Constants of nvml.h.
const (
	notSupported  = 3
	sensorGPU     = 0
	clockGraphics = 0
	clockMemory   = 2
	stateUnknown  = 32
	fanSpeedV1    = 1<<24 | 12 // version << 24 | the struct's size
	textSize      = 96         // more than any of its buffer sizes
)

// Open loads the library and starts it, which may take seconds on a large rig. Without a driver the error is
// dynlib.ErrNotFound.
func Open() (Library, error) {
	library, err := dynlib.Open("libnvidia-ml.so.1", "nvml.dll")
	if err != nil {
		return nil, err
	}
	return start(library)
}

func start(library dynlib.Library) (Library, error) {
	a := &api{}
	if err := dynlib.BindAll(library, a); err != nil {
		return nil, err
	}
	_ = dynlib.Bind(library, &a.getFanSpeedRPM, "nvmlDeviceGetFanSpeedRPM")
	a.core.bind(library, "Gpu", "Gpc")
	a.memory.bind(library, "Memory", "Mem")
	a.application = bindApplication(library)
	if err := a.check(a.init()); err != nil {
		return nil, err
	}
	return a, nil
}

func (c *clockAPI) bind(library dynlib.Library, lockName, offsetName string) {
	_ = dynlib.Bind(library, &c.lock, "nvmlDeviceSet"+lockName+"LockedClocks")
	_ = dynlib.Bind(library, &c.unlock, "nvmlDeviceReset"+lockName+"LockedClocks")
	_ = dynlib.Bind(library, &c.getOffset, "nvmlDeviceGet"+offsetName+"ClkVfOffset")
	_ = dynlib.Bind(library, &c.setOffset, "nvmlDeviceSet"+offsetName+"ClkVfOffset")
}

func (a *api) check(r result) error {
	if r == 0 {
		return nil
	}
	return fmt.Errorf("NVML error %d: %s", r, dynlib.String(a.errorString(r)))
}

// text is the string that get writes, or empty if it fails.
func text(get func(buffer *byte, size uint32) result) string {
	var buffer [textSize]byte
	if get(&buffer[0], textSize-1) != 0 {
		return ""
	}
	return dynlib.String(&buffer[0])
}

func (a *api) DriverVersion() string { return text(a.getDriverVersion) }

func (a *api) Card(pciAddress string) (Card, error) {
	c := &card{api: a}
	if err := a.check(a.getByPCIBusID(pciAddress, &c.handle)); err != nil {
		return nil, err
	}
	return c, nil
}
