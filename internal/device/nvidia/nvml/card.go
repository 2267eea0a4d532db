package nvml

import (
	"errors"
	"fmt"

	"adit/internal/rig/status"
)

var errOldDriver = errors.New("the driver is too old for that")

type card struct {
	*api
	handle handle
}

// number is the value that get writes, or nil if it fails.
func (c *card) number(get func(handle, *uint32) result) *int {
	var value uint32
	if get(c.handle, &value) != 0 {
		return nil
	}
	return new(int(value))
}

func (c *card) numberOf(get func(handle, int32, *uint32) result, which int32) *int {
	return c.number(func(h handle, value *uint32) result { return get(h, which, value) })
}

func (c *card) Identify() status.Identity {
	var index, limit uint32
	var pci pciInfo
	c.getIndex(c.handle, &index)
	c.getDefaultPowerLimit(c.handle, &limit)
	c.getPCIInfo(c.handle, &pci)
	return status.Identity{
		Index: int(index), VendorID: uint16(pci.id), ProductID: uint16(pci.id >> 16), DefaultLimitMilliwatts: int(limit),
		Serial: text(func(buffer *byte, size uint32) result { return c.getSerial(c.handle, buffer, size) }),
		BIOS:   text(func(buffer *byte, size uint32) result { return c.getVBIOSVersion(c.handle, buffer, size) }),
	}
}

func (c *card) Read() status.Sensors {
	r := status.Sensors{
		Celsius:         c.numberOf(c.getTemperature, sensorGPU),
		Milliwatts:      c.number(c.getPowerUsage),
		LimitMilliwatts: c.number(c.getPowerLimit),
		FanPercent:      c.number(c.getFanSpeed),
		CoreMHz:         c.numberOf(c.getClockInfo, clockGraphics),
		MemoryMHz:       c.numberOf(c.getClockInfo, clockMemory),
	}
	if state := c.number(c.getPerformanceState); state != nil && *state != stateUnknown {
		r.PerformanceState = state
	}
	if fan := (fanSpeedInfo{version: fanSpeedV1}); c.getFanSpeedRPM != nil && c.getFanSpeedRPM(c.handle, &fan) == 0 {
		r.FanRPM = new(int(fan.rpm))
	}
	return r
}

func (c *card) Millijoules() (used uint64, counts bool) {
	counts = c.getEnergy(c.handle, &used) == 0
	return used, counts
}

func (c *card) clock(s Setting) clockAPI {
	if s == CoreClock || s == CoreOffset {
		return c.core
	}
	return c.memory
}

func (c *card) Get(s Setting) (int, error) {
	switch s {
	case PowerLimit:
		var milliwatts uint32
		err := c.check(c.getPowerLimit(c.handle, &milliwatts))
		return int(milliwatts), err
	case CoreOffset, MemoryOffset:
		get := c.clock(s).getOffset
		if get == nil {
			return 0, errOldDriver
		}
		var mhz int32
		err := c.check(get(c.handle, &mhz))
		return int(mhz) / offsetScale(s), err
	}
	return Unlocked, nil
}

func (c *card) Set(s Setting, value int) error {
	clock := c.clock(s)
	switch s {
	case PowerLimit:
		var low, high uint32
		if c.getPowerLimitRange(c.handle, &low, &high) == 0 && (value < int(low) || value > int(high)) {
			return fmt.Errorf("the card takes %d to %d W", low/1000, high/1000)
		}
		return c.check(c.setPowerLimit(c.handle, uint32(value)))
	case CoreOffset, MemoryOffset:
		if clock.setOffset == nil {
			return errOldDriver
		}
		return c.check(clock.setOffset(c.handle, int32(value*offsetScale(s))))
	case CoreClock, MemoryClock:
		return c.lock(s, value)
	}
	return fmt.Errorf("no such setting: %q", s)
}

// offsetScale is NVML's units in a MHz. Its memory offset is of the transfer rate, which is twice the clock.
func offsetScale(s Setting) int {
	if s == MemoryOffset {
		return 2
	}
	return 1
}

// lock needs Volta for the core and Ampere for the memory. Older cards have application clocks instead.
func (c *card) lock(s Setting, mhz int) error {
	clock, r := c.clock(s), result(notSupported)
	switch {
	case clock.lock == nil || clock.unlock == nil:
		if c.application == nil {
			return errOldDriver
		}
	case mhz == Unlocked:
		r = clock.unlock(c.handle)
	default:
		r = clock.lock(c.handle, uint32(mhz), uint32(mhz))
	}
	if r == notSupported && c.application != nil {
		return c.setApplicationClock(s, mhz)
	}
	return c.check(r)
}
