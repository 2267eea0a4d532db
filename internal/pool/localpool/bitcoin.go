package localpool

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"slices"

	"adit/internal/algo"
)

// A dialect is one way to put a job on the wire, and to make a header of a share.
type dialect interface {
	// extranonces returns the extranonce1 of a session, and the size of its extranonce2.
	extranonces(session []byte) ([]byte, int)
	notice(a *algo.Algorithm, j *job) notice
	// header is nil if the share has changed what it must keep.
	header(a *algo.Algorithm, j *job, s share) []byte
}

var dialects = map[algo.Dialect]dialect{
	algo.DialectPlain:    bitcoin{},
	algo.DialectLBRY:     bitcoin{claims: true},
	algo.DialectHeavy:    heavy{},
	algo.DialectMjollnir: bitcoin{},
	algo.DialectPhi2:     phi2{},
	algo.DialectDecred:   decred{},
	algo.DialectSia:      sia{},
}

// A notice is the part of mining.notify that differs by dialect.
type notice struct {
	hashes               [][]byte // the previous block's, and any that follow it
	coinbase1, coinbase2 []byte
	branches             [][32]byte
	version              []byte
	trailer              []byte // a last parameter, if any
}

func notifyParams(j *job, n notice) []any {
	params := []any{j.id()}
	for _, field := range append(n.hashes, n.coinbase1, n.coinbase2) {
		params = append(params, hex.EncodeToString(field))
	}
	branches := []string{}
	for _, branch := range n.branches {
		branches = append(branches, hex.EncodeToString(branch[:]))
	}
	params = append(params, branches, hex.EncodeToString(n.version), fmt.Sprintf("%08x", bits), fmt.Sprintf("%08x", j.time), true)
	if n.trailer != nil {
		params = append(params, hex.EncodeToString(n.trailer))
	}
	return params
}

func littleEndian(words ...uint32) (out []byte) {
	for _, word := range words {
		out = binary.LittleEndian.AppendUint32(out, word)
	}
	return out
}

func bigEndianWords(hash [32]byte) (out []byte) {
	for word := range slices.Chunk(hash[:], 4) {
		out = binary.BigEndian.AppendUint32(out, binary.LittleEndian.Uint32(word))
	}
	return out
}

// bitcoin is the usual dialect, and with a claim trie LBRY's.
type bitcoin struct{ claims bool }

const extranonce2Size = 4

func (bitcoin) extranonces(session []byte) ([]byte, int) { return session, extranonce2Size }

func (d bitcoin) notice(_ *algo.Algorithm, j *job) notice {
	n := notice{hashes: [][]byte{bigEndianWords(j.previous)}, branches: j.branches, version: binary.BigEndian.AppendUint32(nil, version)}
	if d.claims {
		n.hashes = append(n.hashes, bigEndianWords(j.otherRoot))
	}
	n.coinbase1, n.coinbase2 = j.coinbase()
	return n
}

func (d bitcoin) header(a *algo.Algorithm, j *job, s share) []byte {
	before, after := j.coinbase()
	root := a.Merkle.Root(slices.Concat(before, s.extranonce1, s.extranonce2, after), j.branches)
	header := slices.Concat(littleEndian(version), j.previous[:], root[:])
	if d.claims {
		header = append(header, j.otherRoot[:]...)
	}
	return append(header, littleEndian(s.time, bits, s.nonce)...)
}

// heavy names a reward, which follows the nonce and a vote. It takes no vote but 0.
type heavy struct{ bitcoin }

const heavyReward = 0x0102

func (d heavy) notice(a *algo.Algorithm, j *job) notice {
	n := d.bitcoin.notice(a, j)
	n.trailer = binary.BigEndian.AppendUint16(nil, heavyReward)
	return n
}

func (d heavy) header(a *algo.Algorithm, j *job, s share) []byte {
	return append(d.bitcoin.header(a, j, s), littleEndian(heavyReward<<16)...)
}

// phi2 has two more roots after the nonce, in the form whose header has room for them.
type phi2 struct{ bitcoin }

func (phi2) roots(a *algo.Algorithm, j *job) [][32]byte {
	if a.Usual().Info().HeaderSize == a.Usual().Info().NonceOffset+4 {
		return nil
	}
	return [][32]byte{j.otherRoot, j.branches[0]}
}

func (d phi2) notice(a *algo.Algorithm, j *job) notice {
	n := d.bitcoin.notice(a, j)
	if roots := d.roots(a, j); roots != nil {
		n.hashes = append(n.hashes, slices.Concat(bigEndianWords(roots[0]), bigEndianWords(roots[1])))
	}
	return n
}

func (d phi2) header(a *algo.Algorithm, j *job, s share) []byte {
	header := d.bitcoin.header(a, j, s)
	for _, root := range d.roots(a, j) {
		header = append(header, root[:]...)
	}
	return header
}

// decred is as yiimp speaks it: extranonce2 is extranonce1, whose leading zeros the miner may change.
type decred struct{}

const decredFree, decredStakeVersion = 8, 5

func (decred) extranonces(session []byte) ([]byte, int) {
	return append(make([]byte, decredFree), session...), decredFree + len(session)
}

// body is the header from the Merkle root to the nonce.
func (decred) body(j *job, time, nonce uint32) []byte {
	const approvesParent = 1
	votesAndTickets := littleEndian(approvesParent, 0, 0, 0)
	return slices.Concat(j.branches[0][:], j.otherRoot[:], votesAndTickets, littleEndian(bits, 0, 0, j.height, 0, time, nonce))
}

func (d decred) notice(_ *algo.Algorithm, j *job) notice {
	return notice{
		hashes:    [][]byte{bigEndianWords(j.previous)},
		coinbase1: d.body(j, j.time, 0), coinbase2: littleEndian(decredStakeVersion), version: littleEndian(version),
	}
}

func (d decred) header(_ *algo.Algorithm, j *job, s share) []byte {
	if !bytes.HasSuffix(s.extranonce2, s.extranonce1[decredFree:]) {
		return nil
	}
	var extra [32]byte
	copy(extra[:], s.extranonce2)
	return slices.Concat(littleEndian(version), j.previous[:], d.body(j, s.time, s.nonce), extra[:], littleEndian(decredStakeVersion))
}

// sia is as ccminer speaks it: the two extranonces are the upper half of a 64-bit nonce.
type sia struct{}

func (sia) extranonces(session []byte) ([]byte, int) { return session[len(session)-2:], 2 }

func (sia) notice(_ *algo.Algorithm, j *job) notice {
	words := slices.Collect(slices.Chunk(j.previous[:], 4))
	slices.Reverse(words)
	return notice{hashes: [][]byte{slices.Concat(words...)}, coinbase1: j.otherRoot[:], version: make([]byte, 4)}
}

func (sia) header(_ *algo.Algorithm, j *job, s share) []byte {
	upper := binary.BigEndian.Uint32(slices.Concat(s.extranonce1, s.extranonce2))
	return slices.Concat(j.previous[:], littleEndian(s.nonce, upper, s.time, 0), j.otherRoot[:])
}
