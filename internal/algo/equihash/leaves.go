package equihash

import (
	"encoding/binary"
	"slices"

	"adit/internal/algo/family"
	"adit/internal/algo/hash"
	"adit/internal/compiler/interp"
	"adit/internal/compiler/ir"
)

// JobWords is how many words of a header come before the nonce.
const JobWords = NonceOffset / 4

// LeavesPerHash is how many leaves one digest is cut into.
func (p Params) LeavesPerHash() int { return 512 / p.N }

// LeafWords is how many outputs of the Graph make one leaf.
func (p Params) LeafWords() int { return (p.N + 31) / 32 }

// digest hashes a header and the 32-bit number that follows it.
func (p Params) digest(b *ir.Builder, message []ir.Byte) []ir.Byte {
	personal := binary.LittleEndian.AppendUint32([]byte("ZcashPoW"), uint32(p.N))
	personal = binary.LittleEndian.AppendUint32(personal, uint32(p.K))
	return hash.PersonalBLAKE2b(p.LeavesPerHash()*p.N/8, [16]byte(personal))(b, message)
}

var digests family.Cache[Params, *family.Routine]

// Leaf computes one leaf on the host, with no code of a solver's.
func (p Params) Leaf(e interp.Evaluator, header []byte, index uint32) ([]byte, error) {
	routine := digests.Get(p, func() *family.Routine { return family.NewRoutine(HeaderSize+4, p.digest) })
	digest, err := routine.Run(e, nil, header, binary.LittleEndian.AppendUint32(nil, index/uint32(p.LeavesPerHash())))
	if err != nil {
		return nil, err
	}
	return digest[int(index)%p.LeavesPerHash()*p.N/8:][:p.N/8], nil
}

// Graph makes leaves for a solver. Its inputs are the header's little-endian words, of which the nonce alone is not per
// job, and then the number of a hash. Its outputs are each leaf of that hash as big-endian words, filled up with zeros.
func (p Params) Graph() *ir.Func {
	b, leafSize := ir.NewBuilder(), p.N/8
	message := slices.Concat(ir.Inputs[ir.U32](b, JobWords, ir.PerJob), ir.Inputs[ir.U32](b, 2, ir.PerNonce))
	digest := p.digest(b, ir.Regroup[ir.Byte](message...))
	zeros := ir.Consts(b, make([]byte, 4*p.LeafWords()-leafSize)...)
	var words []ir.U32
	for leaf := range slices.Chunk(digest, leafSize) {
		words = append(words, ir.FromBigEndian[uint32](slices.Concat(leaf, zeros)...)...)
	}
	return ir.Finish(b, words...)
}
