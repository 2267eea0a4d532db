// Package gpu mines on NVIDIA cards: it cuts a chain into kernels, compiles them for the card and queues launches.
package gpu

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"

	"adit/internal/algo/family"
	"adit/internal/compiler/ir"
	"adit/internal/compiler/ptx"
	"adit/internal/device"
	"adit/internal/device/nvidia/cuda"
)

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
	index   int
	card    cuda.Card
	cache   *cache
	context atomic.Pointer[cardContext] // nil until a program is loaded
	// Target starts as all that the card offers. Lowering it shows how a lesser card would run.
	Target ptx.Target
}

// New makes the device of the card that has this number.
func New(index int, card cuda.Card) *Device {
	p := card.Describe()
	// Compute capability does not tell: the H800 and the H20 have the H100's chip, with slow doubles.
	fastDoubles := strings.Contains(p.Name, "H100") || strings.Contains(p.Name, "H200")
	return &Device{index: index, card: card, cache: &cache{}, Target: ptx.Target{SM: p.SM, SharedBytes: p.SharedBytes, FastDoubles: fastDoubles}}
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
	d.context.Store(nil) // the searcher that hangs closes it
}

// Load implements device.Device.
func (d *Device) Load(p family.Program) (device.Searcher, error) {
	if fault := d.card.Describe().Fault; fault != "" {
		return nil, errors.New(fault)
	}
	if err := d.Target.Check(); err != nil {
		return nil, err
	}
	// The kernels compile in the background while the context is made, which takes about as long.
	code, err := d.cache.compile(p, d.kind())
	if err != nil {
		return nil, err
	}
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

func (d *Device) kind() kind { return kind{d.Target, d.card.Describe().SM} }

func (d *Device) open() (*cardContext, error) {
	if kept := d.context.Load(); kept != nil && !kept.closed.Load() {
		return kept, nil
	}
	ctx, err := d.card.Open()
	if err != nil {
		return nil, err
	}
	fresh := &cardContext{Context: ctx, kind: d.kind(), multiprocessors: d.card.Describe().Multiprocessors, generators: map[*ir.Generator]*kernel{}}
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
