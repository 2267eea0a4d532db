package localpool

import (
	"crypto/rand"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"time"

	"adit/internal/algo"
)

const (
	version         = 0x20000000
	bits            = 0x1b00ffff
	extranonce1Size = 4
	extranonce2Size = 4
)

// A job is a made-up block, with its fields in the header's byte order.
type job struct {
	height     uint32
	difficulty float64
	previous   [32]byte
	branches   [][32]byte
	time       uint32
	seen       map[string]bool // the coinbase, time and nonce of each accepted share
}

func newJob(height uint32, difficulty float64) *job {
	j := &job{height: height, difficulty: difficulty, time: uint32(time.Now().Unix()), seen: map[string]bool{}}
	rand.Read(j.previous[:])
	j.branches = make([][32]byte, 1+height%3)
	for i := range j.branches {
		rand.Read(j.branches[i][:])
	}
	return j
}

func (j *job) id() string { return strconv.FormatUint(uint64(j.height), 16) }

// coinbase returns the transaction's bytes before and after the extranonces. It pays nothing to nobody.
func (j *job) coinbase() (before, after []byte) {
	le, none := binary.LittleEndian, []byte{0xff, 0xff, 0xff, 0xff}
	const free = extranonce1Size + extranonce2Size
	before = slices.Concat(
		le.AppendUint32(nil, 1),           // version
		[]byte{1}, make([]byte, 32), none, // one input, which spends no output
		[]byte{6 + free, 4}, le.AppendUint32(nil, j.height), []byte{free}, // its script: the height, the extranonces
	)
	after = slices.Concat(
		none,                                        // sequence
		[]byte{1}, make([]byte, 8), []byte{1, 0x6a}, // one output of no value, OP_RETURN
		make([]byte, 4), // lock time
	)
	return before, after
}

// notifyParams is the job as mining.notify carries it.
func (j *job) notifyParams() []any {
	var previous []byte
	for word := range slices.Chunk(j.previous[:], 4) {
		previous = binary.BigEndian.AppendUint32(previous, binary.LittleEndian.Uint32(word))
	}
	var branches []string
	for _, branch := range j.branches {
		branches = append(branches, hex.EncodeToString(branch[:]))
	}
	before, after := j.coinbase()
	return []any{
		j.id(), hex.EncodeToString(previous), hex.EncodeToString(before), hex.EncodeToString(after), branches,
		fmt.Sprintf("%08x", version), fmt.Sprintf("%08x", bits), fmt.Sprintf("%08x", j.time), true,
	}
}

// A share is the miner's part of a block.
type share struct {
	extranonces []byte
	time, nonce uint32
}

func (s share) key() string { return fmt.Sprintf("%x %x %x", s.extranonces, s.time, s.nonce) }

// check rebuilds the share's header and hashes it.
func (j *job) check(a *algo.Algorithm, s share) *refusal {
	const timeAhead = 7200 // seconds
	if s.time < j.time || s.time > j.time+timeAhead {
		return &refusal{codeOther, "ntime out of range"}
	}
	before, after := j.coinbase()
	root := a.MerkleRoot(slices.Concat(before, s.extranonces, after), j.branches)
	header := slices.Concat(binary.LittleEndian.AppendUint32(nil, version), j.previous[:], root[:])
	for _, word := range []uint32{s.time, bits, s.nonce} {
		header = binary.LittleEndian.AppendUint32(header, word)
	}
	hash, err := a.Hash(header)
	if err != nil {
		return &refusal{codeOther, err.Error()}
	}
	if !algo.TargetForDifficulty(j.difficulty, a.DifficultyFactor).MetBy(hash) {
		return &refusal{codeLowDifficulty, fmt.Sprintf("low difficulty share of %g", algo.Difficulty(hash, a.DifficultyFactor))}
	}
	return nil
}
