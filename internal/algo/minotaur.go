package algo

import (
	"slices"

	"adit/internal/algo/chain"
	"adit/internal/compiler/ir"
)

// MinotaurX is that of minotaur.h in Litecoin Cash. A digest passes seven of 22 nodes. The header's SHA-512 gives each
// node a hash, and each digest picks the next node. The last is always yespower.
//
// Between nodes the digest is followed by the node's number and the start of the SHA-512.
const (
	minotaurDigest  = 64
	minotaurChoices = 24 // bytes: the nodes, in whole words
	minotaurDepth   = 6  // nodes before the last
)

func minotaurX() *chain.Chain {
	start := chain.Apply("plant", func(b *ir.Builder, digest []ir.Byte) []ir.Byte {
		return slices.Concat(digest, ir.Consts[uint8](b, 0, 0, 0, 0), digest[:minotaurChoices])
	})
	// One of 16 hashes is chosen in two steps, since a GPU's fork has at most four arms.
	hashes := ahead(4+minotaurChoices, blake, bmw, cube, echo, fugue, groestl, hamsi, sha512, jh, keccak, luffa, shabal, shavite, simd, skein, whirlpool)
	node := minotaurFork(2)
	for four := range slices.Chunk(hashes, 4) {
		inner := minotaurFork(0)
		for _, s := range four {
			next := joined(s, minotaurNext)
			next.Stage.Name = s.Stage.Name + "-node"
			inner.Arms = append(inner.Arms, seq(next))
		}
		node.Arms = append(node.Arms, seq(chain.Step{Fork: inner}))
	}
	last := yespower1.steps(2048, 8, "et in arcadia ego")
	last[0] = joined(chain.Apply("last-node", func(_ *ir.Builder, digest []ir.Byte) []ir.Byte { return digest[:minotaurDigest] }), last[0])
	return slow(concat(seq(joined(sha512, start)), repeat(minotaurDepth, chain.Step{Fork: node}), last))
}

// minotaurFork chooses by two bits of the node's byte of the SHA-512.
func minotaurFork(shift int) *chain.Fork {
	return &chain.Fork{Choose: func(digest []ir.Byte) ir.U32 {
		number, choices := minotaurNode(digest), ir.Regroup[ir.U32](digest[minotaurDigest+4:]...)
		word := ir.Pick(number.Shr(2), slices.Collect(slices.Chunk(slices.Concat(choices, choices)[:8], 1)))[0]
		return ir.Pick(number, [][]ir.U32{{word}, {word.Shr(8)}, {word.Shr(16)}, {word.Shr(24)}})[0].Shr(shift).And(word.Const(3))
	}}
}

func minotaurNode(digest []ir.Byte) ir.U32 {
	return ir.Regroup[ir.U32](digest[minotaurDigest:][:4]...)[0]
}

// minotaurNext moves on by a bit of the digest. The first seven nodes are a binary tree. After them each four lead to
// one pair: 7 to 10 to 15 and 16, and so on.
var minotaurNext = chain.Apply("next", func(b *ir.Builder, digest []ir.Byte) []ir.Byte {
	n, number := minotaurNode(digest), func(x uint32) ir.U32 { return ir.Const(b, x) }
	first := n.Shl(1).Add(number(1)).Min(n.Add(number(1)).Shr(2).Shl(1).Add(number(11)))
	bit := ir.Regroup[ir.U32](digest[minotaurDigest-4 : minotaurDigest]...)[0].Shr(24).And(number(1))
	return slices.Concat(digest[:minotaurDigest], ir.Regroup[ir.Byte](first.Add(bit)), digest[minotaurDigest+4:])
})
