package gpu

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"adit/internal/compiler/ptx"
	"adit/internal/device/nvidia/cuda"
	"adit/internal/diskcache"
)

func (d *Device) speedsEntry() diskcache.Entry[ptx.Speeds] {
	return diskcache.Entry[ptx.Speeds]{Dir: d.cache.disk, Kind: "speeds", Key: d.Model()}
}

// recallSpeeds reports whether the card's speeds are known, from its Target or from an earlier measurement.
func (d *Device) recallSpeeds() bool {
	if !d.probes || d.speeds.Load() != nil {
		return true
	}
	speeds, found := d.speedsEntry().Load()
	if found {
		d.speeds.Store(&speeds)
	}
	return found
}

func (d *Device) measureSpeeds(ctx *cardContext) error {
	target := ptx.Target{SM: d.Target.SM}
	s := &scope{cardContext: ctx}
	p, err := probe(s, d.cache.probes.Get(target, func() *module {
		return newModule(func() (*ptx.Kernel, error) { return ptx.ProbeKernel(target), nil })
	}))
	if err := errors.Join(err, s.Close()); err != nil {
		return fmt.Errorf("measuring the card: %w", err)
	}
	speeds := p.Speeds()
	d.speeds.Store(&speeds)
	_ = d.speedsEntry().Store(speeds) // or the next launch measures again
	return nil
}

// probe keeps the least of a few runs. The first fills the caches, and another program may interrupt any.
func probe(ctx cuda.Context, m *module) (ptx.Probe, error) {
	const runs, trips, tests = 3, 4, 6
	k, loadErr := loadKernel(ctx, m, 1)
	stream, streamErr := ctx.NewStream()
	out, err := ctx.Allocate(runs * tests)
	err = cmp.Or(loadErr, streamErr, err)
	for run := uint64(0); run < runs && err == nil; run++ {
		err = k.launch(ctx, stream, nil, ptx.Arguments{Scratch: out + 4*tests*run, Count: trips})
	}
	if err != nil {
		return ptx.Probe{}, err
	}
	cycles := make([]uint32, runs*tests)
	if err := cmp.Or(ctx.Wait(stream), ctx.Read(cycles, out)); err != nil {
		return ptx.Probe{}, err
	}
	least := cycles[:tests]
	for run := range slices.Chunk(cycles, tests) {
		for i, n := range run {
			least[i] = min(least[i], n)
		}
	}
	return ptx.Probe{Logic: least[0], LogicAndMad: least[1], Dot: least[2], Float: least[3], Double: least[4], Shared: least[5]}, nil
}
