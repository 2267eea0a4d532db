package gpu

import (
	"sync"

	"adit/internal/algo"
	"adit/internal/compiler/ptx"
	"adit/internal/device/gpu/gpusolver"
	"adit/internal/device/nvidia/cuda"
)

// A memo makes each key's value once. Those who ask meanwhile wait for it.
type memo[K comparable, V any] struct {
	mu     sync.Mutex
	values map[K]func() (V, error)
}

func (m *memo[K, V]) get(key K, build func() (V, error)) (V, error) {
	m.mu.Lock()
	if m.values == nil {
		m.values = map[K]func() (V, error){}
	}
	if m.values[key] == nil {
		m.values[key] = sync.OnceValues(build)
	}
	value := m.values[key]
	m.mu.Unlock()
	return value()
}

// A cache holds what a rig's cards have compiled, for the algorithm that was loaded last.
type cache struct {
	mu        sync.Mutex
	algorithm *algo.Algorithm
	programs  *programs
}

// programs are those of one algorithm.
type programs struct {
	chains  memo[kind, *program]
	solvers memo[kind, *gpusolver.Program]
}

// Cards of one kind run the same code.
type kind struct {
	target ptx.Target
	sm     int // the card's own, which the driver compiles for
}

func (c *cache) of(a *algo.Algorithm) *programs {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.algorithm != a {
		c.algorithm, c.programs = a, &programs{}
	}
	return c.programs
}

// A program is the plans and the kernels of a chain, for one kind of card.
type program struct {
	planner *planner
	modules memo[variant, *module]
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
}

// newProgram starts to compile every unit.
func newProgram(a *algo.Algorithm, target ptx.Target) *program {
	p := &program{planner: newPlanner(a, target)}
	for _, u := range p.planner.units {
		go p.module(u, 1) //nolint:errcheck // the error comes again with the kernel
	}
	return p
}

func (p *program) module(u *unit, lookupGap int) (*module, error) {
	return p.modules.get(variant{u, lookupGap}, func() (*module, error) {
		k, err := cuda.Compiling(func() (*ptx.Kernel, error) { return p.planner.compile(u, lookupGap) })
		if err != nil {
			return nil, err
		}
		return &module{k, cuda.Module{Text: k.Text}}, nil
	})
}
