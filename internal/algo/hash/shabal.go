package hash

import (
	"slices"

	"adit/internal/compiler/ir"
)

// Shabal512 is Shabal-512 of Bresson and others, "Shabal, a Submission to NIST's Cryptographic Hash Algorithm
// Competition". The state is the 12 words of A, then the 16 of B and of C.
func Shabal512(b *ir.Builder, message []ir.Byte) []ir.Byte {
	const digestBits = 512
	prefix := ir.Consts(b, tabulate(32, func(i int) uint32 { return uint32(digestBits + i) })...)
	words := slices.Concat(prefix, ir.Regroup[ir.U32](pad(b, message, 0x80, 64, nil)...))
	state := zeros[uint32](b, 12+16+16)
	last := len(words)/16 - 1
	copy(state[12:], words[:16])
	// Each block is added to B before P and taken from C after it. The counter starts at -1, so that
	// the message's first block is number 1.
	for i := range last {
		m, next := words[16*i:], words[16*(i+1):]
		state = shabalPermute(state, m, uint64(i-1))
		copy(state[12:], tabulate(16, func(j int) ir.U32 { return state[12+j].Sub(m[j]).Add(next[j]) }))
	}
	// The last block goes in four times. Between those, what is taken from C would be added straight back.
	state = ir.Repeat(4, state, func(_ ir.Trip, state []ir.U32) []ir.U32 {
		return shabalPermute(state, words[16*last:], uint64(last-1))
	})
	return ir.Regroup[ir.Byte](state[28:]...)
}

// shabalPermute takes in the counter, applies P under the keys C and m, and swaps B and C.
func shabalPermute(state, m []ir.U32, counter uint64) []ir.U32 {
	a, b, c := state[:12], state[12:28], state[28:]
	flip(&a[0], uint32(counter))
	flip(&a[1], uint32(counter>>32))
	three, five := a[0].Const(3), a[0].Const(5)
	for i := range b {
		b[i] = b[i].RotL(17)
	}
	for i := range 48 {
		u := a[i%12].Xor(a[(i+11)%12].RotL(15).Mul(five), c[mod(8-i, 16)]).Mul(three)
		a[i%12] = u.Xor(b[(i+13)%16], b[(i+6)%16].Not().And(b[(i+9)%16]), m[i%16])
		b[i%16] = b[i%16].RotL(1).Xor(a[i%12]).Not()
	}
	for j := range 36 {
		a[j%12] = a[j%12].Add(c[(j+3)%16])
	}
	return slices.Concat(a, c, b)
}
