package arm64

import (
	"slices"
	"sync"

	"adit/internal/compiler/arm64/asm"
	"adit/internal/compiler/ir"
	"adit/internal/compiler/opt"
	"adit/internal/compiler/vector"
)

// A formula computes a function of three values as one instruction on simpler ones, named by their truth tables.
type formula struct {
	op   asm.Op
	args []uint8
	cost int
}

// A selection costs more than a gate, because it overwrites a source and so often needs a copy.
const gateCost, selectionCost = 2, 3

var logicInputs = []uint8{ir.LogicA, ir.LogicB, ir.LogicC}

func selection(mask, a, b uint8) uint8 { return mask&a | b&^mask }

// formulas has the cheapest for each truth table. It finds them in order of cost.
var formulas = sync.OnceValue(func() (best [256]formula) {
	known := slices.Clone(logicInputs)
	for cost := gateCost; len(known) < len(best); cost++ {
		try := func(truth uint8, op asm.Op, args ...uint8) {
			if best[truth].op == 0 && !slices.Contains(logicInputs, truth) {
				best[truth], known = formula{op, slices.Clone(args), cost}, append(known, truth)
			}
		}
		cheaper := known
		for _, a := range cheaper {
			if best[a].cost+gateCost == cost {
				try(^a, asm.Mvn, a)
			}
			for _, b := range cheaper {
				left := cost - best[a].cost - best[b].cost
				if left == gateCost {
					try(a^b, asm.Eor, a, b)
					try(a&b, asm.And, a, b)
					try(a|b, asm.Orr, a, b)
					try(a&^b, asm.Bic, a, b)
					try(a|^b, asm.Orn, a, b)
				}
				for _, c := range cheaper {
					if left-selectionCost < best[c].cost {
						break
					}
					if left-selectionCost == best[c].cost {
						try(selection(a, b, c), asm.Bsl, a, b, c)
					}
				}
			}
		}
	}
	return best
})

var logicCosts = sync.OnceValue(func() *opt.LogicCosts {
	var costs opt.LogicCosts
	for truth, f := range formulas() {
		costs[truth] = f.cost
	}
	return &costs
})

// logic emits any function of three values.
func (e emitter) logic(truth uint8, inputs []vector.Ref) vector.Ref {
	if i := slices.Index(logicInputs, truth); i >= 0 {
		return inputs[i]
	}
	f := formulas()[truth]
	var args []vector.Ref
	for _, a := range f.args {
		args = append(args, e.logic(a, inputs))
	}
	switch f.op {
	case asm.Bsl:
		return e.emitImm(asm.Bsl, selection(ir.LogicA, ir.LogicB, ir.LogicC), args...)
	case asm.Eor:
		return e.xor(args[0], args[1])
	default:
		return e.emit(f.op, args...)
	}
}

// selectionOf finds the instruction for a selection whose arguments the register allocator has permuted, so that the
// one which is overwritten is dead.
func selectionOf(in asm.Inst) asm.Inst {
	const d = ir.LogicA
	for _, sources := range [][2]uint8{{ir.LogicB, ir.LogicC}, {ir.LogicC, ir.LogicB}} {
		n, m := sources[0], sources[1]
		if i := slices.Index([]uint8{selection(d, n, m), selection(m, n, d), selection(m, d, n)}, in.Imm); i >= 0 {
			return asm.Inst{Op: asm.Bsl + asm.Op(i), Dst: in.Dst, A: in.A, B: in.B}
		}
		in.A, in.B = in.B, in.A
	}
	panic("arm64: a truth table is no selection")
}
