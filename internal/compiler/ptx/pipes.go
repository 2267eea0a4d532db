package ptx

import (
	"fmt"
	"math"
	"slices"

	"adit/internal/compiler/ir"
)

// From compute capability 7.0, a multiprocessor can issue two instructions in the time that its ALU takes for one.
// Logic, shifts and permutes run only on the ALU, which makes it the bound of most hashes, while the multipliers stand
// idle. So additions, and then ever dearer rotations, are written as multiplications until the two are even.
const firstSMWithTwoPipes = 70

// A placement is the instructions that a node takes on each pipe.
type placement struct {
	alu, multiplier int
	multiplied      bool // it is written by byMultiplying
}

// balancePipes places each node. Warps run in step, so the pipes must be even over a short stretch of code: the
// balance forgets what is further back than its window. The dearer a move, the further ahead the ALU must be.
func (t Target) balancePipes(f *ir.Func, z zeal) []placement {
	const window = 96
	uses := f.Uses()
	chains := t.doubleChains(f)
	placed, paired := make([]placement, len(f.Nodes)), pairedAdditions(f, uses)
	lead := 0.0 // of the ALU over the multipliers
	// The code is a loop, so the first round only finds the lead that it starts with.
	for i := range 2 * len(f.Nodes) {
		v := i % len(f.Nodes)
		n, p := &f.Nodes[v], &placed[v]
		if f.Uniform(ir.Value(v)) {
			continue
		}
		*p = leftToPtxas(f, n, uses)
		// A rotation by a double leaves the ALU free, but holds up the register file, so it counts as if it were there.
		if _, byDouble := chains[ir.Value(v)]; byDouble || t.SM < firstSMWithTwoPipes || z.dearest == 0 {
			continue
		}
		if cost := costOnMultiplier(n); p.alu > 0 && cost > 0 && cost <= z.dearest && lead > float64(cost-1)*window/4 {
			*p = placement{multiplier: cost, multiplied: true}
		}
		// For a lone 64-bit addition of a uniform value, ptxas would put the upper half on the ALU too.
		if n.Op == ir.OpAdd && n.Type == ir.Type64 && !paired[v] && f.Uniform(n.Args[1]) {
			p.multiplied = true
		}
		lead = min(max(lead+slack(f, n, *p, z.rolled)+z.lean*float64(p.alu+p.multiplier), -window), window)
	}
	return placed
}

// A zeal says how hard to try to free slots of the ALU. The figures are the best that were measured on an H100.
type zeal struct {
	dearest int     // the most instructions to spend on one
	lean    float64 // for each instruction, how far the balance tips towards moving more
	rolled  bool    // the code is a loop's body
}

func (g *graphWriter) zeal() zeal {
	z := zeal{dearest: 3, rolled: g.record == nil}
	switch g.scratch.(type) {
	case *sharedScratch: // its few warps wait for each result, but should leave the ALU to their company if they can
		if z.dearest = 0; g.kernel.HighPriority && g.kernel.Lanes == 1 {
			z.dearest, z.lean = 2, 0.1
		}
	case *globalScratch: // its warps each fetch their own instructions, which shows in a loop that waits for no memory
		if !slices.ContainsFunc(g.f.Nodes, func(n ir.Node) bool { return n.Op.Accesses() }) {
			z.dearest, z.lean = 2, -0.15
		}
	}
	return z
}

// slack is how many more instructions a node leaves room for on the multipliers. They share the reads of the
// register file with the ALU, and logic on three registers takes most of those: in a rolled loop, as
// measured, all.
func slack(f *ir.Func, n *ir.Node, p placement, rolled bool) float64 {
	switch {
	case n.Op == ir.OpLookup:
		return -2
	case n.Op == ir.OpLogic3 && !slices.ContainsFunc(n.Args, f.Uniform):
		if rolled {
			return 0
		}
		return 0.5
	default:
		return float64(p.alu - p.multiplier)
	}
}

func leftToPtxas(f *ir.Func, n *ir.Node, uses []int) placement {
	switch n.Op {
	case ir.OpInput, ir.OpLane, ir.OpExtract, ir.OpConcat, ir.OpLoop, ir.OpResult, ir.OpScratch:
		return placement{}
	case ir.OpLoad, ir.OpStore, ir.OpFetch, ir.OpShuffle: // on neither pipe, but they are issued in the multipliers' place
		return placement{multiplier: 1}
	case ir.OpXorStore:
		return placement{multiplier: wordsIn(n.Memory.Type)}
	case ir.OpMul, ir.OpDot, ir.OpLookup, ir.OpShl:
		return placement{multiplier: 1}
	case ir.OpAdd, ir.OpSub:
		if n.Type == ir.Type64 {
			return placement{alu: 1, multiplier: 1}
		}
		for _, a := range n.Args {
			if op := f.Nodes[a].Op; uses[a] == 1 && (op == ir.OpMul || op == ir.OpShl || op == ir.OpShr || op == ir.OpRotL) {
				return placement{} // one mad or lea does both
			}
		}
		if f.Uniform(n.Args[1]) {
			return placement{multiplier: 1}
		}
	}
	return placement{alu: 1}
}

// costOnMultiplier is how many instructions byMultiplying takes for a node, or 0 if it has no way.
func costOnMultiplier(n *ir.Node) int {
	switch {
	case n.Type != ir.Type32:
		return 0
	case n.Op == ir.OpAdd || n.Op == ir.OpSub:
		return 1
	case n.Op == ir.OpShr:
		return shiftCost(n.Imm)
	case (n.Op == ir.OpRotL || n.Op == ir.OpFunnel) && shiftCost(32-n.Imm) > 0:
		return 1 + shiftCost(32-n.Imm)
	}
	return 0
}

// shiftCost is how many instructions shiftRight takes, or 0 if it has no way.
func shiftCost(by uint64) int {
	switch {
	case by == 16 || by == 24:
		return 1
	case by == 8 || by > 16:
		return 2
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
		return []operand{g.op("add.cc.u32", a, args[2]), g.op("madc.lo.u32", args[1], g.ordinaryOne(), b)}
	case n.Op == ir.OpAdd:
		result = g.op("mad.lo.u32", a, g.opaque(1), b)
	case n.Op == ir.OpSub:
		result = g.op("mad.lo.u32", b, g.opaque(1<<32-1), a)
	case n.Op == ir.OpShr:
		result = g.shiftRight(a, n.Imm)
	default:
		result = g.op("mad.lo.u32", a, g.opaque(1<<n.Imm), g.shiftRight(b, 32-n.Imm))
	}
	return []operand{result}
}

// shiftRight drops whole bytes with dot products. The bits of a number under 2^24 are also those of a float that is
// a multiple of the least one, so multiplying that by a power of two, rounding to zero, drops the rest.
func (g *graphWriter) shiftRight(x operand, by uint64) operand {
	dropped := by &^ 7
	switch dropped {
	case 24:
		x = g.op("dp4a.u32.u32", x, number(0x01000000), "0")
	case 16:
		x = g.op("dp2a.lo.u32.u32", x, number(0x0100), "0")
	default: // the top byte's weight of 65536 is one more than a half can hold
		x = g.op("dp2a.hi.u32.u32", number(0xffff_0100), x, g.op("dp4a.u32.u32", x, number(0x01000100), "0"))
	}
	if by == dropped {
		return x
	}
	return g.op("mul.rz.f32", x, operand(fmt.Sprintf("0f%08x", math.Float32bits(1/float32(int(1)<<(by-dropped))))))
}
