package dialect

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math/bits"
	"slices"

	"adit/internal/pool/client"
	"adit/internal/work"
)

var (
	plain = variant{read: func(c *client.Config, _ *notifyReader) builder { return standard(c, nil, nil) }}

	// zr5 has a check field where the version would be rolled.
	zr5 = variant{read: func(c *client.Config, _ *notifyReader) builder {
		return standard(c, nil, nil).with(func(_ *notify, j *bitcoinJob) { j.rollable = false })
	}}

	// lbry has the claim trie's root after the Merkle root.
	lbry = variant{extraItems: 1, read: func(c *client.Config, r *notifyReader) builder {
		return standard(c, work.SwapWords(r.take(2, "the claim trie root", 32)), nil)
	}}

	// phi2 may have two more roots, which follow the nonce unless they are zero.
	phi2 = variant{read: func(c *client.Config, r *notifyReader) builder {
		if len(r.items) == notifyItems+1 {
			if roots := r.take(2, "the pair of state and UTXO roots", 64); [64]byte(roots) != [64]byte{} {
				return standard(c, nil, work.SwapWords(roots))
			}
		}
		return standard(c, nil, nil)
	}}

	mjollnir = variant{read: func(c *client.Config, _ *notifyReader) builder {
		return standard(c, nil, nil).with(littleEndianShares(0))
	}}

	// heavy has our vote and the job's reward after the nonce.
	heavy = variant{extraItems: 1, read: func(c *client.Config, r *notifyReader) builder {
		vote, reward := uint16(c.Vote), r.take(9, "the reward", 2)
		return standard(c, nil, append(binary.LittleEndian.AppendUint16(nil, vote), reward[1], reward[0])).with(littleEndianShares(vote))
	}}

	decred = variant{read: func(*client.Config, *notifyReader) builder { return buildDecred }}
	sia    = variant{read: func(*client.Config, *notifyReader) builder { return buildSia }}
)

// standard builds Bitcoin's header, with any more bytes after the Merkle root and after the nonce.
func standard(c *client.Config, afterRoot, afterNonce []byte) builder {
	merkle := c.Algorithm.Merkle
	return func(n *notify, e extranonce) (bitcoinJob, error) {
		before := work.SwapWords(slices.Concat(n.version[:], n.Previous[:]))
		after := slices.Concat(afterRoot, work.SwapWords(n.time[:]), work.SwapWords(n.nbits[:]), make([]byte, 4), afterNonce)
		return bitcoinJob{
			header: func(extranonce2 []byte) []byte {
				root := merkle.Root(slices.Concat(n.coinbase1, e.prefix, extranonce2, n.coinbase2), n.branches)
				return slices.Concat(before, root[:], after)
			},
			rollSize: e.size,
			ending:   timeAndNonce(n.time[:]),
			bits:     work.Bits(binary.BigEndian.Uint32(n.nbits[:])),
			height:   coinbaseHeight(n.coinbase1),
			versions: versions{rollable: true, version: binary.BigEndian.Uint32(n.version[:])},
		}, nil
	}
}

func timeAndNonce(ntime []byte) func(nonce uint32) []any {
	return func(nonce uint32) []any { return []any{hex.EncodeToString(ntime), fmt.Sprintf("%08x", nonce)} }
}

func (build builder) with(change func(*notify, *bitcoinJob)) builder {
	return func(n *notify, e extranonce) (bitcoinJob, error) {
		j, err := build(n, e)
		change(n, &j)
		return j, err
	}
}

// littleEndianShares sends the time and the nonce as the header has them. A vote takes the place of the version.
func littleEndianShares(vote uint16) func(*notify, *bitcoinJob) {
	return func(n *notify, j *bitcoinJob) {
		j.rollable = vote == 0
		j.ending = func(nonce uint32) []any {
			params := timeAndNonce(work.SwapWords(n.time[:]))(bits.ReverseBytes32(nonce))
			if vote != 0 {
				params = append(params, fmt.Sprintf("%04x", vote))
			}
			return params
		}
	}
}

// buildDecred is yiimp's: the coinbase fields carry the header, and extranonce2 is extranonce1 with its leading
// zeros varied.
func buildDecred(n *notify, e extranonce) (bitcoinJob, error) {
	const bodySize, extraSize, tailSize, keptSize = 108, 32, 4, 4
	const bitsAt, heightAt, timeAt = 116, 128, 136
	if len(n.coinbase1) < bodySize || len(n.coinbase2) < tailSize || len(e.prefix) > extraSize {
		return bitcoinJob{}, fmt.Errorf("decred needs %d bytes of coinb1, %d of coinb2, and an extranonce1 of at most %d", bodySize, tailSize, extraSize)
	}
	start := slices.Concat(n.version[:], work.SwapWords(n.Previous[:]), n.coinbase1[:bodySize])
	variable := e.prefix[:max(len(e.prefix)-keptSize, 0)]
	rollSize := len(variable) - len(bytes.TrimLeft(variable, "\x00"))
	return bitcoinJob{
		header: func(extranonce2 []byte) []byte {
			return slices.Concat(start, extranonce2, make([]byte, extraSize-len(extranonce2)), n.coinbase2[len(n.coinbase2)-tailSize:])
		},
		rollSize: rollSize,
		suffix:   e.prefix[rollSize:],
		ending:   timeAndNonce(work.SwapWords(start[timeAt:][:4])),
		bits:     work.Bits(binary.LittleEndian.Uint32(start[bitsAt:])),
		height:   binary.LittleEndian.Uint32(start[heightAt:]),
	}, nil
}

// buildSia is ccminer's: the coinbase is the Merkle root and the top quarter of the 64-bit nonce, and extranonce2 is
// the quarter under that.
func buildSia(n *notify, e extranonce) (bitcoinJob, error) {
	const rootSize, quarter = 32, 2
	coinbase := slices.Concat(n.coinbase1, e.prefix)
	if len(coinbase) < rootSize+quarter {
		return bitcoinJob{}, fmt.Errorf("sia needs %d bytes of coinb1 and extranonce1, not %d", rootSize+quarter, len(coinbase))
	}
	parent := work.SwapWords(n.Previous[:])
	slices.Reverse(parent) // which leaves the words whole, in reverse order
	return bitcoinJob{
		header: func(extranonce2 []byte) []byte {
			high := slices.Concat(coinbase[rootSize:rootSize+quarter], extranonce2)
			return slices.Concat(parent, make([]byte, 4), work.SwapWords(high), work.SwapWords(n.time[:]), make([]byte, 4), coinbase[:rootSize])
		},
		rollSize: quarter,
		ending:   timeAndNonce(n.time[:]),
		bits:     work.Bits(binary.BigEndian.Uint32(n.nbits[:])),
	}, nil
}
