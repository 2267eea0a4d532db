package gpu

import (
	"fmt"

	"adit/internal/algo/chain"
	"adit/internal/algo/equihash"
	"adit/internal/algo/family"
	"adit/internal/compiler/ptx"
	"adit/internal/device"
	"adit/internal/device/nvidia/cuda"
)

// A compiled program is ready for every card of a kind.
type compiled interface {
	load(ctx *scope, card cuda.Properties) (device.Searcher, error)
}

// Cards of one kind run the same code.
type kind struct {
	target ptx.Target
	sm     int // the card's own, which the driver compiles for
}

// keptPrograms are the last, the present and the next, and one of a backup pool.
const keptPrograms = 4

// A cache holds what a rig's cards have compiled.
type cache struct {
	programs family.Recent[family.Program, *family.Cache[kind, compiled]]
}

// compile starts the compilers, and does not wait for them.
func (c *cache) compile(p family.Program, k kind) (compiled, error) {
	byKind := c.programs.Get(p, keptPrograms, func() *family.Cache[kind, compiled] { return new(family.Cache[kind, compiled]) })
	switch p := p.(type) {
	case *chain.Chain:
		if p.Generator != nil {
			go generatorFor(p.Generator, k)
		}
		return byKind.Get(k, func() compiled { return newProgram(p, k.target) }), nil
	case *equihash.Program:
		return byKind.Get(k, func() compiled { return newSolver(k.target) }), nil
	}
	return nil, fmt.Errorf("a GPU cannot run %s", p.Info().Name)
}

// A program is the plans and the kernels of a chain, for one kind of card.
type program struct {
	planner *planner
	modules family.Cache[variant, *module]
}

// A variant is a unit at the lookup gap that suits a card's free memory.
type variant struct {
	unit      *unit
	lookupGap int
}

// A module is a kernel's PTX, and its image once a card has loaded it.
type module struct {
	*ptx.Kernel
	code cuda.Module
	err  error
}

// newProgram starts to compile every unit.
func newProgram(c *chain.Chain, target ptx.Target) *program {
	p := &program{planner: newPlanner(c, target)}
	for _, u := range p.planner.units {
		go p.module(u, 1) //nolint:errcheck // the error comes again with the kernel
	}
	return p
}

func (p *program) module(u *unit, lookupGap int) (*module, error) {
	m := p.modules.Get(variant{u, lookupGap}, func() *module {
		return newModule(func() (*ptx.Kernel, error) { return p.planner.compile(u, lookupGap) })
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
func (p *program) compileImages(ctx cuda.Context) {
	for _, u := range p.planner.units {
		if m, err := p.module(u, 1); err == nil {
			_, _ = m.code.Compile(ctx)
		}
	}
}

func (p *program) load(ctx *scope, card cuda.Properties) (device.Searcher, error) {
	s := &searcher{ctx: ctx, planner: p.planner, kernels: map[*unit]*kernel{}}
	return s, s.prepare(p, card)
}
