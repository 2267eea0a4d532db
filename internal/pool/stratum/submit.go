package stratum

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"math/bits"
	"time"

	"adit/internal/pool/source"
	"adit/internal/work"
)

// resumeWindow is how long a share waits for a lost connection to be made again.
const resumeWindow = 10 * time.Second

var (
	errJobEnded       = errors.New("its job has ended")
	errDifficultyRose = errors.New("the difficulty has risen")
	errMaskNarrowed   = errors.New("its version is no longer allowed")
	errStopped        = errors.New("mining stopped first")
	errDisconnected   = source.Lost("the connection ended")
)

// Submit keeps a share that could not be sent for the next connection. One that was sent is never sent again, even
// without a verdict: pools ban for duplicates.
func (j *job) Submit(ctx context.Context, share work.Share) work.Verdict {
	for {
		s := j.session.Load()
		verdict, unsent := s.submit(ctx, j, share)
		if unsent == nil {
			return verdict
		}
		if source.IsLost(unsent) {
			select {
			case <-s.succeeded:
			case <-time.After(resumeWindow):
			case <-ctx.Done():
			}
		}
		if j.session.Load() == s {
			return work.Verdict{Outcome: work.Withheld, Reason: unsent.Error()}
		}
	}
}

// objection says why the share should not be sent now, if it should not. Some pools enforce a rise in difficulty at
// once, on older jobs too.
func (s *session) objection(ctx context.Context, j *job, share work.Share) error {
	rolled, _ := j.rolledBits(share.Roll)
	switch standing := j.standing.Load(); {
	case ctx.Err() != nil:
		return errStopped
	case standing == disowned, standing == replaced && !s.SubmitStale:
		return errJobEnded
	case s.hasEnded():
		return errDisconnected
	case !s.targetOf(s.goal.Load()).MetBy(share.Hash):
		return errDifficultyRose
	case rolled&^s.versionMask.Load() != 0:
		return errMaskNarrowed
	}
	return nil
}

func (s *session) submitCall(j *job, share work.Share) (method string, _ any) {
	if s.speaksLogin() {
		return "submit", blobShareOf(j, share)
	}
	if s.speaksZcash() {
		return "mining.submit", s.zcashShareOf(j, share)
	}
	word := func(x uint32) string { return fmt.Sprintf("%08x", x) }
	ntime, nonce := j.ntime, share.Nonce
	if s.Algorithm.Dialect.SubmitsHeaderBytes() {
		ntime, nonce = bits.ReverseBytes32(ntime), bits.ReverseBytes32(nonce)
	}
	params := []any{s.User, j.id, hex.EncodeToString(j.extranonce2(share.Roll)), word(ntime), word(nonce)}
	if j.vote != 0 {
		params = append(params, fmt.Sprintf("%04x", j.vote))
	}
	if mask := s.versionMask.Load(); mask != 0 && j.hasVersion {
		rolled, _ := j.rolledBits(share.Roll)
		params = append(params, word(binary.BigEndian.Uint32(j.version[:])&mask|rolled))
	}
	return "mining.submit", params
}

// submit returns the verdict, or else why the share was not sent.
func (s *session) submit(ctx context.Context, j *job, share work.Share) (verdict work.Verdict, unsent error) {
	answered := make(chan work.Verdict, 1)
	allowed := func() error { return s.objection(ctx, j, share) }
	method, params := s.submitCall(j, share)
	id, err := s.callIf(ctx, allowed, method, params, func(reply message) error {
		v := reply.verdict()
		v.Reason, v.Solved = s.Password.Quote(v.Reason), v.Outcome == work.Accepted && j.bits.MetBy(share.Hash)
		answered <- v
		if r, _ := reply.refusal(); r.loggedOut() {
			return fmt.Errorf("%w: the pool has forgotten the login: %s", errInterrupted, v.Reason)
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
	case <-s.ended:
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
