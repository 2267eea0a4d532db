package solo

import (
	"context"
	"time"

	"adit/internal/pool/ethwork"
	"adit/internal/pool/longnonce"
	"adit/internal/work"
)

// An ethJob is a work.SourceJob.
type ethJob struct {
	*longnonce.Series
	given   ethwork.Work
	session *ethSession
	round   *ethRound
	arrived time.Time
}

func (j *ethJob) Renew() bool         { return false }
func (j *ethJob) Target() work.Target { return j.given.Target }
func (j *ethJob) Arrived() time.Time  { return j.arrived }

func (j *ethJob) Void() bool {
	return j.session.alive.Err() != nil || j.round.passed.Load() || j.round.wonAt.Load() != nil
}

// isBlock tells a node's work from that of a pool that speaks HTTP, which has no height.
func (j *ethJob) isBlock() bool { return j.given.Start.Height > 0 }

func (j *ethJob) Facts(uint64) work.Facts {
	facts := work.Facts{Height: uint32(j.given.Start.Height), Difficulty: work.Difficulty(j.Target(), j.session.Algorithm.DifficultyFactor)}
	if j.isBlock() {
		facts.NetworkDifficulty = facts.Difficulty
	}
	return facts
}

// Submit also sends the block of a height that has passed, which may still earn as an uncle.
func (j *ethJob) Submit(ctx context.Context, share work.Share) work.Verdict {
	won := func() bool { return j.round.wonAt.Load() != nil }
	return j.round.submitting.run(ctx, won, func() work.Verdict { return j.submit(ctx, share) })
}

func (j *ethJob) submit(ctx context.Context, share work.Share) work.Verdict {
	s := j.session
	accepted, err := j.deliver(ctx, share)
	switch {
	case err != nil && !refusedOutright(err):
		return work.Verdict{Outcome: work.Unanswered, Reason: "the node did not answer in time"}
	case accepted:
		s.refusals.Store(0)
		if j.isBlock() {
			j.round.wonAt.Store(new(time.Now()))
			s.Log.Infof("Found block %d, proof of work %v", j.given.Start.Height, hash(share.Hash))
		}
		return work.Verdict{Outcome: work.Accepted, Solved: j.isBlock()}
	case j.round.passed.Load():
		return work.Verdict{Outcome: work.Late, Reason: lostRace}
	}
	reason := "the node gives no reason; its log may"
	if err != nil {
		reason = err.Error()
	}
	if j.isBlock() {
		s.refusals.count(reason, s.end)
	}
	return work.Verdict{Outcome: work.Rejected, Reason: reason}
}

// deliver tries until the node answers. That is safe, since a node says yes again to a block that it has.
func (j *ethJob) deliver(ctx context.Context, share work.Share) (accepted bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, uncleWindow)
	defer cancel()
	s := j.session
	defer time.AfterFunc(submitPatience, func() { s.end(errStuck) }).Stop()
	for retried := false; ; retried = true {
		err = s.call(ctx, &accepted, "eth_submitWork", j.given.Submission(j.Series, share)...)
		if err == nil || refusedOutright(err) {
			return accepted, err
		}
		if !s.pauseBeforeResending(ctx, err, retried) {
			return false, err
		}
	}
}
