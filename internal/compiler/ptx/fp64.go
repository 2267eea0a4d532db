package ptx

import (
	"maps"
	"math"
	"slices"

	"adit/internal/compiler/ir"
	"adit/internal/compiler/opt"
)

// Rotation in FP64. A 32-bit word with a zero high word is a denormal double. Multiplied by 2^n + 2^(n-32) and rounded
// towards zero, it gives a double whose low word is the input rotated left by n. So a card with fast FP64 has a third
// pipe for rotations.
//
// The word and the zero must be in a register pair. ptxas copies them into one, which costs more than is gained, unless
// the pair is loop-carried and each rotated word can reuse the pair of an earlier one, as in CubeHash.

// maxFP64Rotation is the greatest n whose product fits a double's 53 bits.
const maxFP64Rotation = 21

// fp64Rotations picks the rotations of a loop's body to do in FP64, and maps each to the input whose register pair it
// uses. It picks none unless they are a third of the work.
func (t Target) fp64Rotations(body *ir.Func) map[ir.Value]ir.Value {
	if !t.FastDoubles || t.Tuning.NoDoubles {
		return nil
	}
	// Reuse a register pair along a def-use chain: from a rotated word to its other users, and from those to the next
	// rotated word. ptxas issues the rotation first, so the pair is free by then.
	rotated, pairOwner := map[ir.Value]ir.Value{}, map[ir.Value]ir.Value{}
	for v, n := range body.Nodes {
		if n.Op == ir.OpRotL && n.Type == ir.Type32 && n.Imm <= maxFP64Rotation && !body.Uniform(ir.Value(v)) {
			rotated[n.Args[0]] = ir.Value(v)
		}
	}
	inputOf := map[ir.Value]ir.Value{}
	for i, n := range body.Nodes {
		v := ir.Value(i)
		rotation, isRotated := rotated[v]
		for _, a := range n.Args {
			if _, fresh := rotated[a]; n.Op != ir.OpRotL && (fresh || isRotated) {
				if input, ok := pairOwner[a]; ok {
					pairOwner[v] = input
				}
			}
		}
		if isRotated && n.Op == ir.OpInput && int(n.Imm) < len(body.Outputs) {
			pairOwner[v] = v
		}
		if input, ok := pairOwner[v]; ok && isRotated {
			inputOf[rotation] = input
		}
	}
	if 3*len(inputOf) < opt.Cost(body) {
		return nil
	}
	return inputOf
}

func (t Target) rotatesInFP64(f *ir.Func) bool {
	return slices.ContainsFunc(f.WithBodies()[1:], func(body *ir.Func) bool { return len(t.fp64Rotations(body)) > 0 })
}

// A registerPair is a word of a loop's state with its zero high word. The loop carries the two as one 64-bit value.
type registerPair struct{ whole, words Operand }

// makePairs writes the register pairs of a loop's body. It is called before the loop starts.
func (g *graphWriter) makePairs() (pairs []registerPair) {
	inputOf, zeroOf := g.target.fp64Rotations(g.f), map[ir.Value]Operand{}
	g.zeros = map[ir.Value]Operand{}
	for _, rotation := range slices.Sorted(maps.Keys(inputOf)) {
		input := inputOf[rotation]
		if zeroOf[input] == "" {
			word := g.values[input][0]
			zeroOf[input] = g.Op("and.b32", word, g.opaque(0)) // a zero that ptxas cannot merge with the others
			pairs = append(pairs, registerPair{g.join(word, zeroOf[input]), vector(word, zeroOf[input])})
		}
		g.zeros[rotation] = zeroOf[input]
	}
	return pairs
}

func (g *graphWriter) rotateInFP64(n *ir.Node, zero Operand) []Operand {
	factor := math.Float64bits(math.Ldexp(1+0x1p-32, int(n.Imm)))
	return g.split(g.Wide("mul.rz.f64", g.join(g.wordsOf(n.Args[0])[0], zero), g.opaqueWide(factor)))[:1]
}

// opaqueWide is opaque for a constant of more than 32 bits.
func (kw *kernelWriter) opaqueWide(c uint64) Operand {
	if kw.loaded[c] == "" {
		if len(kw.constants)%2 == 1 {
			kw.addConstant("0")
		}
		kw.loaded[c] = kw.prologue.Wide("ld.const.u64", At("constants", kw.addConstant(Number(c&0xffffffff))))
		kw.addConstant(Number(c >> 32))
	}
	return kw.loaded[c]
}
