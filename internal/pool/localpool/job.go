package localpool

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strconv"
	"time"

	"adit/internal/algo"
	"adit/internal/compiler/ir"
	"adit/internal/compiler/scalar"
	"adit/internal/work"
)

const (
	version     = 0x20000000
	bits        = 0x1b00ffff
	sessionSize = 4
)

// A job is a made-up block, with its fields in the header's byte order.
type job struct {
	algorithm  *algo.Algorithm
	dataset    *ir.Dataset // the scratchpad of this block, if there is one
	addenda    []addendum  // to that, by all blocks so far
	height     uint32
	difficulty float64
	previous   [32]byte
	otherRoot  [32]byte // of whatever tree a dialect has besides the transactions
	branches   [][32]byte
	time       uint32
	seen       map[string]bool // what tells the accepted shares apart
}

func newJob(a *algo.Algorithm, height uint32, difficulty float64) *job {
	j := &job{algorithm: a, height: height, difficulty: difficulty, time: uint32(time.Now().Unix()), seen: map[string]bool{}}
	if height > FirstHeight || !isWild(a) {
		rand.Read(j.previous[:])
	}
	rand.Read(j.otherRoot[:])
	j.branches = make([][32]byte, 1+height%3)
	for i := range j.branches {
		rand.Read(j.branches[i][:])
	}
	return j
}

func (j *job) id() string { return strconv.FormatUint(uint64(j.height), 16) }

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

// A share is the miner's part of a block.
type share struct {
	extranonce1, extranonce2 []byte
	time, nonce              uint32
}

func (s share) key() string {
	return fmt.Sprintf("%x %x %x %x", s.extranonce1, s.extranonce2, s.time, s.nonce)
}

// check rebuilds the share's header and hashes it.
func (j *job) check(s share) *refusal {
	const timeAhead = 7200 // seconds
	if s.time < j.time || s.time > j.time+timeAhead {
		return &refusal{codeOther, "ntime out of range"}
	}
	header := dialects[j.algorithm.Dialect].header(j.algorithm, j, s)
	if header == nil {
		return &refusal{codeOther, "malformed share"}
	}
	_, refused := j.weigh(header)
	return refused
}

// weigh hashes a header, and refuses it unless it meets the job's difficulty.
func (j *job) weigh(header []byte) ([32]byte, *refusal) {
	a := j.algorithm
	hash, err := a.Hash(scalar.Native, work.Header{Bytes: header, Dataset: j.dataset})
	if err != nil {
		return hash, &refusal{codeOther, err.Error()}
	}
	if !work.TargetForDifficulty(j.difficulty, a.DifficultyFactor).MetBy(hash) {
		return hash, &refusal{codeLowDifficulty, fmt.Sprintf("low difficulty share of %g", work.Difficulty(hash, a.DifficultyFactor))}
	}
	return hash, nil
}
