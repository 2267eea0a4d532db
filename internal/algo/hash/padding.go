package hash

import (
	"encoding/binary"
	"slices"

	"adit/internal/compiler/ir"
)

// padding is a marker byte, then the fewest zeros that let the trailer end a block, then the trailer.
func padding(length int, marker byte, blockSize int, trailer []byte) []byte {
	return slices.Concat([]byte{marker}, make([]byte, mod(-length-1-len(trailer), blockSize)), trailer)
}

// pad appends a message's padding.
func pad(b *ir.Builder, message []ir.Byte, marker byte, blockSize int, trailer []byte) []ir.Byte {
	return followedBy(b, message, padding(len(message), marker, blockSize, trailer))
}

func followedBy(b *ir.Builder, message []ir.Byte, tail []byte) []ir.Byte {
	return slices.Concat(message, ir.Consts(b, tail...))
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
func bitCounter(length, i, blockSize int) uint64 {
	if i*blockSize >= length {
		return 0
	}
	return 8 * uint64(min((i+1)*blockSize, length))
}

// littleEndian writes n in size bytes.
func littleEndian[N int | uint64](n N, size int) []byte {
	bytes := make([]byte, max(size, 8))
	binary.LittleEndian.PutUint64(bytes, uint64(n))
	return bytes[:size]
}

// bigEndian writes n in size bytes.
func bigEndian(n, size int) []byte { return reversed(littleEndian(n, size)) }
