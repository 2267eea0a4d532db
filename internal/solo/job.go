package solo

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"adit/internal/algo"
	"adit/internal/miner"
	"adit/internal/source"
)

// Bitcoin's header.
const (
	previousOffset = 4
	timeOffset     = 68
	bitsOffset     = 72
	nonceOffset    = 76
	headerSize     = 80
)

// work is what a protocol makes of one reply from the node.
type work struct {
	previous hash
	bits     source.Bits
	target   algo.Target
	height   uint32 // 0 is unknown

	header func(roll uint64) []byte
	// send hands in a solved header. It returns the node's objection, which is empty if there is none.
	send func(ctx context.Context, roll uint64, header []byte) (objection string, err error)
	// longPoll, unless it is nil, returns when the node has something new. It can be called again and again.
	longPoll func(ctx context.Context) error
}

// A tip is the block that jobs build on. It takes one block of ours: a second would only compete with the first.
type tip struct {
	previous hash
	passed   atomic.Bool
	turn     chan struct{} // full while a block is being handed in
}

// job is a source.Job.
type job struct {
	*work
	session     *session
	tip         *tip
	networkRate float64
	arrived     time.Time
}

func (j *job) Algorithm() *algo.Algorithm { return j.session.Algorithm }
func (j *job) Header(roll uint64) []byte  { return j.header(roll) }
func (j *job) Target() algo.Target        { return j.target }
func (j *job) Arrived() time.Time         { return j.arrived }

func (j *job) Void() bool {
	select {
	case <-j.session.ended:
		return true
	default:
		return j.tip.passed.Load()
	}
}

func (j *job) Facts(uint64) source.Facts {
	return source.Facts{
		Height:            j.height,
		Difficulty:        algo.Difficulty(j.target, j.session.Algorithm.DifficultyFactor),
		NetworkDifficulty: j.bits.Difficulty(),
		NetworkRate:       j.networkRate,
	}
}

// Submit does not need the session to be alive: it tries until the node answers or ctx ends.
func (j *job) Submit(ctx context.Context, share miner.Share) miner.Verdict {
	select {
	case j.tip.turn <- struct{}{}:
		defer func() { <-j.tip.turn }()
	case <-ctx.Done():
		return miner.Verdict{Outcome: miner.Withheld, Reason: "mining stopped first"}
	}
	if j.tip.passed.Load() {
		return miner.Verdict{Outcome: miner.Withheld, Reason: "the chain has a block at this height"}
	}

	verdict := j.deliver(ctx, share)
	if verdict.Solved = verdict.Outcome == miner.Accepted && j.bits.MetBy(share.Hash); verdict.Solved {
		j.tip.passed.Store(true)
	}
	j.session.pollNow()
	return verdict
}

func (j *job) deliver(ctx context.Context, share miner.Share) miner.Verdict {
	c, header := j.session.Client, j.header(share.Roll)
	binary.LittleEndian.PutUint32(header[nonceOffset:], share.Nonce)
	for retried := false; ; retried = true {
		objection, err := j.send(ctx, share.Roll, header)
		if refusedOutright(err) {
			objection, err = err.Error(), nil
		}
		switch {
		case err == nil && (objection == "" || retried && c.hasBlock(ctx, header, share.Hash)):
			return miner.Verdict{Outcome: miner.Accepted}
		case err == nil:
			return refusal(c.Password.Quote(objection))
		case !retried && ctx.Err() == nil:
			c.Log.Warnf("A block is found, but the node does not take it: %v; trying until it does", err)
		}
		select {
		case <-time.After(retryPause):
		case <-ctx.Done():
			return miner.Verdict{Outcome: miner.Unanswered, Reason: "mining stopped before the node answered"}
		}
	}
}

// refusal tells by BIP 22's reasons whether the block was only too late.
func refusal(reason string) miner.Verdict {
	if slices.ContainsFunc([]string{"stale", "inconclusive", "prevblk"}, func(word string) bool { return strings.Contains(reason, word) }) {
		return miner.Verdict{Outcome: miner.Late, Reason: reason}
	}
	return miner.Verdict{Outcome: miner.Rejected, Reason: reason}
}

// hasBlock reports whether an earlier try got through, in which case the node refuses the next. Coins name a block
// either by its proof of work or by SHA-256 twice.
func (c *Client) hasBlock(ctx context.Context, header []byte, proof hash) bool {
	once := sha256.Sum256(header)
	return slices.ContainsFunc([]hash{proof, sha256.Sum256(once[:])}, func(id hash) bool {
		var block struct {
			Confirmations int `json:"confirmations"`
		}
		return c.call(ctx, &block, "getblock", id) == nil && block.Confirmations > 0
	})
}
