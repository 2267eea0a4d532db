package stratum

import (
	"context"
	"errors"
	"fmt"
	"time"

	"adit/internal/work"
)

// resumeWindow is how long a share waits for a lost connection to be made again.
const resumeWindow = 10 * time.Second

var (
	errJobEnded       = errors.New("its job has ended")
	errDifficultyRose = errors.New("the difficulty has risen")
	errStopped        = errors.New("mining stopped first")
	errDisconnected   = work.Lost("the connection ended")
)

// Submit keeps a share that could not be sent for the next connection. One that was sent is never sent again, even
// without a verdict: pools ban for duplicates.
func (j *liveJob) Submit(ctx context.Context, share work.Share) work.Verdict {
	for {
		s := j.session.Load()
		verdict, unsent := s.submit(ctx, j, share)
		if unsent == nil {
			return verdict
		}
		if work.IsLost(unsent) {
			select {
			case <-s.handedOver:
			case <-time.After(resumeWindow):
			case <-ctx.Done():
			}
		}
		if j.session.Load() == s {
			return work.Verdict{Outcome: work.Withheld, Reason: unsent.Error()}
		}
	}
}

// send writes a share unless it must be withheld, which is decided once no other write is in its way.
func (s *Session) send(ctx context.Context, j *liveJob, share work.Share, handle ReplyHandler) (id uint64, err error) {
	defer s.lockWriting()()
	switch state := j.state.Load(); {
	case ctx.Err() != nil:
		return 0, errStopped
	case state == invalid, state == replaced && !s.SubmitStale:
		return 0, errJobEnded
	case s.hasEnded():
		return 0, errDisconnected
	case !s.targetOf(s.Difficulty()).MetBy(share.Hash): // some pools enforce a rise at once, on older jobs too
		return 0, errDifficultyRose
	}
	r, err := j.Submission(share)
	if err != nil {
		return 0, err
	}
	// Only closing the connection frees a write to a pool that has stopped reading.
	defer context.AfterFunc(ctx, func() { s.conn.Close() })()
	return s.request(r, r.Params, handle)
}

// submit returns the verdict, or else why the share was not sent.
func (s *Session) submit(ctx context.Context, j *liveJob, share work.Share) (verdict work.Verdict, unsent error) {
	s.submitting.Add(1)
	defer s.submitting.Add(-1)
	answered := make(chan work.Verdict, 1)
	id, err := s.send(ctx, j, share, func(reply Message) error {
		v := reply.Verdict()
		v.Reason, v.Solved = s.Password.Quote(v.Reason), v.Outcome == work.Accepted && j.Bits.MetBy(share.Hash)
		answered <- v
		if r, _ := reply.Refusal(); r.loggedOut() {
			return fmt.Errorf("%w: the pool has forgotten the login: %s", ErrInterrupted, v.Reason)
		}
		return nil
	})
	defer s.forget(id)
	if err != nil {
		return verdict, err
	}

	var reason string
	select {
	case verdict = <-answered:
		return verdict, nil
	case <-s.alive.Done():
		reason = errDisconnected.Error()
	case <-time.After(s.Timeout):
		reason = "the pool did not answer"
	case <-ctx.Done():
		reason = errStopped.Error()
	}
	if len(answered) > 0 { // just before the connection ended
		return <-answered, nil
	}
	return work.Verdict{Outcome: work.Unanswered, Reason: reason}, nil
}
