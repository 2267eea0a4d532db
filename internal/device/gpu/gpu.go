// Package gpu mines on NVIDIA cards: it cuts a chain into kernels, compiles them for the card and queues launches.
package gpu

import (
	"cmp"
	"errors"
	"fmt"
	"sync/atomic"

	"adit/internal/algo/family"
	"adit/internal/compiler/ir"
	"adit/internal/compiler/ptx"
	"adit/internal/device"
	"adit/internal/device/nvidia/cuda"
	"adit/internal/diskcache"
)

// Rig makes devices that measure their cards, use what Tune has found, and compile each kernel once for each kind of card.
func Rig(cards []cuda.Card, disk diskcache.Dir) []device.Device {
	devices, shared := make([]device.Device, len(cards)), &cache{disk: disk}
	for i, card := range cards {
		d := New(i, card)
		devices[i], d.cache, d.probes = d, shared, true
	}
	return devices
}

// A Device is one card.
type Device struct {
	index   int
	card    cuda.Card
	cache   *cache
	context atomic.Pointer[cardContext] // nil until a program is loaded
	probes  bool                        // the speeds of Target give way to measured ones
	speeds  atomic.Pointer[ptx.Speeds]
	// Target starts as all that the card offers. Lowering it shows how a lesser card would run.
	Target ptx.Target
}

// New makes the device of the card that has this number. It takes the card's speeds from Target.
func New(index int, card cuda.Card) *Device {
	p := card.Describe()
	return &Device{index: index, card: card, cache: &cache{}, Target: ptx.Target{SM: p.SM, SharedBytes: p.SharedBytes}}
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
		PCIAddress: p.PCIAddress, SM: p.SM, Driver: p.Driver, MemoryBytes: p.MemoryBytes, ClockMHz: p.ClockMHz, MemoryClockMHz: p.MemoryClockMHz,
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
	d.context.Store(nil) // the searcher that hangs closes it
}

// Load implements device.Device.
func (d *Device) Load(p family.Program) (device.Searcher, error) {
	if !d.recallSpeeds() {
		if _, err := d.open(); err != nil {
			return nil, err
		}
	}
	// The kernels compile in the background while the context is made, which takes about as long.
	code, err := d.cache.compile(p, d.kind())
	if err != nil {
		return nil, err
	}
	return d.load(code)
}

func (d *Device) load(code compiled) (device.Searcher, error) {
	ctx, err := d.open()
	if err != nil {
		return nil, err
	}
	s, err := code.load(&scope{cardContext: ctx}, d.card.Describe())
	if err != nil {
		return nil, errors.Join(err, ctx.Close())
	}
	return s, nil
}

// Model is the same for cards that can share a measurement.
func (d *Device) Model() string {
	p := d.card.Describe()
	return fmt.Sprintf("%s, SM %d, %d multiprocessors, CUDA %d", p.Name, p.SM, p.Multiprocessors, p.Driver)
}

func (d *Device) kind() kind {
	k := kind{d.Target, d.Model()}
	if measured := d.speeds.Load(); measured != nil {
		k.target.Speeds = *measured
	}
	return k
}

func (d *Device) open() (*cardContext, error) {
	if kept := d.context.Load(); kept != nil && !kept.closed.Load() {
		return kept, nil
	}
	if fault := d.card.Describe().Fault; fault != "" {
		return nil, errors.New(fault)
	}
	if err := d.Target.Check(); err != nil {
		return nil, err
	}
	ctx, err := d.card.Open()
	if err != nil {
		return nil, err
	}
	fresh := &cardContext{Context: ctx, multiprocessors: d.card.Describe().Multiprocessors, generators: map[*ir.Generator]*kernel{}}
	if !d.recallSpeeds() {
		if err := d.measureSpeeds(fresh); err != nil {
			return nil, errors.Join(err, fresh.Close())
		}
	}
	fresh.kind = d.kind()
	d.context.Store(fresh)
	return fresh, nil
}

// Reset implements device.Device.
func (d *Device) Reset() error {
	if ctx := d.context.Swap(nil); ctx != nil {
		return ctx.Close()
	}
	return nil
}
