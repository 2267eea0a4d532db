package gpu

import (
	"fmt"
	"sync"

	"adit/internal/algo/chain"
	"adit/internal/algo/equihash"
	"adit/internal/algo/family"
	"adit/internal/compiler/ptx"
	"adit/internal/device"
	"adit/internal/device/nvidia/cuda"
	"adit/internal/diskcache"
)

// A compiled program is ready for every card of a kind.
type compiled interface {
	load(ctx *scope, card cuda.Properties) (device.Searcher, error)
}

// Cards of one kind run the same code.
type kind struct {
	target ptx.Target
	model  string // which the driver compiles for, and a tuning is for
}

// keptPrograms are the last, the present and the next, and one of a backup pool.
const keptPrograms = 4

// A cache holds what a rig's cards have compiled.
type cache struct {
	programs family.Recent[family.Program, *family.Cache[kind, compiled]]
	probes   family.Cache[ptx.Target, *module]
	disk     diskcache.Dir
}

func newByKind() *family.Cache[kind, compiled] { return new(family.Cache[kind, compiled]) }

// compile starts the compilers, and does not wait for them.
func (c *cache) compile(p family.Program, k kind) (compiled, error) {
	byKind := c.programs.Get(p, keptPrograms, newByKind)
	switch p := p.(type) {
	case *chain.Chain:
		if p.Generator != nil {
			go generatorFor(p.Generator, k)
		}
		return byKind.Get(k, func() compiled {
			found, _ := c.tuningEntry(p, k).Load()
			return newProgram(p, k.target, found)
		}), nil
	case *equihash.Program:
		return byKind.Get(k, func() compiled { return newSolver(k.target) }), nil
	}
	return nil, fmt.Errorf("a GPU cannot run %s", p.Info().Name)
}

// A program is the plans and the kernels of a chain, for one kind of card.
type program struct {
	planner *planner
	tuning
	modules *family.Cache[variant, *module]
}

// A variant is a unit at the lookup gap that suits a card's free memory, with a tuning.
type variant struct {
	unit      *unit
	lookupGap int
	tuning    ptx.Tuning
}

// A module is a kernel's PTX, and its image once a card has loaded it.
type module struct {
	*ptx.Kernel
	code cuda.Module
	err  error
}

// newProgram starts to compile every unit.
func newProgram(c *chain.Chain, target ptx.Target, t tuning) *program {
	p := programOf(newPlanner(c, target, t.Cuts), t)
	for _, u := range p.planner.units {
		go p.module(u, 1) //nolint:errcheck // the error comes again with the kernel
	}
	return p
}

func programOf(plans *planner, t tuning) *program {
	return &program{plans, t, new(family.Cache[variant, *module])}
}

func (p *program) module(u *unit, lookupGap int) (*module, error) {
	v := variant{u, lookupGap, p.Kernels[u.name()]}
	m := p.modules.Get(v, func() *module {
		return newModule(func() (*ptx.Kernel, error) { return p.planner.compile(v) })
	})
	return m, m.err
}

func newModule(compile func() (*ptx.Kernel, error)) *module {
	k, err := cuda.Compiling(compile)
	if err != nil {
		return &module{err: err}
	}
	return &module{Kernel: k, code: cuda.Module{Text: k.Text}}
}

// compileImages has the driver compile the kernels now. It keeps no error.
func compileImages(ctx cuda.Context, programs ...*program) {
	var compiling sync.WaitGroup
	for _, p := range programs {
		for _, u := range p.planner.units {
			compiling.Go(func() {
				if m, err := p.module(u, 1); err == nil {
					_, _ = m.code.Compile(ctx)
				}
			})
		}
	}
	compiling.Wait()
}

func (p *program) load(ctx *scope, card cuda.Properties) (device.Searcher, error) {
	s := &searcher{ctx: ctx, planner: p.planner, kernels: map[*unit]*kernel{}}
	return s, s.prepare(p, card)
}
