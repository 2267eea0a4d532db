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
}

var logicInputs = []uint8{ir.LogicA, ir.LogicB, ir.LogicC}

func selection(mask, a, b uint8) uint8 { return mask&a | b&^mask }

// formulas finds the cheapest of at most two levels for each truth table. A function that has none is never fused.
var formulas = sync.OnceValues(func() (*[256]formula, *opt.LogicCosts) {
	const gate, choice, never = 2, 3, 1000 // a selection overwrites a source, and so often needs a copy
	best, costs := new([256]formula), opt.LogicCosts(slices.Repeat([]int{never}, 256))
	costs[ir.LogicA], costs[ir.LogicB], costs[ir.LogicC] = 0, 0, 0
	known := slices.Clone(logicInputs)
	try := func(truth uint8, cost int, op asm.Op, args ...uint8) {
		for _, a := range args {
			cost += costs[a]
		}
		if cost < costs[truth] {
			best[truth], costs[truth], known = formula{op, slices.Clone(args)}, cost, append(known, truth)
		}
	}
	for range 2 {
		simpler := known
		for _, a := range simpler {
			try(^a, gate, asm.Mvn, a)
			for _, b := range simpler {
				for i, truth := range [...]uint8{a ^ b, a & b, a &^ b, a | b, a | ^b} {
					try(truth, gate, asm.Eor+asm.Op(i), a, b)
				}
				for _, c := range simpler {
					try(selection(a, b, c), choice, asm.Bsl, a, b, c)
				}
			}
		}
	}
	return best, &costs
})

// logic emits any function of three values.
func (e emitter) logic(truth uint8, inputs []vector.Ref) vector.Ref {
	if i := slices.Index(logicInputs, truth); i >= 0 {
		return inputs[i]
	}
	best, _ := formulas()
	f := best[truth]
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
