package equihash

import (
	"crypto/subtle"
	"errors"
	"fmt"
	"math/bits"

	"adit/internal/compiler/interp"
)

// Verify checks a header together with the solution that follows it. It is safe for concurrent use.
func (p Params) Verify(e interp.Evaluator, block []byte) error {
	indices, err := p.decode(block)
	if err != nil {
		return err
	}
	if index, found := Repeated(indices); found {
		return fmt.Errorf("repeated index: the solution has leaf %d twice", index)
	}
	sums := make([][]byte, len(indices)) // a node's replaces that of its left subtree
	for i, index := range indices {
		if sums[i], err = p.Leaf(e, block[:HeaderSize], index); err != nil {
			return err
		}
	}
	for height := 1; height <= p.K; height++ {
		for left := 0; left < len(indices); left += 1 << height {
			right := left + 1<<(height-1)
			subtle.XORBytes(sums[left], sums[left], sums[right])
			if leadingZeros(sums[left]) < height*p.DigitBits() {
				return fmt.Errorf("no collision: the subtrees at places %d and %d differ in digit %d", left, right, height)
			}
			if indices[left] > indices[right] {
				return fmt.Errorf("wrong order: the index at place %d is above the one at place %d", left, right)
			}
		}
	}
	if leadingZeros(sums[0]) < p.N {
		return errors.New("non-zero sum: the solution's leaves do not cancel in their last digit")
	}
	return nil
}

func leadingZeros(sum []byte) int {
	for i, b := range sum {
		if b != 0 {
			return 8*i + bits.LeadingZeros8(b)
		}
	}
	return 8 * len(sum)
}
