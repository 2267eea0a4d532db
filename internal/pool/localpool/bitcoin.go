package localpool

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"slices"
)

const extranonce2Size = 4

// bitcoin is the usual form of Stratum V1, or a variant of it.
type bitcoin func(session []byte, j *job) template

// A template is a job as one miner gets it.
type template struct {
	extranonce1     []byte
	extranonce2Size int
	fields          [][]byte // of mining.notify, from the previous block's hash to coinb2
	branches        [][32]byte
	version         []byte
	trailer         [][]byte         // after the clean flag
	shareOrder      binary.ByteOrder // of a share's time and nonce; nil is big-endian
	// header is nil if the share has changed what it must keep.
	header func(extranonce2 []byte, time, nonce uint32) []byte
}

func (b bitcoin) subscription(c *connection, j *job) []any {
	t := b(c.session, j)
	return []any{[][]string{{"mining.notify", hex.EncodeToString(c.session)}}, hex.EncodeToString(t.extranonce1), t.extranonce2Size}
}

func (bitcoin) difficulty(j *job) request { return setDifficulty(j.difficulty) }

func (b bitcoin) notify(c *connection, j *job) []any {
	t, branches := b(c.session, j), []any{}
	for _, branch := range t.branches {
		branches = appendHex(branches, branch[:])
	}
	params := append(appendHex([]any{j.id()}, t.fields...), branches, hex.EncodeToString(t.version))
	return appendHex(append(params, fmt.Sprintf("%08x", bits), fmt.Sprintf("%08x", j.time), true), t.trailer...)
}

// share takes: worker, job id, extranonce2, ntime, nonce.
func (b bitcoin) share(c *connection, j *job, params []any) (share, *refusal) {
	const timeAhead = 7200 // seconds
	t, extranonce2, ntime, nonce := b(c.session, j), hexParam(params, 2), hexParam(params, 3), hexParam(params, 4)
	if len(extranonce2) != t.extranonce2Size || len(ntime) != 4 || len(nonce) != 4 {
		return share{}, malformed
	}
	order := cmp.Or[binary.ByteOrder](t.shareOrder, binary.BigEndian)
	time := order.Uint32(ntime)
	header := t.header(extranonce2, time, order.Uint32(nonce))
	switch {
	case time < j.time || time > j.time+timeAhead:
		return share{}, badTime
	case header == nil:
		return share{}, malformed
	}
	return j.shareOf(header), nil
}

func bigEndianWords(hash [32]byte) (out []byte) {
	for word := range slices.Chunk(hash[:], 4) {
		out = binary.BigEndian.AppendUint32(out, binary.LittleEndian.Uint32(word))
	}
	return out
}

// coinbase returns the transaction's bytes before and after the extranonces. It pays nothing to nobody.
func (j *job) coinbase() (before, after []byte) {
	none := []byte{0xff, 0xff, 0xff, 0xff}
	const free = sessionSize + extranonce2Size
	before = slices.Concat(
		littleEndian(1),                   // version
		[]byte{1}, make([]byte, 32), none, // one input, which spends no output
		[]byte{6 + free, 4}, littleEndian(j.height), []byte{free}, // its script: the height, the extranonces
	)
	after = slices.Concat(
		none,                                        // sequence
		[]byte{1}, make([]byte, 8), []byte{1, 0x6a}, // one output of no value, OP_RETURN
		make([]byte, 4), // lock time
	)
	return before, after
}

// standard has Bitcoin's header, with any more bytes after the Merkle root and after the nonce.
func standard(session []byte, j *job, afterRoot, afterNonce []byte) template {
	before, after := j.coinbase()
	return template{
		extranonce1: session, extranonce2Size: extranonce2Size,
		fields: [][]byte{bigEndianWords(j.previous), before, after}, branches: j.branches, version: binary.BigEndian.AppendUint32(nil, version),
		header: func(extranonce2 []byte, time, nonce uint32) []byte {
			root := j.algorithm.Merkle.Root(slices.Concat(before, session, extranonce2, after), j.branches)
			return slices.Concat(littleEndian(version), j.previous[:], root[:], afterRoot, littleEndian(time, bits, nonce), afterNonce)
		},
	}
}

func plain(session []byte, j *job) template { return standard(session, j, nil, nil) }

func lbry(session []byte, j *job) template {
	t := standard(session, j, j.otherRoot[:], nil)
	t.fields = slices.Insert(t.fields, 1, bigEndianWords(j.otherRoot))
	return t
}

func mjollnir(session []byte, j *job) template {
	t := plain(session, j)
	t.shareOrder = binary.LittleEndian
	return t
}

// heavy names a reward, which follows the nonce and a vote. It takes no vote but 0.
func heavy(session []byte, j *job) template {
	const reward = 0x0102
	t := standard(session, j, nil, littleEndian(reward<<16))
	t.shareOrder, t.trailer = binary.LittleEndian, [][]byte{binary.BigEndian.AppendUint16(nil, reward)}
	return t
}

// phi2 has two more roots after the nonce, in the form whose header has room for them.
func phi2(session []byte, j *job) template {
	if spec := j.algorithm.Usual().Info(); spec.HeaderSize == spec.NonceOffset+4 {
		return plain(session, j)
	}
	t := standard(session, j, nil, slices.Concat(j.otherRoot[:], j.branches[0][:]))
	t.fields = slices.Insert(t.fields, 1, slices.Concat(bigEndianWords(j.otherRoot), bigEndianWords(j.branches[0])))
	return t
}

// decred is as yiimp speaks it: extranonce2 is extranonce1, whose leading zeros the miner may change.
func decred(session []byte, j *job) template {
	const zeros, stakeVersion, approvesParent = 8, 5, 1
	body := func(time, nonce uint32) []byte { // the header from the Merkle root to the nonce
		votesAndTickets := littleEndian(approvesParent, 0, 0, 0)
		return slices.Concat(j.branches[0][:], j.otherRoot[:], votesAndTickets, littleEndian(bits, 0, 0, j.height, 0, time, nonce))
	}
	return template{
		extranonce1: append(make([]byte, zeros), session...), extranonce2Size: zeros + len(session),
		fields: [][]byte{bigEndianWords(j.previous), body(j.time, 0), littleEndian(stakeVersion)}, version: littleEndian(version),
		header: func(extranonce2 []byte, time, nonce uint32) []byte {
			if !bytes.HasSuffix(extranonce2, session) {
				return nil
			}
			padding := make([]byte, 32-len(extranonce2))
			return slices.Concat(littleEndian(version), j.previous[:], body(time, nonce), extranonce2, padding, littleEndian(stakeVersion))
		},
	}
}

// sia is as ccminer speaks it: the two extranonces are the upper half of a 64-bit nonce.
func sia(session []byte, j *job) template {
	extranonce1, words := session[len(session)-2:], slices.Collect(slices.Chunk(j.previous[:], 4))
	slices.Reverse(words)
	return template{
		extranonce1: extranonce1, extranonce2Size: 2,
		fields: [][]byte{slices.Concat(words...), j.otherRoot[:], nil}, version: make([]byte, 4),
		header: func(extranonce2 []byte, time, nonce uint32) []byte {
			upper := binary.BigEndian.Uint32(slices.Concat(extranonce1, extranonce2))
			return slices.Concat(j.previous[:], littleEndian(nonce, upper, time, 0), j.otherRoot[:])
		},
	}
}
