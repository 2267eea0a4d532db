// Package gpu mines on NVIDIA cards: it cuts a chain into kernels, compiles them for the card and queues launches.
package gpu

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"adit/internal/algo"
	"adit/internal/compiler/ptx"
	"adit/internal/device"
	"adit/internal/device/gpu/gpusolver"
	"adit/internal/device/nvidia/cuda"
)

// ErrNoDriver means that no NVIDIA driver is installed.
var ErrNoDriver = cuda.ErrNoDriver

// Rig makes devices that compile each kernel once for each kind of card.
func Rig(cards []cuda.Card) []device.Device {
	devices, shared := make([]device.Device, len(cards)), &cache{}
	for i, card := range cards {
		d := New(i, card)
		devices[i], d.cache = d, shared
	}
	return devices
}

// A Device is one card.
type Device struct {
	index int
	card  cuda.Card
	cache *cache
	// Target starts as all that the card offers. Lowering it shows how a lesser card would run.
	Target ptx.Target
}

// New makes the device of the card that has this number.
func New(index int, card cuda.Card) *Device {
	p := card.Describe()
	// Compute capability does not tell: the H800 and the H20 have the H100's chip, with slow doubles.
	fastDoubles := strings.Contains(p.Name, "H100") || strings.Contains(p.Name, "H200")
	return &Device{index, card, &cache{}, ptx.Target{SM: p.SM, SharedBytes: p.SharedBytes, FastDoubles: fastDoubles}}
}

// Info implements device.Device.
func (d *Device) Info() device.Info {
	p := d.card.Describe()
	detail := fmt.Sprintf("SM %d.%d, %d multiprocessors, %d MiB", p.SM/10, p.SM%10, p.Multiprocessors, p.MemoryBytes>>20)
	if p.Fault != "" {
		p.Name, detail = cmp.Or(p.Name, "Unknown card"), p.Fault
	}
	return device.Info{
		Kind: device.GPU, Index: d.index, Name: p.Name, Detail: detail,
		PCIAddress: p.PCIAddress, SM: p.SM, MemoryBytes: p.MemoryBytes, ClockMHz: p.ClockMHz, MemoryClockMHz: p.MemoryClockMHz,
	}
}

// Responsive implements device.Isolated.
func (d *Device) Responsive() bool {
	card, ok := d.card.(device.Isolated)
	return ok && card.Responsive()
}

// Interrupt implements device.Isolated. It does nothing if the driver is in this process.
func (d *Device) Interrupt() {
	if card, ok := d.card.(device.Isolated); ok {
		card.Interrupt()
	}
}

// Load implements device.Device.
func (d *Device) Load(a *algo.Algorithm) (device.Searcher, error) {
	if fault := d.card.Describe().Fault; fault != "" {
		return nil, errors.New(fault)
	}
	if err := d.Target.Check(); err != nil {
		return nil, err
	}
	programs, kind := d.cache.of(a), kind{d.Target, d.card.Describe().SM}
	if a.Solves {
		p, err := programs.solvers.get(kind, func() (*gpusolver.Program, error) { return gpusolver.Compile(d.Target) })
		if err != nil {
			return nil, err
		}
		solver, err := p.Load(d.card)
		if err != nil {
			return nil, err
		}
		return device.Solving(solver), nil
	}
	// Making a context takes about as long as compiling, so the two overlap.
	p, _ := programs.chains.get(kind, func() (*program, error) { return newProgram(a, d.Target), nil })
	ctx, err := d.card.Open()
	if err != nil {
		return nil, err
	}
	s := &searcher{ctx: ctx, planner: p.planner, kernels: map[*unit]*kernel{}}
	if err := s.prepare(p, d.card.Describe()); err != nil {
		return nil, errors.Join(err, ctx.Close())
	}
	return s, nil
}
