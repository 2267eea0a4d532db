package hash

import "adit/internal/compiler/ir"

const keccakStateSize = 200

// Keccak512 is Keccak-512 as it won the SHA-3 competition: FIPS 202 without the two suffix bits.
func Keccak512(b *ir.Builder, message []ir.Byte) []ir.Byte {
	return keccak(b, message, 0x01, 72)[:64:64]
}

// Keccak256 is Keccak512's shorter form.
func Keccak256(b *ir.Builder, message []ir.Byte) []ir.Byte {
	return keccak(b, message, 0x01, 136)[:32:32]
}

// SHA3x256 is SHA3-256 of FIPS 202.
func SHA3x256(b *ir.Builder, message []ir.Byte) []ir.Byte {
	return keccak(b, message, 0x06, 136)[:32:32]
}

// KeccakPermute is Keccak-f[1600].
func KeccakPermute(_ *ir.Builder, state []ir.Byte) []ir.Byte {
	return ir.Regroup[ir.Byte](ir.Repeat(24, ir.Regroup[ir.U64](state...), keccakRound)...)
}

// KeccakF800 is the permutation of 25 lanes of 32 bits.
func KeccakF800(state []ir.U32) []ir.U32 { return ir.Repeat(22, state, keccakRound) }

// keccak returns the whole state. Lane (x, y) is word x + 5y of the state.
func keccak(b *ir.Builder, message []ir.Byte, marker byte, rate int) []ir.Byte {
	state := zeros[uint64](b, 25)
	for _, block := range blocks(followedBy(b, message, keccakPadding(len(message), marker, rate)), rate) {
		state = keccakAbsorb(state, block)
	}
	return ir.Regroup[ir.Byte](state...)
}

func keccakPadding(length int, marker byte, rate int) []byte {
	tail := padding(length, marker, rate, nil)
	tail[len(tail)-1] |= 0x80
	return tail
}

func keccakAbsorb(state []ir.U64, block []ir.Byte) []ir.U64 {
	copy(state, xorEach(ir.Regroup[ir.U64](block...), state))
	return ir.Repeat(24, state, keccakRound)
}

// keccakRound is section 3.3.
func keccakRound[T ir.Unsigned](t ir.Trip, a []ir.Word[T]) []ir.Word[T] {
	next := keccakMix(a, tabulate(5, func(x int) ir.Word[T] { return a[x].Xor(a[x+5], a[x+10], a[x+15], a[x+20]) }))
	next[0] = next[0].Xor(ir.TripConst(t, func(round int) T { return T(keccakConstant(round)) }))
	return next
}

// keccakMix is the rest of θ once the columns have their parities, and ρ, π and χ, finishing one plane at a time.
func keccakMix[T ir.Unsigned](a, parity []ir.Word[T]) (next []ir.Word[T]) {
	turned := tabulate(5, func(x int) ir.Word[T] { return parity[x].RotL(1) })
	for y := range 5 {
		plane := tabulate(5, func(x int) ir.Word[T] {
			fromX, fromY := (x+3*y)%5, x
			// Three-input logic does this xor at once, so θ's own sum of two parities is never formed.
			return a[fromX+5*fromY].Xor(parity[(fromX+4)%5], turned[(fromX+1)%5]).RotL(keccakOffset(fromX, fromY))
		})
		for x := range 5 {
			next = append(next, plane[x].Xor(plane[(x+1)%5].Not().And(plane[(x+2)%5])))
		}
	}
	return next
}

// keccakOffset is how far ρ rotates a lane.
func keccakOffset(laneX, laneY int) int {
	for t, x, y := 0, 1, 0; t < 24; t, x, y = t+1, y, (2*x+3*y)%5 {
		if x == laneX && y == laneY {
			return (t + 1) * (t + 2) / 2
		}
	}
	return 0
}

// keccakConstant draws ι's seven bits for a round from a shift register.
func keccakConstant(round int) (c uint64) {
	const feedback ir.Field = 0x171
	register := byte(1)
	for step := range 7 * (round + 1) {
		if j := step - 7*round; j >= 0 {
			c |= uint64(register&1) << (1<<j - 1)
		}
		register = feedback.Mul(register, 2)
	}
	return c
}
