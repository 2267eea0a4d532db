package irtest

import (
	"slices"

	"adit/internal/compiler/ir"
)

// nest is a loop with loops inside it.
func (g *generator) nest(depth int, between func()) {
	outside := g.words
	state := make([]ir.U32, 2+g.IntN(3))
	for i := range state {
		state[i] = g.word()
	}
	state = ir.Repeat(2+g.IntN(5), state, func(t ir.Trip, state []ir.U32) []ir.U32 {
		g.words = slices.Concat(outside, state, []ir.U32{ir.PerTrip(t, func(int) ir.U32 { return outside[g.IntN(JobWords)] })})
		g.steps(2)
		between()
		g.words = append(g.words, g.innerLoop(depth, []ir.U32{g.word(), g.word(), state[0]})...)
		between()
		return slices.Concat(state[1:], []ir.U32{state[0].Add(g.words[len(g.words)-1]).Xor(g.word())})
	})
	g.words = slices.Concat(outside, state)
}

func (g *generator) innerLoop(depth int, state []ir.U32) []ir.U32 {
	wide, fed, invariant := g.IntN(3) == 0, g.IntN(2) == 0, state[1].Not()
	// Only a long loop stays one.
	return ir.Repeat([]int{2, 5, 101}[g.IntN(2+1/depth)], state, func(t ir.Trip, x []ir.U32) []ir.U32 {
		if fed {
			x[0] = x[0].Xor(invariant.Add(ir.TripConst(t, func(int) uint32 { return g.Uint32() })))
		}
		if depth > 1 {
			x = g.innerLoop(depth-1, x)
		}
		if wide {
			copy(x, ir.Regroup[ir.U32](ir.Regroup[ir.U64](x[:2]...)[0].RotL(13)))
		}
		for i := range 6 {
			x[i%3] = x[i%3].Add(x[(i+1)%3], ir.Const(g.b, g.Uint32())).RotL(g.IntN(32)).Xor(x[(i+2)%3])
		}
		return x
	})
}

type xorable[V ir.Var] interface {
	ir.Var
	Xor(...V) V
}

// scratch fills a memory, then reads and writes it at cells of every class, in straight code and in a nest.
func scratch[V xorable[V]](g *generator, element func() V) {
	cells := []int{2, 4, 8, 256}[g.IntN(4)]
	width := 1 + g.IntN(6)
	if cells > 8 {
		width = 1 << g.IntN(4) // a GPU's large memories need that
	}
	memory := ir.NewScratch[V](g.b, cells, width)
	defer memory.Release()
	store := func(cell ir.U32) {
		elements := make([]V, width)
		for i := range elements {
			elements[i] = element()
		}
		memory.Store(cell, elements)
	}

	// Half of the time, what it xors into may have been overwritten since it was read.
	update := func(cell ir.U32) {
		elements := memory.Load(cell)
		if g.IntN(2) == 0 {
			store(g.word().And(cell))
		}
		for i := range elements {
			elements[i] = elements[i].Xor(element())
		}
		memory.Store(cell, elements)
	}

	outside := g.words
	ir.Repeat(cells, []ir.U32{ir.Const[uint32](g.b, 0), outside[JobWords]}, func(_ ir.Trip, x []ir.U32) []ir.U32 {
		g.words = slices.Concat(outside, x, x, x)
		store(x[0])
		return []ir.U32{x[0].Add(x[0].Const(1)), x[1].RotL(7).Add(x[0])}
	})
	g.words = outside

	access := func() {
		for range 3 {
			half := uint32(cells / 2)
			cell := g.word().And(ir.Const(g.b, half-1)).Add(ir.Const(g.b, g.Uint32N(half+1)))
			switch g.IntN(4) {
			case 0:
				store(cell)
				continue
			case 1:
				update(cell)
				continue
			}
			sum := g.word()
			for _, x := range ir.Regroup[ir.U32](memory.Load(cell)...) {
				sum = sum.RotL(3).Add(x)
			}
			g.words = append(g.words, sum)
		}
	}
	access()
	g.nest(1, access)
	access()
}
