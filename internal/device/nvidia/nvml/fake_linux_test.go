package nvml

import (
	"errors"
	"maps"
	"unsafe"

	"github.com/ebitengine/purego"

	"adit/internal/device/nvidia/dynlib"
)

// Return codes of nvml.h.
const (
	invalidArgument = 2
	notFound        = 6
)

const fakeHandle = 0xca2d

var notFoundText = []byte("Not Found\x00")

// onCard does a call's work only if the handle is the one given out and the arguments are valid.
func onCard(card uintptr, valid bool, work func()) int32 {
	if card != fakeHandle || !valid {
		return invalidArgument
	}
	work()
	return 0
}

func getter(value func() int32) uintptr {
	return purego.NewCallback(func(card uintptr, out *int32) int32 { return onCard(card, true, func() { *out = value() }) })
}

func setter(value *int32) uintptr {
	return purego.NewCallback(func(card uintptr, in int32) int32 { return onCard(card, true, func() { *value = in }) })
}

func constant(value int32) uintptr { return getter(func() int32 { return value }) }

func writeText(to *byte, size uint32, text string) int32 {
	copy(unsafe.Slice(to, size), text+"\x00")
	return 0
}

func textGetter(text string, leastSize uint32) uintptr {
	return purego.NewCallback(func(card uintptr, to *byte, size uint32) int32 {
		return onCard(card, size >= leastSize, func() { writeText(to, size, text) })
	})
}

// fakeLibrary has one card, behind the symbols and the C calling convention of the real library. Structures are
// written word by word, as nvml.h lays them out. An old driver lacks the newer symbols, and the card a fan.
func fakeLibrary(old bool, replacements ...map[string]uintptr) dynlib.Library {
	limit := int32(300000)
	var locks, offsets [3]int32 // by nvmlClockType_t
	symbols := map[string]uintptr{
		"nvmlInit_v2":                purego.NewCallback(func() int32 { return 0 }),
		"nvmlErrorString":            purego.NewCallback(func(int32) uintptr { return uintptr(unsafe.Pointer(&notFoundText[0])) }),
		"nvmlSystemGetDriverVersion": purego.NewCallback(func(to *byte, size uint32) int32 { return writeText(to, size, "580.95.05") }),
		"nvmlDeviceGetHandleByPciBusId_v2": purego.NewCallback(func(address *byte, card *uintptr) int32 {
			if *card = fakeHandle; dynlib.String(address) != "0000:2B:00.0" {
				return notFound
			}
			return 0
		}),
		"nvmlDeviceGetIndex": constant(3),
		"nvmlDeviceGetPciInfo_v3": purego.NewCallback(func(card uintptr, info *[17]uint32) int32 {
			return onCard(card, true, func() { *info = [17]uint32{7: 0x220410de, 16: 1} })
		}),
		"nvmlDeviceGetSerial":       textGetter("1320", 30),
		"nvmlDeviceGetVbiosVersion": textGetter("94.02", 32),
		"nvmlDeviceGetTemperature": purego.NewCallback(func(card uintptr, sensor int32, celsius *int32) int32 {
			return onCard(card, sensor == 0, func() { *celsius = 64 })
		}),
		"nvmlDeviceGetPowerUsage": constant(287500),
		"nvmlDeviceGetTotalEnergyConsumption": purego.NewCallback(func(card uintptr, millijoules *uint64) int32 {
			return onCard(card, true, func() { *millijoules = 5 << 32 })
		}),
		"nvmlDeviceGetPerformanceState": constant(2),
		"nvmlDeviceGetFanSpeed":         purego.NewCallback(func(uintptr, *int32) int32 { return notSupported }),
		"nvmlDeviceGetClockInfo": purego.NewCallback(func(card uintptr, clock int32, mhz *int32) int32 {
			return onCard(card, clock == 0 || clock == 2, func() {
				if *mhz = locks[clock]; *mhz == 0 {
					*mhz = [...]int32{0: 1695, 2: 9501}[clock] + offsets[clock]/[...]int32{0: 1, 2: 2}[clock]
				}
			})
		}),
		"nvmlDeviceGetPowerManagementLimit":        getter(func() int32 { return limit }),
		"nvmlDeviceGetPowerManagementDefaultLimit": constant(350000),
		"nvmlDeviceGetPowerManagementLimitConstraints": purego.NewCallback(func(card uintptr, low, high *int32) int32 {
			return onCard(card, true, func() { *low, *high = 100000, 400000 })
		}),
		"nvmlDeviceSetPowerManagementLimit": setter(&limit),
	}
	if !old {
		maps.Copy(symbols, newerSymbols(&locks, &offsets))
	}
	for _, more := range replacements {
		maps.Copy(symbols, more)
	}
	return dynlib.Library{Name: "fake", Find: func(symbol string) (uintptr, error) {
		if symbols[symbol] == 0 {
			return 0, errors.New("undefined symbol")
		}
		return symbols[symbol], nil
	}}
}

func newerSymbols(locks, offsets *[3]int32) map[string]uintptr {
	lock := func(clock int) uintptr {
		return purego.NewCallback(func(card uintptr, low, high int32) int32 {
			return onCard(card, low > 0 && low == high, func() { locks[clock] = high })
		})
	}
	unlock := func(clock int) uintptr {
		return purego.NewCallback(func(card uintptr) int32 { return onCard(card, true, func() { locks[clock] = 0 }) })
	}
	return map[string]uintptr{
		"nvmlDeviceGetFanSpeed": constant(55),
		"nvmlDeviceGetFanSpeedRPM": purego.NewCallback(func(card uintptr, info *[3]uint32) int32 {
			return onCard(card, info[0] == 0x100000c && info[1] == 0, func() { info[2] = 1800 })
		}),
		"nvmlDeviceSetGpuLockedClocks":      lock(0),
		"nvmlDeviceSetMemoryLockedClocks":   lock(2),
		"nvmlDeviceResetGpuLockedClocks":    unlock(0),
		"nvmlDeviceResetMemoryLockedClocks": unlock(2),
		"nvmlDeviceGetGpcClkVfOffset":       getter(func() int32 { return offsets[0] }),
		"nvmlDeviceGetMemClkVfOffset":       getter(func() int32 { return offsets[2] }),
		"nvmlDeviceSetGpcClkVfOffset":       setter(&offsets[0]),
		"nvmlDeviceSetMemClkVfOffset":       setter(&offsets[2]),
	}
}
