package hash

import (
	"encoding/binary"
	"slices"
	"sync"

	"adit/internal/compiler/ir"
)

// Whirlpool is the hash of Barreto and Rijmen, "The Whirlpool Hashing Function", as revised in 2003 and as in
// ISO/IEC 10118-3.
func Whirlpool(b *ir.Builder, message []ir.Byte) []ir.Byte {
	return whirlpool(b, message, whirlpoolISO())
}

// WhirlpoolT is the Whirlpool of 2001, which has another diffusion matrix.
func WhirlpoolT(b *ir.Builder, message []ir.Byte) []ir.Byte {
	return whirlpool(b, message, whirlpool2001())
}

var (
	whirlpoolISO  = sync.OnceValue(func() *byteLayer { return whirlpoolLayer(1, 1, 4, 1, 8, 5, 2, 9) })
	whirlpool2001 = sync.OnceValue(func() *byteLayer { return whirlpoolLayer(1, 1, 3, 1, 5, 8, 9, 5) })
)

// A word of the state is a row.
func whirlpool(b *ir.Builder, message []ir.Byte, layer *byteLayer) []ir.Byte {
	h := zeros[uint64](b, 8)
	for _, block := range blocks(pad(b, message, 0x80, 64, bigEndian(8*len(message), 32)), 64) {
		start := xorEach(ir.Regroup[ir.U64](block...), h)
		state := ir.Repeat(10, slices.Concat(h, start), func(t ir.Trip, state []ir.U64) []ir.U64 {
			key := layer.apply(state[:8])
			key[0] = key[0].Xor(ir.TripConst(t, func(round int) uint64 { return binary.LittleEndian.Uint64(layer.sbox[8*round:]) }))
			return slices.Concat(key, xorEach(layer.apply(state[8:]), key))
		})
		h = xorEach(state[8:], start)
	}
	return ir.Regroup[ir.Byte](h...)
}

// whirlpoolLayer is γ, π and θ, for the circulant matrix with the given first row.
func whirlpoolLayer(row ...byte) *byteLayer {
	const field ir.Field = 0x11d
	// θ multiplies rows from the right, so it is the transpose that acts on a word.
	transposed := field.Circulant(rotated(reversed(row), -1)...)
	return &byteLayer{whirlpoolSBox(), transposed, func(i, j int) (int, int) { return i - j, j }}
}

// whirlpoolSBox is made of three boxes of four bits: E, its inverse and R.
var whirlpoolSBox = sync.OnceValue(func() *ir.SBox {
	e := []byte{0x1, 0xb, 0x9, 0xc, 0xd, 0x6, 0xf, 0x3, 0xe, 0x8, 0x7, 0x4, 0xa, 0x2, 0x5, 0x0}
	r := []byte{0x7, 0xc, 0xb, 0xd, 0xe, 0x4, 0x9, 0xf, 0x6, 0x3, 0x8, 0xa, 0x2, 0x5, 0x1, 0x0}
	inverse := tabulate(16, func(x int) byte { return byte(slices.Index(e, byte(x))) })
	return (*ir.SBox)(tabulate(256, func(x int) byte {
		high, low := e[x>>4], inverse[x&0xf]
		return e[high^r[high^low]]<<4 | inverse[low^r[high^low]]
	}))
})
