// Package nvmltest has an NVML that needs no hardware.
package nvmltest

import (
	"errors"
	"maps"
	"sync"

	"adit/internal/device/nvidia/nvml"
	"adit/internal/rig/status"
)

// A Library is a set of cards by PCI address.
type Library map[string]*Card

// Open returns the library itself.
func (l Library) Open() (nvml.Library, error) { return l, nil }

// DriverVersion implements nvml.Library.
func (l Library) DriverVersion() string { return "580.95.05" }

// Card implements nvml.Library.
func (l Library) Card(pciAddress string) (nvml.Card, error) {
	if l[pciAddress] == nil {
		return nil, errors.New("not found")
	}
	return l[pciAddress], nil
}

// A Card draws 200 W, and starts with a limit of 300 W where its default is 350.
type Card struct {
	Index int
	// Sense, if set, replaces each reading. OnSet, if set, runs before each change, which its error refuses.
	// Either may block, as a hung driver does.
	Sense func(status.Sensors) status.Sensors
	OnSet func(s nvml.Setting, value int) error
	// Energy, if set, is its counter of millijoules.
	Energy func() uint64

	mu      sync.Mutex
	changed map[nvml.Setting]int
}

var initial = map[nvml.Setting]int{nvml.PowerLimit: 300_000, nvml.MemoryOffset: 200}

// Identify implements nvml.Card.
func (c *Card) Identify() status.Identity {
	return status.Identity{Index: c.Index, VendorID: 0x10de, ProductID: 0x2204, Serial: "1320", BIOS: "94.02", DefaultLimitMilliwatts: 350_000}
}

// Read implements nvml.Card. The temperature is 60 plus the index.
func (c *Card) Read() status.Sensors {
	limit, _ := c.Get(nvml.PowerLimit)
	r := status.Sensors{
		Celsius: new(60 + c.Index), Milliwatts: new(200_000), LimitMilliwatts: &limit, FanPercent: new(55), FanRPM: new(1800),
		CoreMHz: new(1800), MemoryMHz: new(9501), PerformanceState: new(2),
	}
	if c.Sense != nil {
		return c.Sense(r)
	}
	return r
}

// Millijoules implements nvml.Card.
func (c *Card) Millijoules() (uint64, bool) {
	if c.Energy == nil {
		return 0, false
	}
	return c.Energy(), true
}

// Get implements nvml.Card.
func (c *Card) Get(s nvml.Setting) (int, error) {
	if value, changed := c.Changed()[s]; changed {
		return value, nil
	}
	return initial[s], nil
}

// Set implements nvml.Card.
func (c *Card) Set(s nvml.Setting, value int) error {
	if c.OnSet != nil {
		if err := c.OnSet(s, value); err != nil {
			return err
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.changed == nil {
		c.changed = map[nvml.Setting]int{}
	}
	c.changed[s] = value
	if value == initial[s] {
		delete(c.changed, s)
	}
	return nil
}

// Changed returns the settings that are not as they were at first.
func (c *Card) Changed() map[nvml.Setting]int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return maps.Clone(c.changed)
}
