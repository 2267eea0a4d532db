package algo

import (
	stdsha256 "crypto/sha256"
	"encoding/binary"
	"slices"
)

// The parts of a header that orders depend on.
const (
	x16DigitsOffset = 4 // in the previous block's hash
	timeOffset      = 68
)

// An order is what Algorithm.Order holds.
type order = func(header []byte) []Step

func headerTime(header []byte) uint32 { return binary.LittleEndian.Uint32(header[timeOffset:]) }

// bySecond takes the next permutation of the stages each second from the epoch, and starts again after 8! of them.
func bySecond(stages []Step, epoch uint32) order {
	return func(header []byte) []Step { return permutation(stages, (headerTime(header)-epoch)%40320) }
}

// byDay takes the next permutation of the stages each day from the epoch.
func byDay(stages []Step, epoch uint32) order {
	return func(header []byte) []Step { return permutation(stages, (headerTime(header)-epoch)/86400) }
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
func byDigit(stages []Step, digits func(header []byte) []int) order {
	return func(header []byte) (steps []Step) {
		for _, digit := range digits(header) {
			steps = append(steps, stages[digit])
		}
		return steps
	}
}

// byShuffle lets each digit move the stage that is then at its position to the front.
func byShuffle(stages []Step, digits func(header []byte) []int) order {
	return func(header []byte) []Step {
		steps := slices.Clone(stages)
		for _, digit := range digits(header) {
			moveToFront(steps, digit)
		}
		return steps
	}
}

// followedBy is an order with fixed steps after it.
func followedBy(o order, tail []Step) order {
	return func(header []byte) []Step { return slices.Concat(o(header), tail) }
}

// parentDigits is the last 16 digits of the previous block's hash, as an explorer prints it.
func parentDigits(header []byte) []int { return hexDigits(header[x16DigitsOffset:]) }

// timeDigits comes from a hash of the time, and changes every 128 seconds.
func timeDigits(header []byte) []int {
	sum := twice(stdsha256.Sum256, binary.LittleEndian.AppendUint32(nil, headerTime(header)&^127))
	return hexDigits(sum[:])
}

// hexDigits reads eight bytes as a little-endian number, and lists its digits, highest first.
func hexDigits(bytes []byte) (digits []int) {
	for shift := 60; shift >= 0; shift -= 4 {
		digits = append(digits, int(binary.LittleEndian.Uint64(bytes)>>shift&0xf))
	}
	return digits
}
