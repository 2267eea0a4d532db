// Package irtest makes seeded random programs, and compares graphs by running them.
package irtest

import (
	"math/rand/v2"
	"slices"

	"adit/internal/compiler/ir"
)

// JobWords is how many per-job inputs a random program has before its nonce.
const JobWords = 20

// Random records a program of the builder's operations, on every class of value. Like the graph of an
// algorithm, it takes JobWords words and a nonce. It returns that many words. It may read Dataset.
func Random(seed uint64, outputs int) *ir.Func {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), b: ir.NewBuilder(), hasScratch: seed%5 >= 3}
	g.words = slices.Concat(ir.Inputs[ir.U32](g.b, JobWords, ir.PerJob), ir.Inputs[ir.U32](g.b, 1, ir.PerNonce))
	for range 4 {
		g.steps(12)
		g.residues()
		g.loop()
	}
	if seed%3 == 0 {
		g.fetches(seed%2 == 0)
	}
	g.nest(1+g.IntN(2), func() {})
	if g.hasScratch {
		switch g.IntN(3) {
		case 0:
			scratch(g, g.word)
		case 1:
			scratch(g, g.long)
		default:
			scratch(g, g.block)
		}
	}
	// Each output mixes several late words, so that a wrong one shows even with a single output.
	results := make([]ir.U32, outputs)
	for i := range results {
		results[i] = g.words[JobWords]
		for range 8 {
			results[i] = results[i].RotL(5).Add(g.word())
		}
	}
	return ir.Finish(g.b, results...)
}

type generator struct {
	*rand.Rand
	b     *ir.Builder
	words []ir.U32
	// On a GPU a scratch takes the place of tables, so a program has one or the other.
	hasScratch bool
}

// A dense matrix with eight unrelated tables, and one whose tables pair up by a swap of halves.
var matrices = []*ir.Matrix{
	ir.NewMatrix(8, 8, func(in []byte) []byte {
		out := make([]byte, 8)
		for i := range out {
			for j, x := range in {
				out[i] ^= ir.AESField.Mul(x, ir.AESSBox[8*i+j])
			}
		}
		return out
	}),
	ir.Field(0x11d).Circulant(1, 1, 4, 1, 8, 5, 2, 9),
}

// word is most often a recent value, sometimes the nonce, a job's word or a constant that invites folding.
func (g *generator) word() ir.U32 {
	switch g.IntN(12) {
	case 0:
		return ir.Const(g.b, []uint32{0, 1, ^uint32(0), g.Uint32()}[g.IntN(4)])
	case 1:
		return g.words[g.IntN(JobWords)]
	case 2:
		return g.words[JobWords]
	default:
		return g.words[len(g.words)-1-g.IntN(12)]
	}
}

func (g *generator) byte() ir.Byte { return ir.Regroup[ir.Byte](g.word())[g.IntN(4)] }

func (g *generator) long() ir.U64 { return ir.Regroup[ir.U64](g.word(), g.word())[0] }

func (g *generator) block() ir.Block { return ir.Regroup[ir.Block](g.long(), g.long())[0] }

func (g *generator) steps(n int) {
	for range n {
		g.words = append(g.words, g.step()...)
	}
}

func (g *generator) step() []ir.U32 {
	kind := g.IntN(14)
	if g.hasScratch && kind < 3 {
		return ir.Regroup[ir.U32](g.byte(), arithmetic(g, g.byte), g.byte(), g.byte())
	}
	switch kind {
	case 0:
		return ir.Regroup[ir.U32](g.byte(), arithmetic(g, g.byte), g.byte(), ir.AESSBox.Of(g.byte()))
	case 1:
		column := make([]ir.Byte, 8)
		for i := range column {
			column[i] = ir.AESSBox.Of(g.byte())
		}
		return ir.Regroup[ir.U32](ir.Linear[uint64](matrices[g.IntN(2)], column...))
	case 2:
		return ir.Regroup[ir.U32](g.block().AESRound(g.block()).MapBytes(ir.AESField.Times(2)).Xor(g.block()))
	case 3:
		return ir.Regroup[ir.U32](ir.ToBigEndian(g.long())...)
	case 4, 5, 6:
		return ir.Regroup[ir.U32](arithmetic(g, g.long))
	case 7, 8:
		return []ir.U32{g.only32().Xor(g.word().RotL(8))}
	default:
		return []ir.U32{arithmetic(g, g.word)}
	}
}

// only32 is an operation that only words of 32 bits have. The shift varies the count of leading zeros.
func (g *generator) only32() ir.U32 {
	switch x := g.word(); g.IntN(5) {
	case 0:
		return x.MulHigh(g.word())
	case 1:
		return x.Min(g.word())
	case 2:
		return x.RotLBy(g.word())
	case 3:
		return x.Shr(g.IntN(32)).LeadingZeros()
	default:
		return x.OnesCount()
	}
}

func arithmetic[T ir.Unsigned](g *generator, operand func() ir.Word[T]) ir.Word[T] {
	x := operand()
	bits := 8 * len(ir.Regroup[ir.Byte](x))
	for range 1 + g.IntN(4) {
		switch g.IntN(12) {
		case 0, 1:
			x = x.Add(operand(), operand())
		case 2:
			x = x.Sub(operand())
		case 3:
			x = x.Mul(x.Const(T(g.Uint64() | 1)))
		case 4:
			x = x.Xor(operand().And(operand().Not()))
		case 5:
			x = x.Xor(operand().Or(x))
		case 6:
			x = x.Xor(operand().Shl(g.IntN(bits)), operand().Shr(g.IntN(bits)))
		case 7:
			x = x.MapBytes(ir.ByteMap(g.Uint64()))
		case 8:
			x = x.RotR(8 * g.IntN(8))
		case 9:
			x = x.RotL(g.IntN(bits))
		default:
			x = x.Xor(operand(), operand())
		}
	}
	return x
}

func (g *generator) residues() {
	x, y := ir.ToResidue(g.byte()), ir.ToResidue(g.byte())
	for range g.IntN(12) {
		y = y.Times([]int{1, 2, 16, -8, g.IntN(ir.Modulus)}[g.IntN(5)])
		x, y = x.Add(y), x.Sub(y, ir.ConstResidue(g.b, g.IntN(3)))
	}
	g.words = append(g.words, x.Lift(), y.Lift())
}

// loop carries a key that the nonce may never reach beside the state that it is mixed into.
func (g *generator) loop() {
	outside := g.words
	state := []ir.U32{g.words[g.IntN(JobWords)]}
	for range 2 + g.IntN(5) {
		state = append(state, g.word())
	}
	state = ir.Repeat(1+g.IntN(9), state, func(t ir.Trip, state []ir.U32) []ir.U32 {
		key := state[0].RotL(3).Add(ir.TripConst(t, func(int) uint32 { return g.Uint32() }))
		fed := ir.PerTrip(t, func(int) ir.U32 { return outside[g.IntN(JobWords)] })
		if g.IntN(8) == 0 {
			fed = ir.PerTrip(t, func(int) ir.U32 { return g.word() })
		}
		g.words = slices.Concat(outside, []ir.U32{key, fed}, state)
		g.steps(6)
		next := append([]ir.U32{key}, state[2:]...)
		next[len(next)-1] = next[len(next)-1].Xor(g.word())
		return append(next, state[1].Add(g.word(), key, fed))
	})
	g.words = slices.Concat(outside, state)
}
