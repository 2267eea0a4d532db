package nvml

import (
	"errors"
	"fmt"
	"slices"

	"adit/internal/device/nvidia/dynlib"
)

// maxClocks is several times the longest list of supported clocks.
const maxClocks = 2048

// applicationAPI is for application clocks, which are set as a pair from the card's list.
type applicationAPI struct {
	get          func(card handle, clock int32, mhz *uint32) result          `c:"nvmlDeviceGetApplicationsClock"`
	set          func(card handle, memory, core uint32) result               `c:"nvmlDeviceSetApplicationsClocks"`
	reset        func(card handle) result                                    `c:"nvmlDeviceResetApplicationsClocks"`
	memoryClocks func(card handle, count, mhz *uint32) result                `c:"nvmlDeviceGetSupportedMemoryClocks"`
	coreClocks   func(card handle, memory uint32, count, mhz *uint32) result `c:"nvmlDeviceGetSupportedGraphicsClocks"`
}

func bindApplication(library dynlib.Library) *applicationAPI {
	a := &applicationAPI{}
	if dynlib.BindAll(library, a) != nil {
		return nil
	}
	return a
}

// setApplicationClock changes one clock, and keeps the other as far as the list allows. Unlocked resets both, since
// only a reset lets the card boost again.
func (c *card) setApplicationClock(s Setting, mhz int) error {
	a := c.application
	if mhz == Unlocked {
		return c.check(a.reset(c.handle))
	}
	var memory, core uint32
	if err := c.check(max(a.get(c.handle, clockMemory, &memory), a.get(c.handle, clockGraphics, &core))); err != nil {
		return fmt.Errorf("the card has neither locked nor application clocks: %w", err)
	}
	if s == MemoryClock {
		memory = uint32(mhz)
	} else {
		core = uint32(mhz)
	}
	memory, err := c.roundDown(memory, func(count, list *uint32) result { return a.memoryClocks(c.handle, count, list) })
	if err != nil {
		return err
	}
	core, err = c.roundDown(core, func(count, list *uint32) result { return a.coreClocks(c.handle, memory, count, list) })
	if err != nil {
		return err
	}
	return c.check(a.set(c.handle, memory, core))
}

// roundDown picks the highest of the listed clocks that is not above mhz, or else the lowest.
func (c *card) roundDown(mhz uint32, list func(count, mhz *uint32) result) (uint32, error) {
	clocks, count := make([]uint32, maxClocks), uint32(maxClocks)
	if err := c.check(list(&count, &clocks[0])); err != nil {
		return 0, err
	}
	if count == 0 {
		return 0, errors.New("the card lists no application clocks")
	}
	clocks = clocks[:count]
	lowest := slices.Min(clocks)
	return slices.Max(slices.DeleteFunc(clocks, func(clock uint32) bool { return clock > max(mhz, lowest) })), nil
}
