package equihash

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"

	"adit/internal/work"
)

// A Tree is the indices of 2^k leaves whose strings collide as a solution's do. A solver finds them with subtrees
// in any order, and perhaps with a leaf repeated.
type Tree struct {
	Nonce   uint32
	Indices []uint32
}

// Solutions turns trees into what Solver.Finish returns. It reorders their indices.
func (p Params) Solutions(trees []Tree) []work.Candidate {
	var solutions []work.Candidate
	for _, t := range trees {
		if _, found := Repeated(t.Indices); !found {
			order(t.Indices)
			solutions = append(solutions, work.Candidate{Nonce: t.Nonce, Proof: p.encode(t.Indices)})
		}
	}
	slices.SortFunc(solutions, work.Candidate.Compare)
	return slices.CompactFunc(solutions, func(a, b work.Candidate) bool { return a.Compare(b) == 0 })
}

// Repeated finds an index that comes twice. It searches only for the few indices whose low bits it has seen before.
func Repeated(indices []uint32) (index uint32, found bool) {
	// A fast card finds thousands of trees in a second, and sorting each would be most of the host's work.
	var seen [1 << 8]uint64
	for i, index := range indices {
		word, bit := &seen[index>>6%uint32(len(seen))], uint64(1)<<(index%64)
		if *word&bit != 0 && slices.Contains(indices[:i], index) {
			return index, true
		}
		*word |= bit
	}
	return 0, false
}

// order puts the subtree with the lower first index on the left of each node.
func order(indices []uint32) {
	for half := 1; half < len(indices); half *= 2 {
		for node := 0; node < len(indices); node += 2 * half {
			left, right := indices[node:][:half], indices[node+half:][:half]
			swap := uint32((int64(right[0]) - int64(left[0])) >> 63) // a mask, since a branch would be a coin toss
			for i := range left {
				difference := (left[i] ^ right[i]) & swap
				left[i], right[i] = left[i]^difference, right[i]^difference
			}
		}
	}
}

func (p Params) packedSize() int { return p.indexBits() << p.K / 8 }

// prefix is the packed indices' length, as Bitcoin's CompactSize.
func (p Params) prefix() []byte {
	const twoBytesFollow = 0xfd
	if p.packedSize() < twoBytesFollow {
		return []byte{byte(p.packedSize())}
	}
	return binary.LittleEndian.AppendUint16([]byte{twoBytesFollow}, uint16(p.packedSize()))
}

// encode packs indices after the prefix, each with its highest bit first.
func (p Params) encode(indices []uint32) []byte {
	solution := slices.Grow(p.prefix(), p.packedSize())
	pending, bits := uint64(0), 0
	for _, index := range indices {
		pending = pending<<p.indexBits() | uint64(index)
		for bits += p.indexBits(); bits >= 8; bits -= 8 {
			solution = append(solution, byte(pending>>(bits-8)))
		}
	}
	return solution
}

// decode reads the indices of the solution that follows a block's header.
func (p Params) decode(block []byte) ([]uint32, error) {
	prefix := p.prefix()
	if size := HeaderSize + len(prefix) + p.packedSize(); len(block) != size {
		return nil, fmt.Errorf("wrong length: a header and its Equihash solution have %d bytes, not %d", size, len(block))
	}
	packed, ok := bytes.CutPrefix(block[HeaderSize:], prefix)
	if !ok {
		return nil, fmt.Errorf("wrong prefix: an Equihash solution starts with %x, not %x", prefix, packed[:len(prefix)])
	}
	indices := make([]uint32, 0, 1<<p.K)
	pending, bits := uint64(0), 0
	for _, b := range packed {
		pending = pending<<8 | uint64(b)
		bits += 8
		if bits >= p.indexBits() {
			bits -= p.indexBits()
			indices = append(indices, uint32(pending>>bits)%uint32(p.Leaves()))
		}
	}
	return indices, nil
}
