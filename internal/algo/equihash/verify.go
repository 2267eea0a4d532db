package equihash

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"sync"

	"adit/internal/compiler/interp"
)

// Verify checks a header of Zcash's size together with the solution that follows it. It is safe for concurrent use.
func Verify(block []byte) error { return zcashVerifier().Verify(block) }

var zcashVerifier = sync.OnceValue(Zcash.NewVerifier)

// A Verifier checks solutions with the interpreter, on the graph as it was recorded, so it shares no optimization
// with any solver.
type Verifier struct {
	params   Params
	machines sync.Pool // with a lane for each leaf of a solution
}

// NewVerifier prepares to check solutions of this size.
func (p Params) NewVerifier() *Verifier {
	program := interp.Compile(p.Graph(), 1<<p.K)
	return &Verifier{p, sync.Pool{New: func() any { return program.NewMachine() }}}
}

// Verify checks a header together with the solution that follows it. It is safe for concurrent use.
func (v *Verifier) Verify(block []byte) error {
	p := v.params
	indices, err := p.decode(block)
	if err != nil {
		return err
	}
	if index, found := Repeated(indices); found {
		return fmt.Errorf("repeated index: the solution has leaf %d twice", index)
	}
	// A node's sum replaces that of its left subtree.
	sums := v.leaves(block[:HeaderSize], indices)
	for height := 1; height <= p.K; height++ {
		for left := 0; left < len(indices); left += 1 << height {
			right := left + 1<<(height-1)
			for w := range sums[left] {
				sums[left][w] ^= sums[right][w]
			}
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

func (v *Verifier) leaves(header []byte, indices []uint32) [][]uint32 {
	m := v.machines.Get().(*interp.Machine)
	defer v.machines.Put(m)
	perHash, words := v.params.LeavesPerHash(), v.params.LeafWords()
	for i := range HeaderSize / 4 {
		interp.Fill(m.Input(i), uint64(binary.LittleEndian.Uint32(header[4*i:])))
	}
	hashNumbers := m.Input(HeaderSize / 4)
	for lane, index := range indices {
		hashNumbers[lane] = uint64(int(index) / perHash)
	}
	m.Run()
	leaves := slices.Collect(slices.Chunk(make([]uint32, len(indices)*words), words))
	for lane, index := range indices {
		for w := range words {
			leaves[lane][w] = uint32(m.Output(int(index)%perHash*words + w)[lane])
		}
	}
	return leaves
}

func leadingZeros(words []uint32) int {
	for i, word := range words {
		if word != 0 {
			return 32*i + bits.LeadingZeros32(word)
		}
	}
	return 32 * len(words)
}
