package algo

import (
	"slices"

	"adit/internal/algo/chain"
	"adit/internal/compiler/ir"
)

// Heavycoin's hash takes eight bytes from each of four hashes of the message and its HEFTY1.
const heftySize, sampleFrom, sampleTo = 32, 24, 32

var heavy = seq(hefty1, sampled(sha256), sampled(keccak), sampled(groestl), joined(sampled(blake),
	chain.Apply("interleave", func(b *ir.Builder, digest []ir.Byte) []ir.Byte { return interleave(b, digest[heftySize:]) })))

// sampled appends a stage's sample to a digest that starts with the HEFTY1.
func sampled(s chain.Step) chain.Step {
	return chain.NewStage(s.Stage.Name, func(b *ir.Builder, header, digest []ir.Byte) []ir.Byte {
		return slices.Concat(digest, s.Stage.Build(b, header, slices.Concat(header, digest[:heftySize]))[sampleFrom:sampleTo])
	})
}

// interleave makes bit i of sample k the result's bit 4i + 3 - k.
func interleave(b *ir.Builder, samples []ir.Byte) []ir.Byte {
	zero, words := ir.Const[uint8](b, 0), ir.Consts(b, make([]uint32, 8)...)
	for i, sample := range samples {
		x := ir.Regroup[ir.U32](sample, zero, zero, zero)[0]
		for step, mask := range []uint32{0x000f000f, 0x03030303, 0x11111111} {
			x = x.Or(x.Shl(12 >> step)).And(x.Const(mask))
		}
		words[i%8] = words[i%8].Shl(1).Or(x)
	}
	return ir.Regroup[ir.Byte](words...)
}
