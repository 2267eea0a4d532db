package hash

import (
	"slices"

	"adit/internal/compiler/ir"
)

// Skein512 is Skein-512-512 of Ferguson and others, "The Skein Hash Function Family", version 1.3.
func Skein512(b *ir.Builder, message []ir.Byte) []ir.Byte { return skein(b, message, 64) }

// Skein512t256 is Skein-512-256, which miners call skein256.
func Skein512t256(b *ir.Builder, message []ir.Byte) []ir.Byte { return skein(b, message, 32) }

func skein(b *ir.Builder, message []ir.Byte, digestSize int) []ir.Byte {
	const version, typeConfig, typeMessage, typeOutput = 1, 4, 48, 63
	config := slices.Concat([]byte("SHA3"), littleEndian(version, 4), littleEndian(8*digestSize, 24))
	h := skeinUBI(b, zeros[uint64](b, 8), ir.Consts(b, config...), typeConfig)
	h = skeinUBI(b, h, message, typeMessage)
	h = skeinUBI(b, h, zeros[uint8](b, 8), typeOutput)
	return ir.Regroup[ir.Byte](h...)[:digestSize]
}

// skeinUBI is Unique Block Iteration (section 3.4).
func skeinUBI(b *ir.Builder, h []ir.U64, message []ir.Byte, blockType uint64) []ir.U64 {
	const first, final = 1 << 62, 1 << 63
	all := zeroFilledBlocks(b, message, 64)
	for i, block := range all {
		position, flags := bitCounter(len(message), i, 64)/8, blockType<<56
		if i == 0 {
			flags |= first
		}
		if i == len(all)-1 {
			flags |= final
		}
		m := ir.Regroup[ir.U64](block...)
		h = xorEach(threefish(b, h, [3]uint64{position, flags, position ^ flags}, m), m)
	}
	return h
}

// threefish is Threefish-512 (section 3.3). The nine key words are loop-carried, and rotate by one at each subkey.
func threefish(b *ir.Builder, key []ir.U64, tweak [3]uint64, plain []ir.U64) []ir.U64 {
	const subkeys, c240 = 18, 0x1bd11bdaa9fc1a22
	// Subkey s has these added to its last three words.
	extra := func(s, i int) uint64 { return [3]uint64{tweak[s%3], tweak[(s+1)%3], uint64(s)}[i] }
	parity := ir.Const[uint64](b, c240).Xor(key...)
	state := ir.Repeat(subkeys/2, slices.Concat(plain, key, []ir.U64{parity}), func(t ir.Trip, state []ir.U64) []ir.U64 {
		v, k := state[:8], state[8:]
		for half := range 2 {
			v = threefishInject(v, k, func(i int) ir.U64 {
				return ir.TripConst(t, func(trip int) uint64 { return extra(2*trip+half, i) })
			})
			k = rotated(k, 1)
			for _, rotations := range threefishRotations[4*half:][:4] {
				v = threefishRound(v, rotations)
			}
		}
		return slices.Concat(v, k)
	})
	return threefishInject(state[:8], state[8:], func(i int) ir.U64 { return ir.Const(b, extra(subkeys, i)) })
}

func threefishInject(v, k []ir.U64, extra func(i int) ir.U64) []ir.U64 {
	return addEach(v, slices.Concat(k[:5], addEach(k[5:8], tabulate(3, extra))))
}

func threefishRound(v []ir.U64, rotations [4]int) []ir.U64 {
	for j, by := range rotations {
		v[2*j] = v[2*j].Add(v[2*j+1])
		v[2*j+1] = v[2*j+1].RotL(by).Xor(v[2*j])
	}
	return []ir.U64{v[2], v[1], v[4], v[7], v[6], v[5], v[0], v[3]}
}

var threefishRotations = [8][4]int{
	{46, 36, 19, 37}, {33, 27, 14, 42}, {17, 49, 36, 39}, {44, 9, 54, 56},
	{39, 30, 34, 24}, {13, 50, 10, 17}, {25, 29, 39, 43}, {8, 35, 56, 22},
}
