package hash

import (
	"encoding/binary"
	"slices"

	"adit/internal/compiler/ir"
)

// A Blockwise is a hash in three parts, so that three graphs serve messages of any length. Its state is bytes.
type Blockwise struct {
	StateSize, BlockSize int
	Start                func(b *ir.Builder) []ir.Byte
	Absorb               func(b *ir.Builder, state, piece []ir.Byte) []ir.Byte
	Finish               Func

	padding func(length int) []byte
}

// counterSize bytes follow the block in each piece, for the hashes that take a HAIFA counter.
const counterSize = 8

// PieceSize is the size of what Absorb takes in.
func (h Blockwise) PieceSize() int { return h.BlockSize + counterSize }

// Pieces pads a message and cuts it up for Absorb.
func (h Blockwise) Pieces(message []byte) (pieces [][]byte) {
	for block := range slices.Chunk(slices.Concat(message, h.padding(len(message))), h.BlockSize) {
		pieces = append(pieces, binary.LittleEndian.AppendUint64(block, bitCounter(len(message), len(pieces), h.BlockSize)))
	}
	return pieces
}

// blockwise wraps parts that keep their state in words.
func blockwise[T ir.Unsigned](
	words, blockSize int, padding func(length int) []byte,
	start func(b *ir.Builder) []ir.Word[T],
	absorb func(b *ir.Builder, state []ir.Word[T], block []ir.Byte, counter ir.U64) []ir.Word[T],
	finish func(state []ir.Word[T]) []ir.Byte,
) Blockwise {
	return Blockwise{
		StateSize: words * wordSize[T](), BlockSize: blockSize, padding: padding,
		Start: func(b *ir.Builder) []ir.Byte { return ir.Regroup[ir.Byte](start(b)...) },
		Absorb: func(b *ir.Builder, state, piece []ir.Byte) []ir.Byte {
			counter := ir.Regroup[ir.U64](piece[blockSize:]...)[0]
			return ir.Regroup[ir.Byte](absorb(b, ir.Regroup[ir.Word[T]](state...), piece[:blockSize], counter)...)
		},
		Finish: func(_ *ir.Builder, state []ir.Byte) []ir.Byte { return finish(ir.Regroup[ir.Word[T]](state...)) },
	}
}

// The hashes that a Merkle rule needs in parts.
var (
	BLAKE512Blockwise = blockwise(8, 128, blake[uint64]{}.padding,
		func(b *ir.Builder) []ir.U64 { return ir.Consts(b, blake512().iv...) },
		func(b *ir.Builder, h []ir.U64, block []ir.Byte, counter ir.U64) []ir.U64 {
			return blake512().compress(b, h, block, counter)
		},
		func(h []ir.U64) []ir.Byte { return ir.ToBigEndian(h...) })

	Groestl512Blockwise = blockwise(16, 128, groestl512.padding, groestl512.start,
		func(_ *ir.Builder, h []ir.U64, block []ir.Byte, _ ir.U64) []ir.U64 {
			return groestl512.compress(h, block)
		},
		groestl512.output)

	HEFTY1Blockwise = blockwise(12, 64, sha2Padding[uint32], heftyStart,
		func(_ *ir.Builder, state []ir.U32, block []ir.Byte, _ ir.U64) []ir.U32 {
			return heftyCompress(state, ir.FromBigEndian[uint32](block...))
		},
		func(state []ir.U32) []ir.Byte { return ir.ToBigEndian(state[4:]...) })

	Keccak512Blockwise = blockwise(25, 72, func(length int) []byte { return keccakPadding(length, 0x01, 72) },
		func(b *ir.Builder) []ir.U64 { return zeros[uint64](b, 25) },
		func(_ *ir.Builder, state []ir.U64, block []ir.Byte, _ ir.U64) []ir.U64 {
			return keccakAbsorb(state, block)
		},
		func(state []ir.U64) []ir.Byte { return ir.Regroup[ir.Byte](state[:8]...) })
)
