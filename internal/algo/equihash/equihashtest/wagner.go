package equihashtest

import (
	"encoding/binary"
	"slices"

	"adit/internal/algo/equihash"
	"adit/internal/compiler/interp"
	"adit/internal/work"
)

// A sum is a tree's leaves and their xor, for leaves of up to 128 bits.
type sum struct {
	high, low uint64
	indices   []uint32
}

// Small has 128 times fewer leaves than Zcash, and trees that are nearly as high.
var Small = equihash.Params{N: 104, K: 7}

// SmallSolutions is what a solver of the small size that loses nothing returns.
func SmallSolutions(header []byte, first, count uint32) []work.Candidate {
	var trees []equihash.Tree
	for i := range count {
		solved, _ := Wagner(Small, header, first+i)
		trees = append(trees, solved...)
	}
	return Small.Solutions(trees)
}

// Wagner is the algorithm as Biryukov and Khovratovich give it, with lists that grow. The near misses are the trees
// that collide in all but their last digit.
func Wagner(p equihash.Params, header []byte, nonce uint32) (trees, nearMisses []equihash.Tree) {
	sums := leavesOf(p, header, nonce)
	for range p.K {
		var next []sum
		byDigit, by := map[uint64][]sum{}, p.DigitBits()
		for _, a := range sums {
			digit := a.high >> (64 - by)
			for _, b := range byDigit[digit] {
				if high, low := a.high^b.high, a.low^b.low; !slices.ContainsFunc(a.indices, b.has) {
					next = append(next, sum{high<<by | low>>(64-by), low << by, slices.Concat(a.indices, b.indices)})
				}
			}
			byDigit[digit] = append(byDigit[digit], a)
		}
		sums = next
	}
	for _, root := range sums {
		if tree := (equihash.Tree{Nonce: nonce, Indices: root.indices}); root.high == 0 {
			trees = append(trees, tree)
		} else {
			nearMisses = append(nearMisses, tree)
		}
	}
	return trees, nearMisses
}

func (s sum) has(index uint32) bool { return slices.Contains(s.indices, index) }

func leavesOf(p equihash.Params, header []byte, nonce uint32) (leaves []sum) {
	header = Block(header, work.Candidate{Nonce: nonce})
	for index := range uint32(p.Leaves()) {
		leaf, _ := p.Leaf(interp.Portable, header, index) // the interpreter cannot fail
		leaf = slices.Concat(leaf, make([]byte, 16))
		leaves = append(leaves, sum{binary.BigEndian.Uint64(leaf), binary.BigEndian.Uint64(leaf[8:]), []uint32{index}})
	}
	return leaves
}
