package ptx

import (
	"adit/internal/compiler/ir"
	"adit/internal/compiler/opt"
)

// Arithmetic modulo 257, for SIMD. Since 256 is -1, the dot product of a word's bytes with (w, -w, w, -w) is congruent to
// w times the word, and is small however large the word was. So a + w*b is one dp4a, and nothing is reduced until
// ir.OpLift. Words must not go negative, so each sum starts from a bias that is a multiple of 257.
const (
	residueBias  = ir.Modulus << 16
	biasedTerms  = residueBias / (2 * 255 * 128) // how many dot products may be added to the bias
	largestByte  = 127
	residueRange = ir.Modulus / 2
)

// A residue is factor times the sum of a word's bytes, each with its sign.
type residue struct {
	word   ir.Value
	signs  [4]int
	factor int // from -128 to 128
	terms  int // dot products added to the bias so far, or 0 if the word has no bias
}

var alternating = [4]int{1, -1, 1, -1}

func lowerResidues(f *ir.Func) *ir.Func {
	if !f.Has(ir.OpLift) {
		return f
	}
	return opt.WithBodies(f, func(f *ir.Func) *ir.Func {
		residues := map[ir.Value]residue{}
		return opt.Rewrite(f, func(r *opt.Rewriter, old ir.Value) ir.Value {
			n := &f.Nodes[old]
			if f.Uniform(old) || n.Type != ir.TypeResidue && n.Op != ir.OpLift {
				return r.Copy(old)
			}
			arg := func(i int) residue {
				if a := n.Args[i]; f.Uniform(a) {
					lifted := r.Emit(ir.Node{Op: ir.OpLift, Type: ir.Type32, Args: []ir.Value{r.New[a]}})
					return residue{r.OpConst(ir.OpAdd, lifted, residueBias), alternating, 1, 1}
				}
				return residues[n.Args[i]]
			}
			switch n.Op {
			case ir.OpLift:
				return arg(0).lift(r.Emitter)
			case ir.OpResidue:
				at := bytePosOf(r.Emitter, r.New[n.Args[0]])
				x := residue{word: at.word, factor: 1}
				x.signs[at.index] = 1
				residues[old] = x
			case ir.OpMul:
				residues[old] = arg(0).times(int(f.Nodes[n.Args[1]].Imm))
			case ir.OpSub:
				residues[old] = arg(0).plus(r.Emitter, arg(1).times(-1))
			default:
				residues[old] = arg(0).plus(r.Emitter, arg(1))
			}
			return 0
		})
	})
}

func (x residue) times(c int) residue {
	x.factor = ((x.factor*c+residueRange)%ir.Modulus+ir.Modulus)%ir.Modulus - residueRange
	return x
}

// accumulates reports whether another term can be added straight to x's word.
func (x residue) accumulates() bool { return x.factor == 1 && x.terms > 0 && x.terms < biasedTerms }

func (x residue) plus(e *opt.Emitter, y residue) residue {
	switch {
	case x.accumulates():
	case y.accumulates():
		x, y = y, x
	default:
		x = residue{x.addTo(e, e.Const(ir.Type32, residueBias)), alternating, 1, 1}
	}
	return residue{y.addTo(e, x.word), alternating, 1, x.terms + 1}
}

func (x residue) addTo(e *opt.Emitter, sum ir.Value) ir.Value {
	if x.factor > largestByte || x.factor < -largestByte {
		x.factor /= 2
		sum = x.addTo(e, sum)
	}
	var weights uint64
	for i, sign := range x.signs {
		weights |= uint64(byte(sign*x.factor)) << (8 * i)
	}
	return e.Op(ir.OpDot, x.word, e.Const(ir.Type32, weights), sum)
}

// lift reduces x: it makes a small positive number congruent to x, and subtracts the nearest multiple of 257.
func (x residue) lift(e *opt.Emitter) ir.Value {
	const offset, reciprocal = 256 * ir.Modulus, 1<<23/ir.Modulus + 1
	if x.factor != 1 {
		x = residue{x.addTo(e, e.Const(ir.Type32, offset)), alternating, 1, 1}
	}
	small := x.addTo(e, e.Const(ir.Type32, 2*ir.Modulus))
	quotient := e.OpImm(ir.OpShr, 23, e.OpConst(ir.OpAdd, e.OpConst(ir.OpMul, small, reciprocal), residueRange*reciprocal))
	return e.Op(ir.OpAdd, e.OpConst(ir.OpMul, quotient, 1<<32-ir.Modulus), small)
}
