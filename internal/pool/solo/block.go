package solo

import (
	"bytes"
	"crypto/rand"
	"encoding/binary"
	"fmt"
	"maps"
	"math/big"
	"slices"

	"github.com/btcsuite/btcd/wire/v2"

	"adit/internal/algo"
)

const (
	maxCoinbaseScript = 100

	// The extranonce is random in its first half, which keeps rigs and templates apart, and the roll in its second.
	extranonceSize = 16
)

// A block is a template with our coinbase. Writes to a bytes.Buffer cannot fail, so their errors are dropped here.
type block struct {
	*template
	algorithm *algo.Algorithm
	payout    []byte
	script    []byte // the coinbase's, up to the roll
	branches  [][32]byte
}

func newBlock(a *algo.Algorithm, t *template, payout []byte) (*block, error) {
	b := &block{template: t, algorithm: a, payout: payout, script: pushNumber(t.Height)}
	for _, key := range slices.Sorted(maps.Keys(t.CoinbaseAux)) {
		b.script = append(b.script, t.CoinbaseAux[key]...)
	}
	var salt [extranonceSize / 2]byte
	rand.Read(salt[:])
	b.script = slices.Concat(b.script, []byte{extranonceSize}, salt[:])
	if size := len(b.script) + extranonceSize/2; size > maxCoinbaseScript {
		return nil, fmt.Errorf("its coinbaseaux would make a coinbase script of %d bytes, more than %d", size, maxCoinbaseScript)
	}

	ids := make([][32]byte, len(t.Transactions))
	for i, tx := range t.Transactions {
		ids[i] = tx.id()
	}
	b.branches = algo.MerkleBranches(ids)
	return b, nil
}

// pushNumber is the shortest script that pushes n, as BIP 34 demands for the height.
func pushNumber(n uint32) []byte {
	const op1 = 0x51
	switch {
	case n == 0:
		return []byte{0}
	case n <= 16:
		return []byte{op1 + byte(n) - 1}
	}
	number := big.NewInt(int64(n))
	digits := number.FillBytes(make([]byte, number.BitLen()/8+1)) // with room for the sign bit
	slices.Reverse(digits)
	return append([]byte{byte(len(digits))}, digits...)
}

func (b *block) coinbase(roll uint64) *wire.MsgTx {
	tx := wire.NewMsgTx(1)
	script := binary.LittleEndian.AppendUint64(slices.Clone(b.script), roll)
	tx.AddTxIn(wire.NewTxIn(&wire.OutPoint{Index: wire.MaxPrevOutIndex}, script, nil))
	tx.AddTxOut(wire.NewTxOut(*b.CoinbaseValue, b.payout))
	if len(b.WitnessCommitment) > 0 {
		tx.AddTxOut(wire.NewTxOut(0, b.WitnessCommitment))
	}
	if b.segwit() {
		tx.TxIn[0].Witness = wire.TxWitness{make([]byte, 32)} // the default commitment is to these zeros
	}
	return tx
}

func (b *block) header(roll uint64) []byte {
	var coinbase bytes.Buffer
	_ = b.coinbase(roll).SerializeNoWitness(&coinbase)
	root := b.algorithm.Merkle.Root(coinbase.Bytes(), b.branches)
	return buildHeader(uint32(b.Version), *b.Previous, root, b.Time, b.Bits, 0)
}

// serialize is the whole block of a solved header.
func (b *block) serialize(roll uint64, header []byte) []byte {
	out := bytes.NewBuffer(slices.Clone(header))
	_ = wire.WriteVarInt(out, 0, uint64(1+len(b.Transactions)))
	_ = b.coinbase(roll).Serialize(out)
	for _, tx := range b.Transactions {
		out.Write(tx.Data)
	}
	if len(b.MWEB) > 0 {
		out.WriteByte(1) // an extension block is present
		out.Write(b.MWEB)
	}
	return out.Bytes()
}
