package stratum

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"

	"adit/internal/algo"
	"adit/internal/pool/source"
	"adit/internal/work"
)

// A layout is what a dialect makes of a notice.
type layout struct {
	header     func(extranonce2 []byte) []byte
	room       int    // bytes at the start of extranonce2 that are ours to vary
	suffix     []byte // the rest of it
	hasVersion bool   // the header begins with a version that BIP 310 could roll
	ntime      uint32
	bits       source.Bits
	height     uint32
	fixedBits  int
	dataset    work.Dataset
}

var layouts = map[algo.Dialect]func(*algo.Algorithm, notice, extranonce) (layout, error){
	algo.DialectPlain:      bitcoinLayout,
	algo.DialectLBRY:       bitcoinLayout,
	algo.DialectHeavy:      bitcoinLayout,
	algo.DialectMjollnir:   bitcoinLayout,
	algo.DialectPhi2:       bitcoinLayout,
	algo.DialectLogin:      blobLayout,
	algo.DialectWildKeccak: blobLayout,
	algo.DialectDecred:     decredLayout,
	algo.DialectSia:        siaLayout,
	algo.DialectZcash:      zcashLayout,
}

func bitcoinLayout(a *algo.Algorithm, n notice, e extranonce) (layout, error) {
	before, after := slices.Concat(n.version[:], n.previous[:]), slices.Concat(n.time[:], n.nbits[:], make([]byte, 4))
	if a.Dialect == algo.DialectLBRY {
		after = slices.Concat(n.claimRoot[:], after)
	}
	var tail []byte // after the nonce
	switch {
	case a.Dialect == algo.DialectHeavy:
		tail = append(binary.LittleEndian.AppendUint16(nil, n.vote), n.reward[1], n.reward[0])
	case n.stateRoots != [64]byte{}:
		tail = source.SwapWords(n.stateRoots[:])
	}
	return layout{
		header: func(extranonce2 []byte) []byte {
			root := a.Merkle.Root(slices.Concat(n.coinbase1, []byte(e.prefix), extranonce2, n.coinbase2), n.branches)
			return slices.Concat(source.SwapWords(before), root[:], source.SwapWords(after), tail)
		},
		room:       e.size,
		hasVersion: a.Name != "zr5" && n.vote == 0, // zr5 has a check field there, and a vote takes its place in a share
		ntime:      binary.BigEndian.Uint32(n.time[:]),
		bits:       source.Bits(binary.BigEndian.Uint32(n.nbits[:])),
		height:     coinbaseHeight(n.coinbase1),
	}, nil
}

// decredLayout is yiimp's: the coinbase fields carry the header, and extranonce2 is extranonce1 with its leading
// zeros varied.
func decredLayout(_ *algo.Algorithm, n notice, e extranonce) (layout, error) {
	const bodySize, extraSize, tailSize, keptSize = 108, 32, 4, 4
	const bitsAt, heightAt, timeAt = 116, 128, 136
	if len(n.coinbase1) < bodySize || len(n.coinbase2) < tailSize || len(e.prefix) > extraSize {
		return layout{}, fmt.Errorf("decred needs %d bytes of coinb1, %d of coinb2, and an extranonce1 of at most %d", bodySize, tailSize, extraSize)
	}
	start := slices.Concat(n.version[:], source.SwapWords(n.previous[:]), n.coinbase1[:bodySize])
	variable := []byte(e.prefix[:max(len(e.prefix)-keptSize, 0)])
	room := len(variable) - len(bytes.TrimLeft(variable, "\x00"))
	return layout{
		header: func(extranonce2 []byte) []byte {
			return slices.Concat(start, extranonce2, make([]byte, extraSize-len(extranonce2)), n.coinbase2[len(n.coinbase2)-tailSize:])
		},
		room:   room,
		suffix: []byte(e.prefix[room:]),
		ntime:  binary.LittleEndian.Uint32(start[timeAt:]),
		bits:   source.Bits(binary.LittleEndian.Uint32(start[bitsAt:])),
		height: binary.LittleEndian.Uint32(start[heightAt:]),
	}, nil
}

// siaLayout is ccminer's: the coinbase is the Merkle root and the top quarter of the 64-bit nonce, and extranonce2 is
// the quarter under that.
func siaLayout(_ *algo.Algorithm, n notice, e extranonce) (layout, error) {
	const rootSize, quarter = 32, 2
	coinbase := slices.Concat(n.coinbase1, []byte(e.prefix))
	if len(coinbase) < rootSize+quarter {
		return layout{}, fmt.Errorf("sia needs %d bytes of coinb1 and extranonce1, not %d", rootSize+quarter, len(coinbase))
	}
	parent := source.SwapWords(n.previous[:])
	slices.Reverse(parent) // which leaves the words whole, in reverse order
	return layout{
		header: func(extranonce2 []byte) []byte {
			high := slices.Concat(coinbase[rootSize:rootSize+quarter], extranonce2)
			return slices.Concat(parent, make([]byte, 4), source.SwapWords(high), source.SwapWords(n.time[:]), make([]byte, 4), coinbase[:rootSize])
		},
		room:  quarter,
		ntime: binary.BigEndian.Uint32(n.time[:]),
		bits:  source.Bits(binary.BigEndian.Uint32(n.nbits[:])),
	}, nil
}
