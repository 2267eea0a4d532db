package x86

import (
	"cmp"
	"slices"

	"adit/internal/compiler/ir"
	"adit/internal/compiler/x86/asm"
)

// Zen 5 starts four vector instructions a cycle, but has only two ports to read third operands by, and a store takes
// both. So code that is mostly three-input logic runs faster with some of it taken apart again, above all where the
// inner gates are then shared or a copy is saved.

// A split is a function of three values as two gates: outer(inner(a, b), c), or outer(c, inner(a, b)) if swapped.
type split struct {
	inner, outer gate
	order        [3]int // which arguments are a, b and c
	swapped      bool
}

type gate struct {
	d, q  asm.Op
	apply func(a, b uint8) uint8
}

// splits lists the ways to compute each truth table.
var splits = func() (all [256][]split) {
	gates := []gate{
		{asm.XorD, asm.XorQ, func(a, b uint8) uint8 { return a ^ b }},
		{asm.AndD, asm.AndQ, func(a, b uint8) uint8 { return a & b }},
		{asm.OrD, asm.OrQ, func(a, b uint8) uint8 { return a | b }},
		{asm.AndND, asm.AndNQ, func(a, b uint8) uint8 { return b &^ a }},
	}
	truths := [3]uint8{ir.LogicA, ir.LogicB, ir.LogicC}
	for _, order := range [][3]int{{0, 1, 2}, {1, 0, 2}, {0, 2, 1}, {2, 0, 1}, {1, 2, 0}, {2, 1, 0}} {
		for _, inner := range gates {
			if inner.d.Info().Has(asm.Commutes) && order[0] > order[1] {
				continue
			}
			x, c := inner.apply(truths[order[0]], truths[order[1]]), truths[order[2]]
			for _, outer := range gates {
				all[outer.apply(x, c)] = append(all[outer.apply(x, c)], split{inner, outer, order, false})
				if !outer.d.Info().Has(asm.Commutes) {
					all[outer.apply(c, x)] = append(all[outer.apply(c, x)], split{inner, outer, order, true})
				}
			}
		}
	}
	return all
}()

func isLogic3(op asm.Op) bool { return op == asm.TernlogD || op == asm.TernlogQ }

// in picks the gate's form for the same words as a three-input instruction.
func (g gate) in(op asm.Op) asm.Op {
	if op == asm.TernlogQ {
		return g.q
	}
	return g.d
}

type innerGate struct {
	op   asm.Op
	a, b int32
}

func (s *split) innerOf(v *Value) innerGate {
	g := innerGate{s.inner.in(v.Op), v.Args[s.order[0]], v.Args[s.order[1]]}
	if g.a > g.b && g.op.Info().Has(asm.Commutes) {
		g.a, g.b = g.b, g.a
	}
	return g
}

// unfuse returns the block with enough logic taken apart to even out the load on the two kinds of port, or nil if
// it is even. The steps are what the block compiled to, for so many ways.
func (b *Block) unfuse(code []Inst, copies int) *Block {
	// How much longer the third operands take than the gates, in quarters of a cycle.
	excess := 0
	for _, s := range code {
		switch info := s.Op.Info(); {
		case s.Op == asm.Store:
			excess += 4
		case info.Form == asm.Tied:
			excess += 2 - 1
		case info.Unit != asm.Rename:
			excess--
		}
	}
	excess /= copies
	chosen, made := map[int32]*split{}, map[innerGate]bool{}
	for _, c := range b.rankSplits() {
		if excess <= 0 && c.score < widelyShared {
			break
		}
		inner := c.innerOf(&b.Values[c.value])
		excess -= 2 + int(bit(!made[inner]))
		chosen[c.value], made[inner] = c.split, true
	}
	if len(chosen) == 0 {
		return nil
	}
	return b.withSplits(chosen)
}

// widelyShared is the merit of a split whose inner gate serves four or more, and so costs next to nothing.
const widelyShared = 8 * 3

type candidate struct {
	*split
	value int32
	score int
}

func (b *Block) rankSplits() (candidates []candidate) {
	lastRead, sharers := make([]int32, len(b.Values)), map[innerGate]int{}
	for i := range int32(len(b.Values)) {
		v := &b.Values[i]
		for _, a := range v.Args {
			lastRead[a] = i
		}
		if isLogic3(v.Op) {
			for _, s := range splits[v.Imm] {
				sharers[s.innerOf(v)]++
			}
		}
	}
	for i := range int32(len(b.Values)) {
		v := &b.Values[i]
		if !isLogic3(v.Op) || len(splits[v.Imm]) == 0 {
			continue
		}
		best := candidate{value: i, score: -1}
		for k := range splits[v.Imm] {
			s := &splits[v.Imm][k]
			// The argument that is ready last should meet only one gate.
			if score := 8*min(sharers[s.innerOf(v)]-1, 3) + int(bit(v.Args[s.order[2]] == slices.Max(v.Args))); score > best.score {
				best.split, best.score = s, score
			}
		}
		best.score &^= 1
		if !slices.ContainsFunc(v.Args, func(a int32) bool { return lastRead[a] == i && b.Values[a].Loc.Area != AreaPool }) {
			best.score += 4 // it would need a copy to overwrite
		}
		candidates = append(candidates, best)
	}
	// Among equals, those that are chosen should be spread over the block.
	spread := func(c candidate) int { return int(uint16(c.value * 40503)) }
	slices.SortFunc(candidates, func(x, y candidate) int { return cmp.Or(y.score-x.score, spread(x)-spread(y)) })
	return candidates
}

func (b *Block) withSplits(chosen map[int32]*split) *Block {
	c, inners := NewCopier(&Block{}, b), map[innerGate]int32{}
	for i, v := range b.Values {
		s := chosen[int32(i)]
		if s == nil {
			c.Copy(int32(i))
			continue
		}
		g := s.innerOf(&v)
		if _, ok := inners[g]; !ok {
			inners[g] = c.Add(Value{Op: g.op, Args: c.Map(g.a, g.b)})
		}
		args := []int32{inners[g], c.New[v.Args[s.order[2]]]}
		if s.swapped {
			slices.Reverse(args)
		}
		c.New[i] = c.Add(Value{Op: s.outer.in(v.Op), Args: args})
	}
	c.Finish()
	return c.Block
}
