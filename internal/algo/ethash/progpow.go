package ethash

import (
	"slices"

	"adit/internal/algo/hash"
	"adit/internal/compiler/ir"
)

// The coins that hash with ProgPoW: EIP-1057, in its version 0.9.4 but for Zano.
var (
	KawPoW = newCoin(rules{name: "kawpow", present: 4_700_001, epochBlocks: 7500, periodBlocks: 3, recipe: from512,
		program: progPoW{registers: 32, cacheReads: 11, mathSteps: 18}.filled(letters("rAVENCOINKAWPOW"))})
	EvrProgPoW = newCoin(rules{name: "evrprogpow", present: 2_190_000, epochBlocks: 12_000, periodBlocks: 3, recipe: from512, extraBytes: 2 << 30,
		program: progPoW{registers: 32, cacheReads: 11, mathSteps: 18}.filled(letters("EVRMORE-PROGPOW"))})
	// FiroPoW has Keccak's padding in place of letters, and has stopped its dataset's growth.
	FiroPoW = newCoin(rules{name: "firopow", present: 1_440_000, epochBlocks: 1300, periodBlocks: 1, recipe: from512, extraBytes: 512 << 20,
		program: progPoW{registers: 32, cacheReads: 11, mathSteps: 18}.filled([]uint32{0: 1, 8: 0x80008081, 14: 0}, []uint32{1: 1, 8: 0x80008081}),
		ofHeight: func(height uint64) epoch {
			if height >= 1_205_100 {
				return epoch{650, 650}
			}
			return epoch{height / 1300, height / 1300}
		},
	})
	// MeowPoW has made its dataset four times as large.
	MeowPoW = newCoin(rules{name: "meowpow", present: 2_200_002, epochBlocks: 7500, periodBlocks: 6, recipe: from512,
		program: progPoW{registers: 16, cacheReads: 6, mathSteps: 9}.filled(letters("MEOWCOINMEOWPOW")),
		ofSeed: func(seed uint64) epoch {
			if seed >= 110 {
				return epoch{seed, 4 * seed}
			}
			return epoch{seed, seed}
		},
	})
	ProgPoWZ = newCoin(rules{name: "progpowz", present: 4_000_000, epochBlocks: 30_000, periodBlocks: 50, recipe: from256,
		program: progPoW{registers: 32, cacheReads: 12, mathSteps: 20, mathShift: 9}.version092()})
)

const progLanes = 16

// A progPoW is one coin's parameters.
type progPoW struct {
	registers, cacheReads, mathSteps int
	mathShift                        uint32 // added to the number of each math operation
}

// letters is a name as the filler of both Keccak states, a letter to a word.
func letters(name string) (first, second []uint32) {
	for _, letter := range name {
		first = append(first, uint32(letter))
	}
	return first, first[:9]
}

func keccakF800(words ...[]ir.U32) []ir.U32 {
	state := slices.Concat(words...)
	return hash.KeccakF800(append(state, slices.Repeat([]ir.U32{state[0].Const(0)}, 25-len(state))...))[:8]
}

// filled is version 0.9.4, with the words that end each of its two Keccak states.
func (p progPoW) filled(first, second []uint32) program {
	return progProgram(func(b *ir.Builder, r *recipe, period uint64, header []ir.U32) (final, mix []ir.U32) {
		seed := keccakF800(header, ir.Consts(b, first...))
		mix = p.walk(r, period).run(b, seed[:2])
		return keccakF800(seed, mix, ir.Consts(b, second...)), mix
	})
}

// version092 reads its seed big-endian, and hashes the header twice.
func (p progPoW) version092() program {
	return progProgram(func(b *ir.Builder, r *recipe, period uint64, header []ir.U32) (final, mix []ir.U32) {
		seed := ir.Regroup[ir.U32](ir.FromBigEndian[uint64](ir.Regroup[ir.Byte](keccakF800(header)[:2]...)...)...)
		mix = p.walk(r, period).run(b, seed)
		return keccakF800(header[:8], seed, mix), mix
	})
}

func progProgram(hash func(b *ir.Builder, r *recipe, period uint64, header []ir.U32) (final, mix []ir.U32)) program {
	return program{spec: headerAndNonce, proofSize: 32, entryBytes: 4 * laneWords * progLanes,
		hash: func(b *ir.Builder, r *recipe, period uint64, header []ir.Byte) []ir.Byte {
			final, mix := hash(b, r, period, ir.Regroup[ir.U32](header...))
			return slices.Concat(bigEndian(ir.Regroup[ir.Byte](final...)), ir.Regroup[ir.Byte](mix...))
		}}
}

func (p progPoW) walk(r *recipe, period uint64) walk {
	lane := func(r round) ir.U32 { return r.trip.And(r.trip.Const(progLanes - 1)) }
	return walk{
		recipe: r, lanes: progLanes, rounds: 64, unrolled: 1, inFlight: p.registers + laneWords, outputSize: 8,
		start: func(seed []ir.U32, lane ir.U32) []ir.U32 {
			random, state := newKISS99(seed[0], seed[1], lane, lane), make([]ir.U32, p.registers)
			for i := range state {
				state[i] = random.next()
			}
			return state
		},
		index: func(r round, _ []ir.U32, states [][]ir.U32) []ir.U32 {
			return []ir.U32{broadcast(r.Group, states, lane(r), word(0))}
		},
		part: func(r round, own ir.U32) ir.U32 { return own.Xor(lane(r)) },
		mix:  p.round(period),
		finish: func(g ir.Group, states [][]ir.U32) (digest []ir.U32) {
			var sums []ir.U32
			for _, state := range states {
				sums = append(sums, fnv1a(state...))
			}
			for lane := range uint32(progLanes / 2) {
				digest = append(digest, fnv1a(g.Broadcast(sums, sums[0].Const(lane)), g.Broadcast(sums, sums[0].Const(lane+progLanes/2))))
			}
			return digest
		},
	}
}

// fnv1a xors each word in before it multiplies.
func fnv1a(words ...ir.U32) ir.U32 {
	h := words[0].Const(0x811c9dc5)
	for _, x := range words {
		h = h.Xor(x).Mul(h.Const(fnvPrime))
	}
	return h
}

// kiss99 is Marsaglia's generator.
type kiss99 struct{ z, w, jsr, jcong ir.U32 }

func newKISS99(seed ...ir.U32) *kiss99 {
	return &kiss99{fnv1a(seed[:1]...), fnv1a(seed[:2]...), fnv1a(seed[:3]...), fnv1a(seed...)}
}

func (k *kiss99) next() ir.U32 {
	withCarry := func(x ir.U32, factor uint32) ir.U32 {
		return x.And(x.Const(0xffff)).Mul(x.Const(factor)).Add(x.Shr(16))
	}
	k.z, k.w = withCarry(k.z, 36969), withCarry(k.w, 18000)
	k.jsr = k.jsr.Xor(k.jsr.Shl(17))
	k.jsr = k.jsr.Xor(k.jsr.Shr(13))
	k.jsr = k.jsr.Xor(k.jsr.Shl(5))
	k.jcong = k.jcong.Mul(k.jcong.Const(69069)).Add(k.jcong.Const(1234567))
	return k.z.Shl(16).Add(k.w).Xor(k.jcong).Add(k.jsr)
}
