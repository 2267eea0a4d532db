package solo

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"adit/internal/work"
)

const (
	// submitPatience is how long mining goes on while the node does not take a block.
	submitPatience = 20 * time.Second

	// maxRefusals is the blocks in a row that a node may call invalid before it is left.
	maxRefusals = 3

	noReason = "the node gives no reason; its debug.log may"
	lostRace = "another block came first"
)

// Submit does not need the session to be alive: it tries until the node answers or ctx ends.
func (j *job) Submit(ctx context.Context, share work.Share) work.Verdict {
	return j.tip.submitting.run(ctx, j.tip.passed.Load, func() work.Verdict { return j.submit(ctx, share) })
}

func (j *job) submit(ctx context.Context, share work.Share) work.Verdict {
	s := j.session
	defer s.pollNow()
	verdict, r := j.deliver(ctx, share)
	if !j.bits.MetBy(share.Hash) { // a share for a pool that speaks getwork
		return verdict
	}
	switch verdict.Outcome {
	case work.Accepted:
		verdict.Solved = true
		j.announce(r, share.Hash)
		s.refusals.Store(0)
	case work.Rejected:
		s.recheck.Store(true)
		s.refusals.count(verdict.Reason, s.end)
	}
	if verdict.Solved || verdict.Outcome == work.Late {
		j.tip.passed.Store(true)
	}
	return verdict
}

func (j *job) announce(r race, proof hash) {
	log := j.session.Log
	switch {
	case r.won:
		log.Infof("Found block %d, hash %v", r.height, r.winner)
	case j.height > 0:
		log.Infof("Found block %d, proof of work %v", j.height, proof)
	default:
		log.Infof("Found a block, proof of work %v", proof)
	}
}

// deliver submits a block, and trusts the node's chain over its reply. Old nodes say yes to an orphan and a bare no to a block that is
// late, and every node refuses a block that an earlier try got through.
func (j *job) deliver(ctx context.Context, share work.Share) (work.Verdict, race) {
	s, header := j.session, j.header(share.Roll)
	binary.LittleEndian.PutUint32(header[nonceOffset:], share.Nonce)
	j.tip.waitingSince.Store(new(time.Now()))
	defer j.tip.waitingSince.Store(nil)
	defer time.AfterFunc(submitPatience, func() { s.end(errStuck) }).Stop()

	for retried := false; ; retried = true {
		objection, err := j.send(ctx, share.Roll, header)
		if refusedOutright(err) {
			objection, err = err.Error(), nil
		}
		var r race
		if j.bits.MetBy(share.Hash) {
			r = s.raceAfter(ctx, j.previous, header)
		}
		switch {
		case r.won:
			return work.Verdict{Outcome: work.Accepted}, r
		case r.over && (err != nil || slices.Contains([]string{"", "rejected", noReason}, objection)):
			return work.Verdict{Outcome: work.Late, Reason: lostRace}, r
		case err == nil && objection == "", err == nil && retried && !r.known && objection == "duplicate":
			return work.Verdict{Outcome: work.Accepted}, r
		case err == nil && tooLate(objection):
			return work.Verdict{Outcome: work.Late, Reason: s.secrets().Quote(objection)}, r
		case err == nil:
			return work.Verdict{Outcome: work.Rejected, Reason: s.secrets().Quote(objection)}, r
		case !s.pauseBeforeResending(ctx, err, retried):
			return work.Verdict{Outcome: work.Unanswered, Reason: "mining stopped before the node answered"}, r
		}
	}
}

// pauseBeforeResending reports false if ctx ends first.
func (c *Client) pauseBeforeResending(ctx context.Context, cause error, retried bool) bool {
	if !retried && ctx.Err() == nil {
		c.Log.Warnf("A block is found, but the node does not take it: %v; trying until it does", cause)
	}
	select {
	case <-time.After(retryPause):
		return true
	case <-ctx.Done():
		return false
	}
}

// tooLate goes by the reasons of BIP 22.
func tooLate(reason string) bool {
	return slices.ContainsFunc([]string{"stale", "inconclusive", "prevblk"}, func(word string) bool { return strings.Contains(reason, word) })
}

// A submitLock is full while a block of its height is being handed in.
type submitLock chan struct{}

// run waits its turn, and then submits a block unless the height is taken.
func (l submitLock) run(ctx context.Context, taken func() bool, submit func() work.Verdict) work.Verdict {
	select {
	case l <- struct{}{}:
		defer func() { <-l }()
	case <-ctx.Done():
		return work.Verdict{Outcome: work.Withheld, Reason: "mining stopped first"}
	}
	if taken() {
		return work.Verdict{Outcome: work.Withheld, Reason: "the chain has a block at this height"}
	}
	return submit()
}

// A refusalCount is of the blocks that a node has refused in a row.
type refusalCount struct{ atomic.Int32 }

func (c *refusalCount) count(reason string, endSession context.CancelCauseFunc) {
	if c.Add(1) == maxRefusals {
		endSession(unpaidError{fmt.Errorf("it refused %d blocks in a row: %s", maxRefusals, reason)})
	}
}
