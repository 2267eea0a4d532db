package hash

import (
	"slices"

	"adit/internal/compiler/ir"
)

// A PRF is the HMAC (RFC 2104) of a hash with the given block size.
type PRF struct {
	Hash      Func
	BlockSize int
}

const innerPad, outerPad = 0x36, 0x5c

// paddedKey is the block that begins HMAC's inner or outer message.
func (p PRF) paddedKey(b *ir.Builder, key []ir.Byte, pad uint32) []ir.Byte {
	words := ir.Regroup[ir.U32](zeroFill(b, key, p.BlockSize)...)
	return ir.Regroup[ir.Byte](xorEach(words, slices.Repeat(ir.Consts(b, pad*0x01010101), len(words)))...)
}

// HMAC takes a key of at most a block.
func (p PRF) HMAC(b *ir.Builder, key, message []ir.Byte) []ir.Byte {
	inner := p.Hash(b, slices.Concat(p.paddedKey(b, key, innerPad), message))
	return p.Hash(b, slices.Concat(p.paddedKey(b, key, outerPad), inner))
}

// PBKDF2 is that of RFC 8018 with one iteration.
func (p PRF) PBKDF2(b *ir.Builder, password, salt []ir.Byte, size int) (key []ir.Byte) {
	if len(password) > p.BlockSize {
		password = p.Hash(b, password)
	}
	for i := 1; len(key) < size; i++ {
		key = append(key, p.HMAC(b, password, slices.Concat(salt, ir.Consts(b, bigEndian(i, 4)...)))...)
	}
	return key[:size]
}

// HMACSHA256 is the usual PRF.
var HMACSHA256 = PRF{SHA256, 64}

// A sha256MAC is HMACSHA256 part of the way through a message, for one that a loop reads or finishes in many ways.
type sha256MAC struct {
	inner, outer []ir.U32
	length       int // of the inner message so far
}

func newSHA256MAC(b *ir.Builder, key []ir.Byte) *sha256MAC {
	start := func(pad uint32) []ir.U32 {
		return sha256Block(ir.Consts(b, sha256.iv()...), HMACSHA256.paddedKey(b, key, pad))
	}
	return &sha256MAC{start(innerPad), start(outerPad), HMACSHA256.BlockSize}
}

func sha256Block(h []ir.U32, block []ir.Byte) []ir.U32 {
	return sha256.compress(h, ir.FromBigEndian[uint32](block...))
}

func (m *sha256MAC) absorb(block []ir.Byte) {
	m.inner, m.length = sha256Block(m.inner, block), m.length+len(block)
}

// finish takes the end of the message, which must leave room in its block for the padding.
func (m *sha256MAC) finish(b *ir.Builder, tail []ir.Byte) []ir.Byte {
	last := func(h []ir.U32, before int, tail []ir.Byte) []ir.Byte {
		return ir.ToBigEndian(sha256Block(h, followedBy(b, tail, sha2Padding[uint32](before+len(tail))))...)
	}
	return last(m.outer, HMACSHA256.BlockSize, last(m.inner, m.length, tail))
}
