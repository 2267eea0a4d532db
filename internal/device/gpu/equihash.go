package gpu

import (
	"cmp"
	"sync"

	"adit/internal/compiler/ptx"
	"adit/internal/device"
	"adit/internal/device/gpu/gpusolver"
	"adit/internal/device/nvidia/cuda"
)

// A solver is Equihash, compiled in the background.
type solver func() (*gpusolver.Program, error)

func newSolver(target ptx.Target) solver {
	s := solver(sync.OnceValues(func() (*gpusolver.Program, error) { return gpusolver.Compile(target) }))
	go s() //nolint:errcheck // the error comes again in load
	return s
}

func (s solver) load(ctx *scope, card cuda.Properties) (device.Searcher, error) {
	p, err := s()
	if err := cmp.Or(err, ctx.dropDatasets(0)); err != nil {
		return nil, err
	}
	return device.Solving(p.Load(ctx, card.Multiprocessors))
}
