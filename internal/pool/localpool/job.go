package localpool

import (
	"crypto/rand"
	"encoding/binary"
	"strconv"
	"time"

	"adit/internal/algo"
	"adit/internal/work"
)

const (
	version     = 0x20000000
	bits        = 0x1b00ffff
	sessionSize = 4
	maxOpenJobs = 32
)

// A job is a made-up block, with its fields in the header's byte order.
type job struct {
	algorithm  *algo.Algorithm
	dataset    work.Dataset
	serial     uint32 // from 1
	height     uint32
	difficulty float64
	previous   [32]byte
	otherRoot  [32]byte // of whatever tree a dialect has besides the transactions
	branches   [][32]byte
	time       uint32
	keepsOlder bool              // open, where a dialect has no clean jobs
	seen       map[[32]byte]bool // the hashes of the accepted shares
}

// nextJob makes the pool's job a new one. The caller holds the lock.
func (p *Pool) nextJob(height uint32, difficulty float64) {
	j := &job{
		algorithm: p.config.Algorithm, dataset: p.config.Dataset, height: height, difficulty: difficulty,
		time: uint32(time.Now().Unix()), seen: map[[32]byte]bool{},
	}
	p.jobs++
	j.serial = p.jobs
	rand.Read(j.previous[:])
	rand.Read(j.otherRoot[:])
	j.branches = make([][32]byte, 1+height%3)
	for i := range j.branches {
		rand.Read(j.branches[i][:])
	}
	p.dialect.prepare(j, p.job)
	if !j.keepsOlder {
		p.open = nil
	}
	p.job, p.open = j, append(p.open[max(len(p.open)+1-maxOpenJobs, 0):], j)
	for c := range p.miners {
		p.dialect.sendJob(c, j)
	}
}

func (j *job) id() string { return strconv.FormatUint(uint64(j.serial), 16) }

func (j *job) milliseconds() uint64 { return 1000 * uint64(j.time) }

func (j *job) target() work.Target {
	return work.TargetForDifficulty(j.difficulty, j.algorithm.DifficultyFactor)
}

func littleEndian(words ...uint32) (out []byte) {
	for _, word := range words {
		out = binary.LittleEndian.AppendUint32(out, word)
	}
	return out
}
