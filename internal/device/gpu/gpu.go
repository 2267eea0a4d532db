// Package gpu mines on NVIDIA cards: it cuts a chain into kernels, compiles them for the card and queues launches.
package gpu

import (
	"errors"
	"fmt"
	"strings"

	"adit/internal/algo"
	"adit/internal/cuda"
	"adit/internal/device"
	"adit/internal/equihash/gpusolver"
	"adit/internal/ptx"
)

// ErrNoDriver means that no NVIDIA driver is installed.
var ErrNoDriver = cuda.ErrNoDriver

// Devices lists the machine's cards, in CUDA's order.
func Devices() ([]device.Device, error) {
	cards, err := cuda.Cards()
	if err != nil {
		return nil, err
	}
	devices := make([]device.Device, len(cards))
	for i, card := range cards {
		devices[i] = New(i, card)
	}
	return devices, nil
}

// A Device is one card.
type Device struct {
	index int
	card  cuda.Card
	// Target starts as all that the card offers. Lowering it shows how a lesser card would run.
	Target ptx.Target
}

// New makes the device of the card that has this number.
func New(index int, card cuda.Card) *Device {
	p := card.Describe()
	// Compute capability does not tell: the H800 and the H20 have the H100's chip, with slow doubles.
	fastDoubles := strings.Contains(p.Name, "H100") || strings.Contains(p.Name, "H200")
	return &Device{index, card, ptx.Target{SM: p.SM, SharedBytes: p.SharedBytes, FastDoubles: fastDoubles}}
}

// Info implements device.Device.
func (d *Device) Info() device.Info {
	p := d.card.Describe()
	detail := fmt.Sprintf("SM %d.%d, %d multiprocessors, %d MiB", p.SM/10, p.SM%10, p.Multiprocessors, p.MemoryBytes>>20)
	return device.Info{
		Kind: device.GPU, Index: d.index, Name: p.Name, Detail: detail,
		PCIAddress: p.PCIAddress, SM: p.SM, MemoryBytes: p.MemoryBytes, ClockMHz: p.ClockMHz, MemoryClockMHz: p.MemoryClockMHz,
	}
}

// Load implements device.Device.
func (d *Device) Load(a *algo.Algorithm) (device.Searcher, error) {
	if err := d.Target.Check(); err != nil {
		return nil, err
	}
	if a.Solves {
		solver, err := gpusolver.New(d.card, d.Target)
		if err != nil {
			return nil, err
		}
		return device.Solving(solver), nil
	}
	p := newPlanner(a, d.Target)
	// Making a context takes about as long as compiling, so the two overlap.
	compiled := p.compileAll()
	ctx, err := d.card.Open()
	if err != nil {
		return nil, err
	}
	s := &searcher{ctx: ctx, planner: p, kernels: map[*unit]*kernel{}}
	if err := s.prepare(compiled, d.card.Describe()); err != nil {
		return nil, errors.Join(err, ctx.Close())
	}
	return s, nil
}
