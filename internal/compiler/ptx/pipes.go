package ptx

import (
	"fmt"
	"math"
	"slices"

	"adit/internal/compiler/ir"
)

// On most cards an SM can issue two instructions in the time that its ALU pipe takes for one. Logic,
// shifts and permutes run only on the ALU, which bounds most hashes while the multiplier (FMA) pipe is idle. So
// additions, and then ever costlier rotations, are offloaded as multiplications until the two pipes are even.

// A pipeUse is the instructions that a node takes on each pipe.
type pipeUse struct {
	alu, multiplier int
	offloaded       bool // writeOffloaded writes it
}

// balancePipes chooses each node's pipe. Warps run in step, so the pipes must be even over a short stretch of code: the
// ALU's lead is clamped to a window. The costlier an offload, the greater the lead must be.
func (t Target) balancePipes(f *ir.Func, policy offloadPolicy) []pipeUse {
	const window = 96
	uses := f.Uses()
	fp64 := t.fp64Rotations(f)
	pipes, paired := make([]pipeUse, len(f.Nodes)), pairedAdditions(f, uses)
	lead := 0.0 // of the ALU over the multipliers
	// The code is a loop, so the first pass over it only finds the initial lead.
	for i := range 2 * len(f.Nodes) {
		v := i % len(f.Nodes)
		n, p := &f.Nodes[v], &pipes[v]
		if f.Uniform(ir.Value(v)) {
			continue
		}
		*p = defaultPipeUse(f, n, uses)
		// An FP64 rotation leaves the ALU free but occupies the register file, so it counts as ALU work.
		if _, inFP64 := fp64[ir.Value(v)]; inFP64 || t.OnePipe || policy.maxCost <= 0 {
			continue
		}
		if cost := t.costOnMultiplier(n); p.alu > 0 && cost > 0 && cost <= policy.maxCost && lead > float64(cost-1)*window/4 {
			*p = pipeUse{multiplier: cost, offloaded: true}
		}
		// For a lone 64-bit addition of a uniform value, ptxas would put the upper half on the ALU too.
		if n.Op == ir.OpAdd && n.Type == ir.Type64 && !paired[v] && f.Uniform(n.Args[1]) {
			p.offloaded = true
		}
		lead = min(max(lead+slack(f, n, *p, policy.inLoop)+policy.bias*float64(p.alu+p.multiplier), -window), window)
	}
	return pipes
}

// An offloadPolicy says how eagerly to move work from the ALU to the multipliers. The values are the best on an H100.
type offloadPolicy struct {
	maxCost int     // the most multiplier instructions to spend on saving one of the ALU
	bias    float64 // added to the ALU's lead for each instruction; more means more offloading
	inLoop  bool    // the code is a loop's body
}

func (g *graphWriter) offloadPolicy() offloadPolicy {
	policy := offloadPolicy{maxCost: 3, inLoop: g.record == nil}
	if g.target.MemoryBound { // extra instructions would only cost power
		policy.maxCost = 1
	}
	switch g.scratch.(type) {
	case *sharedScratch, *headedScratch: // its few warps are latency-bound, so offload only to leave the ALU to filler kernels
		policy.maxCost = 0
		if g.kernel.HighPriority && g.kernel.Lanes == 1 {
			policy.maxCost, policy.bias = 2, 0.1
		}
	case *globalScratch, *stagedScratch: // its warps are not synchronized, so code size matters in a loop with no memory access
		if !slices.ContainsFunc(g.f.Nodes, func(n ir.Node) bool { return n.Op.Accesses() }) {
			policy.maxCost, policy.bias = 2, -0.15
		}
	}
	policy.maxCost += g.target.Tuning.Offload
	policy.bias += float64(g.target.Tuning.Bias) / 100
	return policy
}

// slack is how many more multiplier instructions a node leaves room for. The pipes share the register file's read ports,
// and a lop3 on three registers takes most of those: all of them in a loop's body, as measured.
func slack(f *ir.Func, n *ir.Node, p pipeUse, inLoop bool) float64 {
	switch {
	case n.Op == ir.OpLookup:
		return -2
	case n.Op == ir.OpLogic3 && !slices.ContainsFunc(n.Args, f.Uniform):
		if inLoop {
			return 0
		}
		return 0.5
	default:
		return float64(p.alu - p.multiplier)
	}
}

