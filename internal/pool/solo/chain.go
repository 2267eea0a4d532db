package solo

import (
	"bytes"
	"context"
	"encoding/binary"
	"slices"
	"time"

	"adit/internal/work"
)

// chainTimeout bounds a look at the node's chain, which mining can do without.
const chainTimeout = 5 * time.Second

// A chainBlock is what a node tells of a block that it has.
type chainBlock struct {
	Height        uint32  `json:"height"`
	Confirmations int     `json:"confirmations"` // negative off the best chain
	Next          *hash   `json:"nextblockhash"` // on the best chain
	Version       int64   `json:"version"`
	Previous      *hash   `json:"previousblockhash"` // nil in the genesis block
	MerkleRoot    hash    `json:"merkleroot"`
	Time          uint32  `json:"time"`
	Bits          hexBits `json:"bits"`
	Nonce         uint32  `json:"nonce"`
	Flags         string  `json:"flags"` // "proof-of-stake", on coins that have it
}

func buildHeader(version uint32, previous, root hash, time uint32, bits hexBits, nonce uint32) []byte {
	header := slices.Concat(binary.LittleEndian.AppendUint32(nil, version), previous[:], root[:])
	for _, word := range []uint32{time, uint32(bits), nonce} {
		header = binary.LittleEndian.AppendUint32(header, word)
	}
	return header
}

// header is nil for the genesis block.
func (b *chainBlock) header() []byte {
	if b.Previous == nil {
		return nil
	}
	return buildHeader(uint32(b.Version), *b.Previous, b.MerkleRoot, b.Time, b.Bits, b.Nonce)
}

func (b *chainBlock) bits() work.Bits { return work.Bits(b.Bits) }

// lookUp returns nil if the node does not tell.
func (s *session) lookUp(ctx context.Context, id hash) *chainBlock {
	ctx, cancel := context.WithTimeout(ctx, chainTimeout)
	defer cancel()
	method := "getblockheader"
	if s.noHeaders.Load() {
		method = "getblock"
	}
	var b chainBlock
	err := s.call(ctx, &b, method, id)
	if hasCode(err, codeNoSuchMethod) && method != "getblock" {
		s.noHeaders.Store(true)
		return s.lookUp(ctx, id)
	}
	if err != nil || b.Bits == 0 {
		return nil
	}
	return &b
}

// A race is how the contest for the block after a given one stands.
type race struct {
	known  bool   // the node tells
	over   bool   // the best chain has such a block, or has left the given one
	won    bool   // by the header that was asked about
	height uint32 // of the winner
	winner *hash
}

// raceAfter goes by the header's fields and not by a block's id, since coins differ in how they make that. The header
// may be nil.
func (s *session) raceAfter(ctx context.Context, previous hash, header []byte) race {
	parent := s.lookUp(ctx, previous)
	if parent == nil {
		return race{}
	}
	r := race{known: true, over: parent.Next != nil || parent.Confirmations < 0, height: parent.Height + 1, winner: parent.Next}
	if parent.Next != nil && header != nil {
		child := s.lookUp(ctx, *parent.Next)
		if child == nil {
			return race{}
		}
		r.won = child.MerkleRoot == hash(header[rootOffset:]) && bytes.HasSuffix(child.header(), header[timeOffset:])
	}
	return r
}
