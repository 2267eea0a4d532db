package x86

import (
	"cmp"
	"slices"

	"adit/internal/compiler/ir"
	"adit/internal/compiler/vector"
	"adit/internal/compiler/x86/asm"
)

// Zen 5 issues four vector instructions a cycle, but has only two read ports for third operands, and a store takes
// both. So code that is mostly VPTERNLOG runs faster with some of it split into two-input gates, above all where the
// inner gate is then shared or a copy is saved.

// A split is a function of three values as two gates: outer(inner(a, b), c), or outer(c, inner(a, b)) if swapped.
type split struct {
	inner, outer gate
	order        [3]int // which arguments are a, b and c
	swapped      bool
}

type gate struct {
	d     asm.Op // the doubleword form
	apply func(a, b uint8) uint8
}

// splits lists the ways to compute each truth table.
var splits = func() (all [256][]split) {
	gates := []gate{
		{asm.XorD, func(a, b uint8) uint8 { return a ^ b }},
		{asm.AndD, func(a, b uint8) uint8 { return a & b }},
		{asm.OrD, func(a, b uint8) uint8 { return a | b }},
		{asm.AndND, func(a, b uint8) uint8 { return b &^ a }},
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

// in picks the gate's form with the same element width as a VPTERNLOG. Each quadword opcode follows its doubleword one.
func (g gate) in(ternlog vector.Op) vector.Op { return vector.Op(g.d-asm.TernlogD) + ternlog }

type innerGate struct {
	op   vector.Op
	a, b int32
}

func (s *split) innerOf(v *vector.Value) innerGate {
	g := innerGate{s.inner.in(v.Op), v.Args[s.order[0]], v.Args[s.order[1]]}
	if g.a > g.b && s.inner.d.Info().Has(asm.Commutes) {
		g.a, g.b = g.b, g.a
	}
	return g
}

// unfuse returns the block with enough logic split to balance the ALUs against the third-operand ports, or nil if they
// are balanced in r, its compiled form.
func unfuse(b *vector.Block, r *vector.Routine) *vector.Block {
	// How much longer the third operands take than the gates, in quarters of a cycle.
	excess := 0
	for _, s := range r.Body {
		switch info := asm.Op(s.Op).Info(); {
		case s.Op == vector.OpStore:
			excess += 4
		case info.Form == asm.Tied:
			excess += 2 - 1
		case info.Unit != asm.Rename:
			excess--
		}
	}
	excess /= r.Copies
	chosen, made := map[int32]*split{}, map[innerGate]bool{}
	for _, c := range rankSplits(b) {
		if excess <= 0 && c.score < widelyShared {
			break
		}
		inner := c.innerOf(&b.Values[c.value])
		excess -= 2 + int(asm.Bit(!made[inner]))
		chosen[c.value], made[inner] = c.split, true
	}
	if len(chosen) == 0 {
		return nil
	}
	return withSplits(b, chosen)
}

// widelyShared is the score of a split whose inner gate serves four or more, and so costs next to nothing.
const widelyShared = 8 * 3

type candidate struct {
	*split
	value int32
	score int
}

func rankSplits(b *vector.Block) (candidates []candidate) {
	lastRead, sharers := make([]int32, len(b.Values)), map[innerGate]int{}
	for i := range int32(len(b.Values)) {
		v := &b.Values[i]
		for _, a := range v.Args {
			lastRead[a] = i
		}
		if isLogic3(asm.Op(v.Op)) {
			for _, s := range splits[v.Imm] {
				sharers[s.innerOf(v)]++
			}
		}
	}
	for i := range int32(len(b.Values)) {
		v := &b.Values[i]
		if !isLogic3(asm.Op(v.Op)) || len(splits[v.Imm]) == 0 {
			continue
		}
		best := candidate{value: i, score: -1}
		for k := range splits[v.Imm] {
			s := &splits[v.Imm][k]
			// The argument that is ready last should go through only the outer gate.
			if score := 8*min(sharers[s.innerOf(v)]-1, 3) + int(asm.Bit(v.Args[s.order[2]] == slices.Max(v.Args))); score > best.score {
				best.split, best.score = s, score
			}
		}
		best.score &^= 1
		if !slices.ContainsFunc(v.Args, func(a int32) bool { return lastRead[a] == i && b.Values[a].Loc.Area != vector.AreaPool }) {
			best.score += 4 // no argument dies here, so the tied operand would need a copy
		}
		candidates = append(candidates, best)
	}
	// Ties are broken by a hash, to spread the splits over the block.
	spread := func(c candidate) int { return int(uint16(c.value * 40503)) }
	slices.SortFunc(candidates, func(x, y candidate) int { return cmp.Or(y.score-x.score, spread(x)-spread(y)) })
	return candidates
}

func withSplits(b *vector.Block, chosen map[int32]*split) *vector.Block {
	c, inners := vector.NewCopier(&vector.Block{}, b), map[innerGate]int32{}
	for i, v := range b.Values {
		s := chosen[int32(i)]
		if s == nil {
			c.Copy(int32(i))
			continue
		}
		g := s.innerOf(&v)
		if _, ok := inners[g]; !ok {
			inners[g] = c.Add(vector.Value{Op: g.op, Args: c.Map(g.a, g.b)})
		}
		args := []int32{inners[g], c.New[v.Args[s.order[2]]]}
		if s.swapped {
			slices.Reverse(args)
		}
		c.New[i] = c.Add(vector.Value{Op: s.outer.in(v.Op), Args: args})
	}
	c.Finish()
	return c.Block
}
