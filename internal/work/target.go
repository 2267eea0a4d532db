package work

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
	"math/big"
	"slices"
)

// A Target is the highest hash that is good. Like a hash, it is a little-endian number.
type Target [32]byte

// UnitTarget is the target of difficulty 1, 0xffff × 2^208.
const UnitTarget = 0xffffp208

// ParseTarget reads 64 big-endian hex digits.
func ParseTarget(digits string) (Target, error) {
	var t Target
	if len(digits) != 2*len(t) {
		return t, fmt.Errorf("a target has 64 hex digits, not %d", len(digits))
	}
	if _, err := hex.Decode(t[:], []byte(digits)); err != nil {
		return Target{}, fmt.Errorf("the target is not hex: %w", err)
	}
	slices.Reverse(t[:])
	return t, nil
}

// TargetForDifficulty is factor × 0xffff × 2^208 / difficulty, rounded down and capped at 2^256 - 1. Every hash
// meets a difficulty that is not above zero.
func TargetForDifficulty(difficulty, factor float64) Target {
	easiest := Target(slices.Repeat([]byte{0xff}, len(Target{})))
	switch {
	case !(difficulty > 0) || math.IsInf(factor, 1):
		return easiest
	case !(factor > 0) || math.IsInf(difficulty, 1):
		return Target{}
	}
	exact := func(x float64) *big.Rat { return new(big.Rat).SetFloat64(x) }
	ratio := exact(UnitTarget)
	ratio.Mul(ratio, exact(factor)).Quo(ratio, exact(difficulty))
	if t, ok := TargetOf(new(big.Int).Quo(ratio.Num(), ratio.Denom())); ok {
		return t
	}
	return easiest
}

// TargetForBits expands a header's nBits: a byte of length, a sign bit, and the number's leading bits.
func TargetForBits(bits uint32) (Target, error) {
	const sign = 1 << 23
	number := big.NewInt(int64(bits % sign))
	number.Lsh(number, uint(8*(bits>>24))).Rsh(number, 24)
	t, ok := TargetOf(number)
	if !ok || bits&sign != 0 || number.Sign() == 0 {
		return Target{}, fmt.Errorf("nBits %08x is not a target from 1 to 2^256 - 1", bits)
	}
	return t, nil
}

// TargetOf takes a number that is not negative.
func TargetOf(number *big.Int) (t Target, fits bool) {
	if number.BitLen() > 8*len(t) {
		return t, false
	}
	slices.Reverse(number.FillBytes(t[:]))
	return t, true
}

// MetBy reports whether the hash is at or under the target.
func (t Target) MetBy(hash [32]byte) bool {
	for i, limit := range slices.Backward(t[:]) {
		if hash[i] != limit {
			return hash[i] < limit
		}
	}
	return true
}

// ExpectedHashes is how many hashes it takes on average to meet the target.
func (t Target) ExpectedHashes() float64 { return Difficulty(t, 1) * (0x1p256 / UnitTarget) }

// Top is the target's highest 32 bits.
func (t Target) Top() uint32 { return HashTop(t) }

// String is 64 big-endian hex digits.
func (t Target) String() string {
	slices.Reverse(t[:])
	return hex.EncodeToString(t[:])
}

// HashTop is a hash's highest 32 bits, which are all that a device compares.
func HashTop(hash [32]byte) uint32 { return binary.LittleEndian.Uint32(hash[28:]) }

// Difficulty is the highest difficulty that a hash meets.
func Difficulty(hash [32]byte, factor float64) float64 {
	slices.Reverse(hash[:])
	number, _ := new(big.Int).SetBytes(hash[:]).Float64()
	return factor * UnitTarget / number
}
