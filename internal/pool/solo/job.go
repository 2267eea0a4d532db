package solo

import (
	"context"
	"sync/atomic"
	"time"

	"adit/internal/work"
)

// Bitcoin's header.
const (
	previousOffset = 4
	rootOffset     = 36
	timeOffset     = 68
	bitsOffset     = 72
	nonceOffset    = 76
	headerSize     = 80
)

// A blockWork is what a protocol makes of one reply from the node.
type blockWork struct {
	previous hash
	bits     work.Bits
	target   work.Target
	height   uint32 // 0 is unknown
	identity string // equal in two replies that give the same headers; empty if none do
	reopens  bool   // it builds on a tip that had been passed, and is the chain's best again

	header func(roll uint64) []byte
	// send hands in a solved header. It returns the node's objection, which is empty if there is none.
	send func(ctx context.Context, roll uint64, header []byte) (objection string, err error)
	// propose, unless it is nil, asks what send would object to apart from the proof of work.
	propose func(ctx context.Context) (objection string, err error)
	// longPoll, unless it is nil, returns when the node has something new. It can be called again and again.
	longPoll func(ctx context.Context) error
}

// A tip is the block that jobs build on. It takes one block of ours: a second would only compete with the first.
type tip struct {
	previous   hash
	passed     atomic.Bool
	submitting submitLock

	waitingSince atomic.Pointer[time.Time] // when that began
}

// stuck reports that a block has waited too long for the node.
func (t *tip) stuck() bool {
	since := t.waitingSince.Load()
	return since != nil && time.Since(*since) >= submitPatience
}

// job is a work.SourceJob.
type job struct {
	*blockWork
	session     *session
	tip         *tip
	networkRate float64
	arrived     time.Time
	exhausted   atomic.Bool
}

func (j *job) Renew() bool         { return false }
func (j *job) FixedBits() int      { return 0 }
func (j *job) Target() work.Target { return j.target }
func (j *job) Arrived() time.Time  { return j.arrived }

// Header asks the node for more when the job runs out.
func (j *job) Header(roll uint64) (work.Header, bool) {
	header := j.header(roll)
	if header == nil && !j.exhausted.Swap(true) {
		j.session.pollNow()
	}
	return work.Header{Bytes: header}, header != nil
}

func (j *job) Void() bool { return j.session.alive.Err() != nil || j.tip.passed.Load() }

func (j *job) Facts(uint64) work.Facts {
	return work.Facts{
		Height:            j.height,
		Difficulty:        work.Difficulty(j.target, j.session.Algorithm.DifficultyFactor),
		NetworkDifficulty: j.bits.Difficulty(),
		NetworkRate:       j.networkRate,
	}
}
