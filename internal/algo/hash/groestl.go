package hash

import (
	"sync"

	"adit/internal/compiler/ir"
)

// groestl is one width of Gauravaram and others, "Grøstl - a SHA-3 candidate" (2011). A word of the state is a column.
type groestl struct {
	columns, rounds  int
	shiftsP, shiftsQ [8]int
}

// Groestl512 is Grøstl-512.
func Groestl512(b *ir.Builder, message []ir.Byte) []ir.Byte { return groestl512.hash(b, message) }

var groestl512 = groestl{16, 14, [8]int{0, 1, 2, 3, 4, 5, 6, 11}, [8]int{1, 3, 5, 11, 0, 2, 4, 6}}

// Groestl256 is Grøstl-256.
func Groestl256(b *ir.Builder, message []ir.Byte) []ir.Byte {
	return groestl{8, 10, [8]int{0, 1, 2, 3, 4, 5, 6, 7}, [8]int{1, 3, 5, 7, 0, 2, 4, 6}}.hash(b, message)
}

var groestlMixBytes = sync.OnceValue(func() *ir.Matrix { return ir.AESField.Circulant(2, 2, 3, 4, 5, 3, 5, 7) })

func (g groestl) hash(b *ir.Builder, message []ir.Byte) []ir.Byte {
	h := g.start(b)
	for _, block := range blocks(followedBy(b, message, g.padding(len(message))), 8*g.columns) {
		h = g.compress(h, block)
	}
	return g.output(h)
}

func (g groestl) start(b *ir.Builder) []ir.U64 {
	return ir.Regroup[ir.U64](ir.Consts(b, bigEndian(32*g.columns, 8*g.columns)...)...)
}

func (g groestl) padding(length int) []byte {
	blockSize := 8 * g.columns
	return padding(length, 0x80, blockSize, bigEndian((length+8)/blockSize+1, 8))
}

func (g groestl) compress(h []ir.U64, block []ir.Byte) []ir.U64 {
	m := ir.Regroup[ir.U64](block...)
	return xorEach(g.p(xorEach(m, h)), g.q(m), h)
}

func (g groestl) output(h []ir.U64) []ir.Byte {
	return ir.Regroup[ir.Byte](xorEach(g.p(h), h)...)[4*g.columns:]
}

func (g groestl) p(state []ir.U64) []ir.U64 { return g.permute(state, g.shiftsP, 0, 0) }

func (g groestl) q(state []ir.U64) []ir.U64 { return g.permute(state, g.shiftsQ, 7, ^uint64(0)) }

// permute adds the numbers of the column and of the round in one row, and the background everywhere.
func (g groestl) permute(state []ir.U64, shifts [8]int, row int, background uint64) []ir.U64 {
	layer := byteLayer{ir.AESSBox, groestlMixBytes(), func(column, row int) (int, int) { return column + shifts[row], row }}
	constant := func(round, column int) uint64 { return background ^ uint64(column<<4|round)<<(8*row) }
	withConstants := func(state []ir.U64, round int) []ir.U64 {
		return tabulate(g.columns, func(column int) ir.U64 { return state[column].Xor(state[0].Const(constant(round, column))) })
	}
	// A trip ends by adding the next round's constants, so that they merge into the xors of MixBytes. The last are removed
	// again.
	return withConstants(ir.Repeat(g.rounds, withConstants(state, 0), func(t ir.Trip, state []ir.U64) []ir.U64 {
		return xorEach(layer.apply(state), tabulate(g.columns, func(column int) ir.U64 {
			return ir.TripConst(t, func(round int) uint64 { return constant(round+1, column) })
		}))
	}), g.rounds)
}
