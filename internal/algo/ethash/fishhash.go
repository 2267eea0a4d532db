package ethash

import (
	"slices"

	"adit/internal/algo/family"
	"adit/internal/algo/hash"
	"adit/internal/compiler/ir"
)

// FishHash is Iron Fish's, from its paper. KarlsenHash v2 reads the same dataset at other indices.
var (
	FishHash = newCoin(rules{name: "fishhash", recipe: from512, fixed: &fishDataset, program: program{
		spec: family.Spec{HeaderSize: 180, NonceOffset: 176, BigEndian: true}, entryBytes: 128,
		hash: func(b *ir.Builder, r *recipe, _ uint64, header []ir.Byte) []ir.Byte {
			seed := hash.BLAKE3(b, header)
			mix := fishWalk(b, r, seed, func(r round, _ []ir.U32, states [][]ir.U32) (indices []ir.U32) {
				for lane := range uint32(3) {
					indices = append(indices, broadcast(r.Group, states, r.trip.Const(lane), word(0)))
				}
				return indices
			})
			return bigEndian(hash.BLAKE3(b, slices.Concat(seed, mix)))
		},
	}})
	KarlsenHashV2 = newCoin(rules{name: "karlsenhashv2", recipe: from512, fixed: &fishDataset, program: program{
		spec: family.Spec{HeaderSize: 80, NonceOffset: 72}, entryBytes: 128,
		hash: func(b *ir.Builder, r *recipe, _ uint64, header []ir.Byte) []ir.Byte {
			seed := slices.Concat(hash.BLAKE3(b, header)[:32], ir.Consts(b, make([]byte, 32)...))
			mix := fishWalk(b, r, seed, func(r round, _ []ir.U32, states [][]ir.U32) []ir.U32 {
				g := func(lane uint32) ir.U32 {
					return broadcast(r.Group, states, r.trip.Const(lane), func(s []ir.U32) ir.U32 { return s[0].Xor(s[1:]...) })
				}
				return []ir.U32{g(0).Xor(g(3), g(6)), g(1).Xor(g(4), g(7)), g(2).Xor(g(5), r.trip)}
			})
			return hash.BLAKE3(b, mix)[:32]
		},
	}})
)

var fishDataset = shape{
	name: "the FishHash dataset", cacheItems: 1_179_641, items: 37_748_717,
	seed: [32]byte{
		0xeb, 0x01, 0x63, 0xae, 0xf2, 0xab, 0x1c, 0x5a, 0x66, 0x31, 0x0c, 0x1c, 0x14, 0xd6, 0x0f, 0x42,
		0x55, 0xa9, 0xb3, 0x9b, 0x0e, 0xdf, 0x26, 0x53, 0x98, 0x44, 0xf1, 0x17, 0xad, 0x67, 0x21, 0x19,
	},
}

// fishWalk reads three entries a round.
func fishWalk(b *ir.Builder, r *recipe, seed []ir.Byte, index func(round, []ir.U32, [][]ir.U32) []ir.U32) []ir.Byte {
	return ir.Regroup[ir.Byte](walk{
		recipe: r, lanes: 8, rounds: 32, unrolled: 1, inFlight: 4 * laneWords, outputSize: 8,
		start: seedTwice, index: index, finish: foldLanes,
		mix: func(state, parts []ir.U32) []ir.U32 {
			third := parts[2*laneWords:]
			for i, x := range state {
				third[i] = x.Xor(third[i])
			}
			a, b, c := ir.Regroup[ir.U64](parts[:laneWords]...), ir.Regroup[ir.U64](fnvEach(state, parts[laneWords:])...), ir.Regroup[ir.U64](third...)
			return ir.Regroup[ir.U32](a[0].Mul(b[0]).Add(c[0]), a[1].Mul(b[1]).Add(c[1]))
		},
	}.run(b, ir.Regroup[ir.U32](seed...))...)
}
