package hash

import (
	"encoding/binary"
	"slices"

	"adit/internal/ir"
)

// pad appends a marker byte, then the fewest zeros that let the trailer end a block, then the trailer.
func pad(b *ir.Builder, message []ir.Byte, marker byte, blockSize int, trailer []byte) []ir.Byte {
	fill := make([]byte, mod(-len(message)-1-len(trailer), blockSize))
	return slices.Concat(message, ir.Consts(b, slices.Concat([]byte{marker}, fill, trailer)...))
}

// zeroFill appends the fewest zeros that make whole blocks.
func zeroFill(b *ir.Builder, message []ir.Byte, blockSize int) []ir.Byte {
	return slices.Concat(message, zeros[uint8](b, mod(-len(message), blockSize)))
}

// zeroFilledBlocks cuts a message into blocks and fills the last with zeros. An empty message has one block.
func zeroFilledBlocks(b *ir.Builder, message []ir.Byte, blockSize int) [][]ir.Byte {
	if len(message) == 0 {
		message = zeros[uint8](b, blockSize)
	}
	return blocks(zeroFill(b, message, blockSize), blockSize)
}

func blocks(padded []ir.Byte, blockSize int) [][]ir.Byte {
	return slices.Collect(slices.Chunk(padded, blockSize))
}

// bitCounter is the HAIFA counter of block i: the message's bits up to the block's end, or 0 if it holds none.
func bitCounter(message []ir.Byte, i, blockSize int) uint64 {
	if i*blockSize >= len(message) {
		return 0
	}
	return 8 * uint64(min((i+1)*blockSize, len(message)))
}

// littleEndian writes n in size bytes.
func littleEndian[N int | uint64](n N, size int) []byte {
	bytes := make([]byte, max(size, 8))
	binary.LittleEndian.PutUint64(bytes, uint64(n))
	return bytes[:size]
}

// bigEndian writes n in size bytes.
func bigEndian(n, size int) []byte { return reversed(littleEndian(n, size)) }
