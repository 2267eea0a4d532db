package opt

import (
	"slices"

	"adit/internal/compiler/ir"
)

// FuseLogic covers the per-nonce and, or and xor gates with as few three-input operations as it can find. A gate
// that is not fused stays a two-input one.
//
// This is technology mapping. Each gate has a few cuts: sets of at most three values that it is a function of. Every
// gate starts with the cut of its own arguments, and two local moves are then repeated: a gate takes the cut that
// adds the fewest operations to the cover, and a gate is dropped if all of its users can do without it.
func FuseLogic(f *ir.Func) *ir.Func { return (*LogicCosts)(nil).Fuse(f) }

// LogicCosts gives the cost of each truth table, for a target on which they differ. Nil makes them all equal.
type LogicCosts [256]int

// Fuse is FuseLogic for the least total cost.
func (costs *LogicCosts) Fuse(f *ir.Func) *ir.Func {
	return WithBodies(f, func(f *ir.Func) *ir.Func {
		c := newCover(f, costs)
		for range 3 {
			c.chooseCheapest()
			c.bypassShared()
		}
		return Rewrite(f, c.emit)
	})
}

// A cut lists its leaves in ascending order. Constants of all zeros or all ones are not leaves.
type cut []ir.Value

const maxCuts = 24

type cover struct {
	f      *ir.Func
	costs  *LogicCosts
	cuts   [][]cut // nil for what is not a gate
	chosen []cut
	refs   []int // users in the cover, and outside it
}

func newCover(f *ir.Func, costs *LogicCosts) *cover {
	c := &cover{f, costs, make([][]cut, len(f.Nodes)), make([]cut, len(f.Nodes)), make([]int, len(f.Nodes))}
	roots := slices.Clone(f.Outputs)
	for v, n := range f.Nodes {
		if n.Op.Bitwise() && n.Class == ir.PerNonce {
			c.cuts[v] = c.mergeCuts(n.Args[0], n.Args[1])
			c.chosen[v] = c.cuts[v][0]
		} else {
			roots = append(roots, n.Args...)
		}
	}
	c.reference(roots, +1)
	return c
}

func (c *cover) mergeCuts(a, b ir.Value) (merged []cut) {
	for _, x := range c.cutsAsArgument(a) {
		for _, y := range c.cutsAsArgument(b) {
			union := slices.Concat(x, y)
			slices.Sort(union)
			union = slices.Compact(union)
			if len(union) <= 3 && len(merged) < maxCuts && !slices.ContainsFunc(merged, func(m cut) bool { return slices.Equal(m, union) }) {
				merged = append(merged, union)
			}
		}
	}
	return merged
}

func (c *cover) cutsAsArgument(v ir.Value) []cut {
	if _, ok := c.constantTruth(v); ok {
		return []cut{nil}
	}
	return append([]cut{{v}}, c.cuts[v]...)
}

func (c *cover) constantTruth(v ir.Value) (uint8, bool) {
	n := &c.f.Nodes[v]
	return uint8(n.Imm), n.Op == ir.OpConst && (n.Imm == 0 || n.Imm == n.Type.Ones())
}

func (c *cover) cost(v ir.Value, leaves cut) int {
	if c.costs == nil {
		return 1
	}
	return c.costs[c.truth(v, leaves)]
}

// reference adds (+1) or takes away (-1) a use of each leaf, and returns the cost of the gates that enter or leave the
// cover.
func (c *cover) reference(leaves cut, delta int) (gates int) {
	for _, v := range leaves {
		before := c.refs[v]
		c.refs[v] += delta
		if c.cuts[v] != nil && min(before, c.refs[v]) == 0 {
			gates += c.cost(v, c.chosen[v]) + c.reference(c.chosen[v], delta)
		}
	}
	return gates
}

func (c *cover) covered(v int) bool { return c.cuts[v] != nil && c.refs[v] > 0 }

// cheapest is the cut of v, without the given leaf, that brings the fewest gates into the cover.
func (c *cover) cheapest(v, without ir.Value) (best cut, ok bool) {
	least := 0
	for _, leaves := range c.cuts[v] {
		if slices.Contains(leaves, without) {
			continue
		}
		gates := c.cost(v, leaves) + c.reference(leaves, +1)
		c.reference(leaves, -1)
		if !ok || gates < least {
			best, least, ok = leaves, gates, true
		}
	}
	return best, ok
}

// choose gives a covered gate another cut, and returns the growth of the rest of the cover.
func (c *cover) choose(v ir.Value, leaves cut) int {
	growth := c.reference(leaves, +1) - c.reference(c.chosen[v], -1)
	c.chosen[v] = leaves
	return growth
}

func (c *cover) chooseCheapest() {
	for v := range c.cuts {
		if c.covered(v) {
			c.choose(ir.Value(v), nil)
			best, _ := c.cheapest(ir.Value(v), -1)
			c.choose(ir.Value(v), best)
		}
	}
}

func (c *cover) bypassShared() {
	users := make([][]ir.Value, len(c.cuts))
	for v, leaves := range c.chosen {
		if c.covered(v) {
			for _, leaf := range leaves {
				users[leaf] = append(users[leaf], ir.Value(v))
			}
		}
	}
	for v := range c.cuts {
		if c.covered(v) && c.refs[v] > 1 && c.refs[v] == len(users[v]) {
			c.bypass(ir.Value(v), users[v])
		}
	}
}

// bypass gives every user of a gate a cut without it, and undoes that unless the cover shrinks.
func (c *cover) bypass(gate ir.Value, users []ir.Value) {
	growth := 0
	var before []cut
	for _, user := range users {
		leaves, ok := c.cheapest(user, gate)
		if !ok || !c.covered(int(user)) {
			break
		}
		before = append(before, c.chosen[user])
		growth += c.cost(user, leaves) - c.cost(user, c.chosen[user])
		growth += c.choose(user, leaves)
	}
	if growth >= 0 {
		for i, leaves := range slices.Backward(before) {
			c.choose(users[i], leaves)
		}
	}
}

func (c *cover) emit(r *Rewriter, v ir.Value) ir.Value {
	if c.cuts[v] == nil {
		return r.Copy(v)
	}
	leaves := c.chosen[v]
	if !c.covered(int(v)) {
		return 0
	}
	if !slices.ContainsFunc(c.f.Nodes[v].Args, func(a ir.Value) bool { return c.cuts[a] != nil && !slices.Contains(leaves, a) }) {
		return r.Copy(v)
	}
	args := pick(r.New, leaves)
	for len(args) < 3 {
		args = append(args, args[0])
	}
	return r.OpImm(ir.OpLogic3, uint64(c.truth(v, leaves)), args...)
}

func (c *cover) truth(v ir.Value, leaves cut) uint8 {
	if i := slices.Index(leaves, v); i >= 0 {
		return [...]uint8{ir.LogicA, ir.LogicB, ir.LogicC}[i]
	}
	if truth, ok := c.constantTruth(v); ok {
		return truth
	}
	n := &c.f.Nodes[v]
	switch a, b := c.truth(n.Args[0], leaves), c.truth(n.Args[1], leaves); n.Op {
	case ir.OpAnd:
		return a & b
	case ir.OpOr:
		return a | b
	default:
		return a ^ b
	}
}
