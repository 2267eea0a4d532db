package ptx

import "adit/internal/ir"

// A multiprocessor has two integer pipes of equal width. Logic, shifts and permutes run only on the ALU, which makes
// it the bound of most hashes; the multiplier runs mad and dot products, and would stand idle. So additions and
// rotations by whole bytes are written as multiplications, for as long as the multiplier has less to do.

// A placement is the instructions that a node takes on each pipe.
type placement struct {
	alu, multiplier int
	multiplied      bool // it is written by byMultiplying
}

// balancePipes places each node. Warps run in step, so the pipes must be even over a short stretch of code: the
// balance forgets what is further back than its window. The dearer a move, the further ahead the ALU must be.
func balancePipes(f *ir.Func) []placement {
	const window = 96
	uses := f.Uses()
	placed, paired := make([]placement, len(f.Nodes)), pairedAdditions(f, uses)
	lead := window / 2 // of the ALU over the multiplier
	for v := range f.Nodes {
		n, p := &f.Nodes[v], &placed[v]
		if f.Uniform(ir.Value(v)) {
			continue
		}
		p.alu, p.multiplier = pipeCost(f, n, uses)
		if cost := costOnMultiplier(n); p.alu > 0 && cost > 0 && lead > (cost-1)*window/3 {
			*p = placement{0, cost, true}
		}
		// For a lone 64-bit addition of a uniform value, ptxas would put the upper half on the ALU too.
		if n.Op == ir.OpAdd && n.Type == ir.Type64 && !paired[v] && f.Uniform(n.Args[1]) {
			p.multiplied = true
		}
		lead = min(max(lead+p.alu-p.multiplier, -window), window)
	}
	return placed
}

// pipeCost is the instructions of a node, if it is left to ptxas.
func pipeCost(f *ir.Func, n *ir.Node, uses []int) (alu, multiplier int) {
	switch n.Op {
	case ir.OpInput, ir.OpConst, ir.OpLane, ir.OpExtract, ir.OpConcat, ir.OpLoop, ir.OpResult:
		return 0, 0
	case ir.OpMul, ir.OpDot, ir.OpLookup, ir.OpShl:
		return 0, 1
	case ir.OpAdd, ir.OpSub:
		if n.Type == ir.Type64 {
			return 1, 1
		}
		for _, a := range n.Args {
			if op := f.Nodes[a].Op; uses[a] == 1 && (op == ir.OpMul || op == ir.OpShl || op == ir.OpShr || op == ir.OpRotL) {
				return 0, 0 // one mad or lea does both
			}
		}
		if f.Uniform(n.Args[1]) {
			return 0, 1
		}
	}
	return 1, 0
}

// costOnMultiplier is how many instructions a node takes there, or 0 if it cannot go.
func costOnMultiplier(n *ir.Node) int {
	switch {
	case n.Type != ir.Type32:
		return 0
	case n.Op == ir.OpAdd || n.Op == ir.OpSub:
		return 1
	case n.Op == ir.OpShr && n.Imm%8 == 0:
		return [...]int{8: 2, 16: 1, 24: 1}[n.Imm]
	case (n.Op == ir.OpRotL || n.Op == ir.OpFunnel) && n.Imm%8 == 0:
		return [...]int{8: 2, 16: 2, 24: 3}[n.Imm]
	}
	return 0
}

// pairedAdditions marks the pairs of additions that ptxas will make one of three inputs.
func pairedAdditions(f *ir.Func, uses []int) []bool {
	paired := make([]bool, len(f.Nodes))
	for v, n := range f.Nodes {
		for _, a := range n.Args {
			if n.Op == ir.OpAdd && f.Nodes[a].Op == ir.OpAdd && uses[a] == 1 && !paired[a] && !paired[v] {
				paired[a], paired[v] = true, true
			}
		}
	}
	return paired
}

// byMultiplying writes a node that balancePipes has moved.
func (g *graphWriter) byMultiplying(n *ir.Node, args []operand) []operand {
	a, b := args[0], args[len(args)-1]
	var result operand
	switch {
	case n.Type == ir.Type64:
		return []operand{g.op("add.cc.u32", a, args[2]), g.op("madc.lo.u32", args[1], g.opaque(1), b)}
	case n.Op == ir.OpAdd:
		result = g.op("mad.lo.u32", a, g.opaque(1), b)
	case n.Op == ir.OpSub:
		result = g.op("mad.lo.u32", b, g.opaque(1<<32-1), a)
	case n.Op == ir.OpShr:
		result = g.dropBytes(a, n.Imm/8)
	default:
		result = g.op("mad.lo.u32", a, g.opaque(1<<n.Imm), g.dropBytes(b, 4-n.Imm/8))
	}
	return []operand{result}
}

// dropBytes shifts right by one to three bytes with dot products.
func (g *graphWriter) dropBytes(x operand, bytes uint64) operand {
	switch bytes {
	case 3:
		return g.op("dp4a.u32.u32", x, number(0x01000000), "0")
	case 2:
		return g.op("dp2a.lo.u32.u32", x, number(0x0100), "0")
	default: // the top byte's weight of 65536 is one more than a half can hold
		return g.op("dp2a.hi.u32.u32", g.opaque(0xffff_0100), x, g.op("dp4a.u32.u32", x, number(0x01000100), "0"))
	}
}
