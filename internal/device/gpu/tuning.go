package gpu

import (
	"fmt"
	"maps"

	"adit/internal/algo/family"
	"adit/internal/compiler/ptx"
	"adit/internal/diskcache"
)

// A tuning is what a search has found for one algorithm on one kind of card. The zero value changes nothing.
type tuning struct {
	Cuts    cuts
	Kernels map[string]ptx.Tuning // by unit.name
}

// cuts change how a planner makes kernels of a chain.
type cuts struct {
	KernelSlots int    // added to each kernel's estimate, so more means fewer kernels
	Alone       bool   // no kernels are co-scheduled
	Joined      string // a stage whose kernel becomes part of the one before it, whatever the estimate
}

var otherCuts = []cuts{{KernelSlots: -600}, {KernelSlots: -2000}, {KernelSlots: 600}, {KernelSlots: 2500}, {Alone: true}}

func (c *cache) tuningEntry(p family.Program, k kind) diskcache.Entry[tuning] {
	return diskcache.Entry[tuning]{Dir: c.disk, Kind: "tuning", Key: fmt.Sprintf("%s on %s, %+v", p.Info().Name, k.model, k.target)}
}

// retuned is a copy whose kernels' tunings may be changed. It shares the compiled modules.
func (p *program) retuned() *program {
	q := *p
	q.Kernels = map[string]ptx.Tuning{}
	maps.Copy(q.Kernels, p.Kernels)
	return &q
}

// text is a unit's PTX, or nothing if it does not compile.
func (p *program) text(u *unit) string {
	if m, err := p.module(u, 1); err == nil {
		return m.Text
	}
	return ""
}
