package work

import "slices"

// SwapWords reverses the bytes of each 4-byte word, which is how Stratum and getwork send parts of a header.
func SwapWords(field []byte) []byte {
	swapped := slices.Clone(field)
	for word := range slices.Chunk(swapped, 4) {
		slices.Reverse(word)
	}
	return swapped
}

// Bits is a header's nBits, the network's target in short. A malformed one has no difficulty and no hash meets it.
type Bits uint32

// Difficulty is the network's.
func (b Bits) Difficulty() float64 {
	target, err := TargetForBits(uint32(b))
	if err != nil {
		return 0
	}
	return Difficulty(target, 1)
}

// MetBy reports whether the hash makes a block.
func (b Bits) MetBy(hash [32]byte) bool {
	target, err := TargetForBits(uint32(b))
	return err == nil && target.MetBy(hash)
}
