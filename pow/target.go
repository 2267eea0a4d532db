package pow

import (
	"fmt"
	"math"

	"adit/internal/algo"
	"adit/internal/work"
)

// A Target is the highest hash that is good. Like a hash, it is a little-endian number.
type Target [32]byte

// MetBy reports whether the hash is at or under the target.
func (t Target) MetBy(hash Hash) bool { return work.Target(t).MetBy(hash) }

// String is 64 big-endian hex digits.
func (t Target) String() string { return work.Target(t).String() }

// ParseTarget reads 64 big-endian hex digits, as getblocktemplate gives them.
func ParseTarget(digits string) (Target, error) {
	t, err := work.ParseTarget(digits)
	return Target(t), err
}

// BlockTarget expands a header's nBits. It refuses a number that is zero, negative or wider than 256 bits.
func BlockTarget(bits uint32) (Target, error) {
	t, err := work.TargetForBits(bits)
	return Target(t), err
}

// ShareTarget is the target that a difficulty in Stratum's mining.set_difficulty stands for. Each algorithm has
// its own scale, which is ccminer's.
func ShareTarget(algorithm string, difficulty float64) (Target, error) {
	a, err := algo.Lookup(algorithm)
	if err != nil {
		return Target{}, err
	}
	if !(difficulty > 0) || math.IsInf(difficulty, 1) {
		return Target{}, fmt.Errorf("a difficulty must be finite and above zero, not %v", difficulty)
	}
	return Target(work.TargetForDifficulty(difficulty, a.DifficultyFactor)), nil
}

// ShareDifficulty is the highest difficulty that a hash meets, on ShareTarget's scale.
func ShareDifficulty(algorithm string, hash Hash) (float64, error) {
	a, err := algo.Lookup(algorithm)
	if err != nil {
		return 0, err
	}
	return work.Difficulty(hash, a.DifficultyFactor), nil
}
