package hash

import "adit/internal/compiler/ir"

// WildKeccak is Boolberry's change of Keccak256, on a message of one block: θ multiplies, ι always adds 1, and between
// rounds the state picks entries of the job's dataset, the chain's scratchpad, to be xored into it.
func WildKeccak(b *ir.Builder, message []ir.Byte) []ir.Byte {
	const rate, rounds, group = 136, 24, ir.EntryBytes / 8
	round := func(a []ir.U64) []ir.U64 {
		parity := tabulate(5, func(x int) ir.U64 { return a[x].Xor(a[x+5], a[x+10].Mul(a[x+15], a[x+20])) })
		next := keccakMix(a, parity)
		flip(&next[0], 1)
		return next
	}
	entries, reciprocal := ir.DatasetSize(b)
	state := ir.Regroup[ir.U64](zeroFill(b, followedBy(b, message, keccakPadding(len(message), 0x01, rate)), keccakStateSize)...)
	state = ir.Repeat(rounds-1, round(state), func(_ ir.Trip, a []ir.U64) []ir.U64 {
		for first := 0; first+group <= len(a); first += group {
			lanes := a[first:][:group]
			copy(lanes, xorEach(lanes, tabulate(group, func(i int) []ir.U64 {
				return ir.DatasetEntry(Divisor{entries, reciprocal}.Remainder64(lanes[i]))
			})...))
		}
		return round(a)
	})
	return ir.Regroup[ir.Byte](state[:4]...)
}
