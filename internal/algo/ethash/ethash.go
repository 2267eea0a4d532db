// Package ethash has the families that read Ethash's dataset: Ethash itself, ProgPoW and FishHash. A device makes the
// dataset, of several GiB, from a cache that the host makes. The host checks a hash from the cache alone.
package ethash

import (
	"slices"

	"adit/internal/algo/family"
	"adit/internal/algo/hash"
	"adit/internal/compiler/ir"
)

// The coins that hash as appendix J of Ethereum's Yellow Paper says.
var (
	Ethash = newCoin(rules{name: "ethash", present: 25_500_000, epochBlocks: 30_000, recipe: from256, program: hashimoto})
	// Etchash has epochs of twice the length from a height on, and its seeds go on as before: ECIP-1099.
	Etchash = newCoin(rules{name: "etchash", present: 26_100_000, epochBlocks: 30_000, recipe: from256, program: hashimoto,
		ofHeight: func(height uint64) epoch {
			if height < 11_700_000 {
				return epoch{height / 30_000, height / 30_000}
			}
			return epoch{height / 60_000 * 2, height / 60_000}
		},
		ofSeed: func(seed uint64) epoch { return epoch{seed, seed / 2} },
	})
)

// A header is the hash of the block's header, and then the little-endian nonce.
var headerAndNonce = family.Spec{HeaderSize: 40, NonceOffset: 32}

var hashimoto = program{spec: headerAndNonce, proofSize: 32, entryBytes: 128, hash: func(b *ir.Builder, r *recipe, _ uint64, header []ir.Byte) []ir.Byte {
	seed := hash.Keccak512(b, header)
	mix := ir.Regroup[ir.Byte](walk{
		recipe: r, lanes: 8, rounds: 64, unrolled: laneWords, inFlight: 9, outputSize: 8,
		start: seedTwice, mix: fnvEach, finish: foldLanes,
		index: func(r round, seed []ir.U32, states [][]ir.U32) []ir.U32 {
			number := r.trip.Shl(2).Xor(r.trip.Const(uint32(r.step)))
			return []ir.U32{fnv(number.Xor(seed[0]), broadcast(r.Group, states, r.trip.And(r.trip.Const(7)), word(r.step)))}
		},
	}.run(b, ir.Regroup[ir.U32](seed...))...)
	return slices.Concat(bigEndian(hash.Keccak256(b, slices.Concat(seed, mix))), mix)
}}

// seedTwice starts the 128 bytes that eight lanes hold as two copies of a seed.
func seedTwice(seed []ir.U32, lane ir.U32) []ir.U32 {
	return ir.Pick(lane, slices.Collect(slices.Chunk(seed, laneWords)))
}

// foldLanes makes one word of each of eight lanes.
func foldLanes(g ir.Group, states [][]ir.U32) (digest []ir.U32) {
	for lane := range uint32(8) {
		digest = append(digest, broadcast(g, states, states[0][0].Const(lane), func(s []ir.U32) ir.U32 { return fnv(s[0], s[1:]...) }))
	}
	return digest
}

// bigEndian turns a hash that its coin compares so into the little-endian number that adit compares.
func bigEndian(hash []ir.Byte) []ir.Byte {
	hash = slices.Clone(hash[:32])
	slices.Reverse(hash)
	return hash
}
