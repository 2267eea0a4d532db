package algo

import (
	"slices"

	"adit/internal/algo/chain"
	"adit/internal/algo/cryptonote"
	"adit/internal/algo/hash"
	"adit/internal/compiler/ir"
)

// GhostRider is HashGR of Raptoreum's src/hash.h: three times, up to five hashes and then a CryptoNight.
const (
	hashesPerRound   = 5
	ghostRiderDigest = 64
)

// ghostRiderNights are the kinds of CryptoNight, in the order of their numbers.
var ghostRiderNights = [][]chain.Step{
	ghostRiderNight("cn-dark", hash.CryptoNight{Cells: 1 << 15, Iterations: 1 << 17}),
	ghostRiderNight("cn-dark-lite", hash.CryptoNight{Cells: 1 << 15, Iterations: 1 << 17, Unaddressed: 1 << 14}),
	ghostRiderNight("cn-fast", hash.CryptoNight{Cells: 1 << 17, Iterations: 1 << 18}),
	ghostRiderNight("cn-lite", hash.CryptoNight{Cells: 1 << 16, Iterations: 1 << 18}),
	ghostRiderNight("cn-turtle", hash.CryptoNight{Cells: 1 << 14, Iterations: 1 << 16}),
	ghostRiderNight("cn-turtle-lite", hash.CryptoNight{Cells: 1 << 14, Iterations: 1 << 16, Unaddressed: 1 << 13}),
}

// ghostRider lets the previous block's hash put some hashes in order, and pick three kinds of CryptoNight.
func ghostRider(hashes []chain.Step) *chain.Chain {
	c := ordered(slices.Concat(hashes, slices.Concat(ghostRiderNights...)), func(header []byte) (steps []chain.Step) {
		parent := header[parentOffset:][:32]
		nights := byFirstMention(ghostRiderNights, parent)
		for round, group := range slices.Collect(slices.Chunk(byFirstMention(hashes, parent), hashesPerRound)) {
			steps = slices.Concat(steps, group, nights[round])
		}
		return steps
	}, hashes...)
	// Dark, fast and turtle make as many iterations as a block's three do on average.
	c.Order.Sample = func(header []byte) { copy(header[parentOffset:], []byte{0x20, 0x04}) }
	return slow(c)
}

// byFirstMention sorts a list by where a digit first names each element, modulo their number. A byte's low digit comes
// first. Those that none names follow in their own order.
func byFirstMention[E any](list []E, digits []byte) (sorted []E) {
	taken := make([]bool, len(list))
	take := func(i int) {
		if i %= len(list); !taken[i] {
			taken[i], sorted = true, append(sorted, list[i])
		}
	}
	for _, pair := range digits {
		take(int(pair & 0xf))
		take(int(pair >> 4))
	}
	for i := range list {
		take(i)
	}
	return sorted
}

// ghostRiderNight is variant 1 of the digest so far, which is kept in front of the state since the tweak reads it.
func ghostRiderNight(name string, c hash.CryptoNight) []chain.Step {
	c.TweakBit = 4
	return seq(nightStart, chain.Apply(name, func(b *ir.Builder, digest []ir.Byte) []ir.Byte {
		return c.Mix(b, digest[:ghostRiderDigest], digest[ghostRiderDigest:])
	}), nightEnd)
}

var (
	nightStart = chain.Apply("cn-start", func(b *ir.Builder, digest []ir.Byte) []ir.Byte {
		return slices.Concat(digest, hash.CryptoNightStart(b, digest))
	})
	// All four final hashes cost a thousandth of the least CryptoNight. A fork would split the nonces before the next.
	nightEnd = padded(joined(chain.Apply("keccak-f", hash.KeccakPermute), everyArm("cn-final", cryptonote.FinalHash())))
)

// everyArm is a fork as one stage, which computes all the arms and keeps one. They are a power of two, of one stage each.
func everyArm(name string, fork *chain.Fork) chain.Step {
	return chain.NewStage(name, func(b *ir.Builder, header, digest []ir.Byte) []ir.Byte {
		var results [][]ir.U32
		for _, arm := range fork.Arms {
			results = append(results, ir.Regroup[ir.U32](arm[0].Stage.Build(b, header, digest)...))
		}
		return ir.Regroup[ir.Byte](ir.Pick(fork.Choose(digest), results)...)
	})
}
