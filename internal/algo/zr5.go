package algo

import (
	"encoding/binary"
	"slices"

	"adit/internal/algo/chain"
	"adit/internal/algo/hash"
	"adit/internal/compiler/ir"
)

// zr5 hashes the header twice: with zeros in its check field, bytes 2 and 3, and then with those bytes of the first
// result there. A pass is Keccak, and then four stages in an order that Keccak's digest picks.
//
// The order follows the digest as one more word, the route, with a byte for each stage still to run. So the same
// four-way fork serves for all eight steps.
func zr5() []chain.Step {
	next := &chain.Fork{Choose: func(digest []ir.Byte) ir.U32 {
		route := zr5Route(digest)
		return route.And(route.Const(0xff))
	}}
	for _, s := range seq(blake, groestl, jh, skein) {
		next.Arms = append(next.Arms, seq(chain.Apply(s.Stage.Name+"+route", func(b *ir.Builder, digest []ir.Byte) []ir.Byte {
			return slices.Concat(s.Stage.Build(b, nil, digest[:64]), ir.Regroup[ir.Byte](zr5Route(digest).Shr(8)))
		})))
	}
	pass := func(name string, check hash.Func) []chain.Step {
		start := chain.NewStage(name, func(b *ir.Builder, header, digest []ir.Byte) []ir.Byte {
			digest = hash.Keccak512(b, slices.Concat(header[:2], check(b, digest), header[4:]))
			return slices.Concat(digest, ir.Regroup[ir.Byte](zr5Plan(ir.Regroup[ir.U32](digest[:4]...)[0])))
		})
		return slices.Concat(seq(start), repeat(4, chain.Step{Fork: next}))
	}
	return slices.Concat(
		pass("keccak512-unchecked", func(b *ir.Builder, _ []ir.Byte) []ir.Byte { return ir.Consts[uint8](b, 0, 0) }),
		pass("keccak512-checked", func(_ *ir.Builder, digest []ir.Byte) []ir.Byte { return digest[2:4] }),
	)
}

func zr5Route(digest []ir.Byte) ir.U32 { return ir.Regroup[ir.U32](digest[64:]...)[0] }

// zr5Plan is the route of permutation number x mod 24.
func zr5Plan(x ir.U32) ir.U32 {
	// 2^15 is 8 modulo 24, so this keeps the remainder, and twice over leaves a number under 2^16.
	for range 2 {
		x = x.Shr(15).Shl(3).Add(x.And(x.Const(1<<15 - 1)))
	}
	quotient := x.Mul(x.Const(1<<20/24 + 1)).Shr(20) // exact under 2^16
	number := x.Sub(quotient.Mul(x.Const(24)))
	route := x.Const(0)
	for k := range uint32(24) {
		isK := number.Xor(x.Const(k)).Sub(x.Const(1)).Shr(31)
		route = route.Add(isK.Mul(x.Const(binary.LittleEndian.Uint32(permutation([]byte{0, 1, 2, 3}, k)))))
	}
	return route
}