func defaultPipeUse(f *ir.Func, n *ir.Node, uses []int) pipeUse {
	switch n.Op {
	case ir.OpInput, ir.OpLane, ir.OpExtract, ir.OpConcat, ir.OpLoop, ir.OpResult, ir.OpScratch:
		return pipeUse{}
	case ir.OpLoad, ir.OpStore, ir.OpLoadHead, ir.OpFetch, ir.OpShuffle: // on neither pipe, but they take a multiplier's issue slot
		return pipeUse{multiplier: 1}
	case ir.OpXorStore:
		return pipeUse{multiplier: wordsIn(n.Memory.Type)}
	case ir.OpMul, ir.OpMulHigh, ir.OpDot, ir.OpLookup, ir.OpShl:
		return pipeUse{multiplier: 1}
	case ir.OpAdd, ir.OpSub:
		if n.Type == ir.Type64 {
			return pipeUse{alu: 1, multiplier: 1}
		}
		for _, a := range n.Args {
			if op := f.Nodes[a].Op; uses[a] == 1 && (op == ir.OpMul || op == ir.OpShl || op == ir.OpShr || op == ir.OpRotL) {
				return pipeUse{} // one mad or lea does both
			}
		}
		if f.Uniform(n.Args[1]) {
			return pipeUse{multiplier: 1}
		}
	}
	return pipeUse{alu: 1}
}

// costOnMultiplier is how many instructions writeOffloaded takes for a node, or 0 if it cannot be offloaded.
func (s Speeds) costOnMultiplier(n *ir.Node) int {
	switch {
	case n.Type != ir.Type32:
		return 0
	case n.Op == ir.OpAdd || n.Op == ir.OpSub:
		return 1
	case n.Op == ir.OpShr:
		return s.shiftCost(n.Imm)
	case (n.Op == ir.OpRotL || n.Op == ir.OpFunnel) && s.shiftCost(32-n.Imm) > 0:
		return 1 + s.shiftCost(32-n.Imm)
	}
	return 0
}

// shiftCost is how many instructions shiftRight takes, or 0 if it cannot shift by that much.
func (s Speeds) shiftCost(by uint64) int {
	switch {
	case by == 16 || by == 24:
		return 1
	case by == 8 && !s.SlowDot || by > 16 && !s.SlowFloats:
		return 2
	}
	return 0
}

// pairedAdditions marks the pairs of additions that ptxas will fuse into one IADD3.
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

// writeOffloaded writes a node that balancePipes has moved to the multipliers.
func (g *graphWriter) writeOffloaded(n *ir.Node, args []Operand) []Operand {
	a, b := args[0], args[len(args)-1]
	switch {
	case n.Type == ir.Type64:
		return []Operand{g.Op("add.cc.u32", a, args[2]), g.Op("madc.lo.u32", args[1], g.nonUniformOne(), b)}
	case n.Op == ir.OpAdd:
		return []Operand{g.Op("mad.lo.u32", a, g.opaque(1), b)}
	case n.Op == ir.OpSub:
		return []Operand{g.Op("mad.lo.u32", b, g.opaque(1<<32-1), a)}
	case n.Op == ir.OpShr:
		return []Operand{g.shiftRight(a, n.Imm)}
	default:
		return []Operand{g.Op("mad.lo.u32", a, g.opaque(1<<n.Imm), g.shiftRight(b, 32-n.Imm))}
	}
}

// shiftRight drops whole bytes with dot products. What is left is under 2^24, and read as a float it is a multiple of the
// least denormal, so multiplying by a power of two and rounding towards zero drops the remaining bits.
func (g *graphWriter) shiftRight(x Operand, by uint64) Operand {
	dropped := by &^ 7
	switch dropped {
	case 24:
		x = g.dot("u32", x, 0x01000000, "0")
	case 16:
		x = g.Op("dp2a.lo.u32.u32", x, Number(0x0100), "0")
	default: // the top byte's weight of 65536 is one more than a half can hold
		x = g.Op("dp2a.hi.u32.u32", Number(0xffff_0100), x, g.dot("u32", x, 0x01000100, "0"))
	}
	if by == dropped {
		return x
	}
	return g.Op("mul.rz.f32", x, Operand(fmt.Sprintf("0f%08x", math.Float32bits(1/float32(int(1)<<(by-dropped))))))
}
