package opt

import "adit/internal/compiler/ir"

// Cost estimates the 32-bit instructions that a graph spends on each nonce, over all trips of its loops.
func Cost(f *ir.Func) int { return costOf(f, 0, f.Needed(f.Outputs)) }

// costOf counts the needed nodes from first on.
func costOf(f *ir.Func, first int, needed []bool) (cost int) {
	for v := first; v < len(f.Nodes); v++ {
		if needed[v] {
			cost += nodeCost(f, ir.Value(v))
		}
	}
	return cost
}

func nodeCost(f *ir.Func, v ir.Value) int {
	if f.Uniform(v) {
		return 0
	}
	n := &f.Nodes[v]
	words := max(n.Type.Size()/4, 1)
	switch n.Op {
	case ir.OpInput, ir.OpResult, ir.OpExtract, ir.OpConcat, ir.OpLane, ir.OpScratch:
		return 0
	case ir.OpLoop:
		return int(n.Imm) * Cost(n.Body)
	case ir.OpSBox, ir.OpLookup:
		return 2
	case ir.OpAESRound:
		return 48
	case ir.OpMapBytes:
		return 3 * words
	case ir.OpLinear:
		terms := 0
		for _, a := range n.Args {
			if !f.Uniform(a) {
				terms++
			}
		}
		return terms * words / 2
	default:
		return words
	}
}
