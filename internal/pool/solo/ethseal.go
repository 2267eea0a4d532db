package solo

import (
	"bytes"
	"context"
	"encoding/hex"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"time"

	"golang.org/x/crypto/sha3"

	"adit/internal/work"
)

// sealTimeout allows for making the epoch's cache, which mining needs anyway.
const sealTimeout = 15 * time.Second

// An ethBlock is a header as eth_getBlockByNumber gives it.
type ethBlock struct {
	Hash, ParentHash, Sha3Uncles, Miner, StateRoot, TransactionsRoot, ReceiptsRoot, LogsBloom ethData
	Difficulty, Number, GasLimit, GasUsed, Timestamp                                          ethNumber
	ExtraData, MixHash, Nonce                                                                 ethData
	BaseFeePerGas                                                                             *ethNumber
}

// ethData are bytes in hex, after 0x.
type ethData []byte

func (d *ethData) UnmarshalText(text []byte) (err error) {
	*d, err = hex.DecodeString(strings.TrimPrefix(string(text), "0x"))
	return err
}

// An ethNumber is big-endian, without leading zeros.
type ethNumber []byte

func (n *ethNumber) UnmarshalText(text []byte) error {
	digits := strings.TrimLeft(strings.TrimPrefix(string(text), "0x"), "0")
	return (*ethData)(n).UnmarshalText([]byte(strings.Repeat("0", len(digits)%2) + digits))
}

// hashWith is the block's id if given the mix digest and the nonce, and with neither the hash that is mined.
func (b *ethBlock) hashWith(seal ...[]byte) []byte {
	fields := append([][]byte{
		b.ParentHash, b.Sha3Uncles, b.Miner, b.StateRoot, b.TransactionsRoot, b.ReceiptsRoot, b.LogsBloom,
		b.Difficulty, b.Number, b.GasLimit, b.GasUsed, b.Timestamp, b.ExtraData,
	}, seal...)
	if b.BaseFeePerGas != nil {
		fields = append(fields, *b.BaseFeePerGas)
	}
	keccak := sha3.NewLegacyKeccak256()
	keccak.Write(rlpList(fields))
	return keccak.Sum(nil)
}

// rlpList encodes a list of strings as appendix B of Ethereum's Yellow Paper says.
func rlpList(items [][]byte) []byte {
	const stringTag, listTag, longestShort = 0x80, 0xc0, 55
	tagged := func(tag int, data []byte) []byte {
		if len(data) <= longestShort {
			return append([]byte{byte(tag + len(data))}, data...)
		}
		size := big.NewInt(int64(len(data))).Bytes()
		return slices.Concat([]byte{byte(tag + longestShort + len(size))}, size, data)
	}
	var list []byte
	for _, item := range items {
		if len(item) != 1 || item[0] >= stringTag {
			item = tagged(stringTag, item)
		}
		list = append(list, item...)
	}
	return tagged(listTag, list)
}

// checkSeal rehashes the chain's latest block, since the work alone does not show a wrong algorithm. It objects only on
// evidence: the block has been mined, and its id shows that its header is understood.
func (s *ethSession) checkSeal(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, sealTimeout)
	defer cancel()
	var b ethBlock
	if s.call(ctx, &b, "eth_getBlockByNumber", "latest", false) != nil || !bytes.Equal(b.hashWith(b.MixHash, b.Nonce), b.Hash) ||
		len(b.Number) == 0 || len(b.Difficulty) == 0 || len(bytes.Trim(b.MixHash, "\x00")) == 0 {
		return nil
	}
	slices.Reverse(b.Nonce)
	height := new(big.Int).SetBytes(b.Number).Uint64()
	_, mix, err := rehash(ctx, s.Algorithm, work.Header{Bytes: append(b.hashWith(), b.Nonce...), Height: height})
	if err != nil || bytes.Equal(mix, b.MixHash) {
		return nil
	}
	return fmt.Errorf("%w: its block %d was not mined with %s; check -a", work.ErrUnusable, height, s.Algorithm.Name)
}
