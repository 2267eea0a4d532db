package algo

import (
	"encoding/binary"
	"slices"

	"adit/internal/algo/chain"
)

// The parts of a header that orders depend on.
const (
	parentOffset = 4 // of the previous block's hash
	timeOffset   = 68
)

// ordered is a chain on Bitcoin's header that is drawn from some stages, by an order.
// If only some can come first, those are given.
func ordered(stages []chain.Step, o order, first ...chain.Step) *chain.Chain {
	c := plain(stages...)
	c.Order = &chain.Order{Steps: o, First: first, Sample: orderEachOnce}
	if first == nil {
		c.Order.First = stages
	}
	return c
}

// orderEachOnce gives a header 16 different digits in its parent's hash, and a time whose hash has them too.
func orderEachOnce(header []byte) {
	binary.LittleEndian.PutUint64(header[parentOffset:], 0x0123456789abcdef)
	binary.LittleEndian.PutUint32(header[timeOffset:], 1823250048)
}

// An order gives the steps that hash a header.
type order = func(header []byte) []chain.Step

func headerTime(header []byte) uint32 { return binary.LittleEndian.Uint32(header[timeOffset:]) }

// bySecond takes the next permutation of the stages each second from the epoch, and starts again after 8! of them.
func bySecond(stages []chain.Step, epoch uint32) order {
	return func(header []byte) []chain.Step { return permutation(stages, (headerTime(header)-epoch)%40320) }
}

// byDay takes the next permutation of the stages each day from the epoch.
func byDay(stages []chain.Step, epoch uint32) order {
	return func(header []byte) []chain.Step { return permutation(stages, (headerTime(header)-epoch)/86400) }
}

// permutation is the k-th arrangement of a list, in lexicographic order of positions.
func permutation[E any](list []E, k uint32) []E {
	list = slices.Clone(list)
	ways := uint32(1) // to arrange what is not yet placed
	for n := range uint32(len(list)) {
		ways *= n + 1
	}
	for i := range list {
		k %= ways
		ways /= uint32(len(list) - i)
		moveToFront(list[i:], int(k/ways))
	}
	return list
}

func moveToFront[E any](list []E, i int) {
	moved := list[i]
	copy(list[1:], list[:i])
	list[0] = moved
}

// byDigit lets each of 16 digits name a stage, so that a stage may come many times or never.
func byDigit(stages []chain.Step, digits func(header []byte) []int) order {
	return func(header []byte) (steps []chain.Step) {
		for _, digit := range digits(header) {
			steps = append(steps, stages[digit])
		}
		return steps
	}
}

// byShuffle lets each digit move the stage that is then at its position to the front.
func byShuffle(stages []chain.Step, digits func(header []byte) []int) order {
	return func(header []byte) []chain.Step {
		steps := slices.Clone(stages)
		for _, digit := range digits(header) {
			moveToFront(steps, digit)
		}
		return steps
	}
}

// followedBy is an order with fixed steps after it.
func followedBy(o order, tail []chain.Step) order {
	return func(header []byte) []chain.Step { return slices.Concat(o(header), tail) }
}

// parentDigits is the last 16 digits of the previous block's hash, as an explorer prints it.
func parentDigits(header []byte) []int { return hexDigits(header[parentOffset:]) }

// timeDigits comes from a hash of the time, and changes every 128 seconds.
func timeDigits(header []byte) []int {
	sum := sha256d(binary.LittleEndian.AppendUint32(nil, headerTime(header)&^127))
	return hexDigits(sum[:])
}

// hexDigits reads eight bytes as a little-endian number, and lists its digits, highest first.
func hexDigits(bytes []byte) (digits []int) {
	for shift := 60; shift >= 0; shift -= 4 {
		digits = append(digits, int(binary.LittleEndian.Uint64(bytes)>>shift&0xf))
	}
	return digits
}
