package stratum

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync/atomic"
	"time"

	"adit/internal/algo"
	"adit/internal/miner"
)

// job is a notice with the terms that held when it came. It is a miner.Job.
type job struct {
	notice
	extranonce extranonce
	target     algo.Target
	clean      bool
	arrived    time.Time
	session    *session
	void       atomic.Bool
}

func (j *job) Algorithm() *algo.Algorithm { return j.session.Algorithm }
func (j *job) Target() algo.Target        { return j.target }
func (j *job) Arrived() time.Time         { return j.arrived }
func (j *job) Void() bool                 { return j.void.Load() }

// Header puts roll in extranonce2.
func (j *job) Header(roll uint64) []byte {
	if roll>>(8*j.extranonce.size) != 0 {
		return nil
	}
	coinbase := slices.Concat(j.coinbase1, []byte(j.extranonce.prefix), j.extranonce2(roll), j.coinbase2)
	root := j.session.Algorithm.MerkleRoot(coinbase, j.branches)
	var nonce [4]byte
	return slices.Concat(swapWords(j.version[:]), swapWords(j.previous[:]), root[:], swapWords(j.time[:]), swapWords(j.bits[:]), nonce[:])
}

func (j *job) extranonce2(roll uint64) []byte {
	padded := binary.BigEndian.AppendUint64(make([]byte, maxExtranonce2), roll)
	return padded[len(padded)-j.extranonce.size:]
}

// swapWords turns a field from the wire's order into the header's: the bytes of each 4-byte word are reversed.
func swapWords(field []byte) []byte {
	swapped := slices.Clone(field)
	for word := range slices.Chunk(swapped, 4) {
		slices.Reverse(word)
	}
	return swapped
}

// voids reports whether the pool, having sent j, would refuse shares of an older job.
func (j *job) voids(older *job) bool {
	if j.extranonce != older.extranonce {
		return true
	}
	repeated := reflect.DeepEqual(j.notice, older.notice)
	return !repeated && (j.clean || slices.Equal(j.id, older.id))
}

var (
	errJobEnded       = errors.New("its job has ended")
	errDifficultyRose = errors.New("the difficulty has risen")
)

// wants says why the share should not be sent now, if it should not. Some pools enforce a rise in difficulty at once,
// on older jobs too.
func (j *job) wants(share miner.Share) error {
	if j.Void() {
		return errJobEnded
	}
	if !j.session.target.Load().MetBy(share.Hash) {
		return errDifficultyRose
	}
	return nil
}

func (j *job) Submit(ctx context.Context, share miner.Share) miner.Verdict {
	s := j.session
	select {
	case <-s.authorized:
	case <-s.ended:
		return miner.Verdict{Outcome: miner.Withheld, Reason: errJobEnded.Error()}
	case <-ctx.Done():
		return miner.Verdict{Outcome: miner.Withheld, Reason: "the pool has not answered the login"}
	}

	var verdict miner.Verdict
	answered := make(chan struct{})
	params := []any{
		s.User, j.id, hex.EncodeToString(j.extranonce2(share.Roll)), hex.EncodeToString(j.time[:]), fmt.Sprintf("%08x", share.Nonce),
	}
	id, err := s.callIf(ctx, func() error { return j.wants(share) }, "mining.submit", params, func(reply message) error {
		verdict = reply.verdict()
		verdict.Reason = s.quote(verdict.Reason)
		close(answered)
		return nil
	})
	defer s.forget(id)
	if err != nil {
		return miner.Verdict{Outcome: miner.Withheld, Reason: err.Error()}
	}

	var reason string
	select {
	case <-answered:
	case <-s.ended:
		reason = "the connection ended"
	case <-time.After(s.Timeout):
		reason = "the pool did not answer"
	case <-ctx.Done():
		reason = "mining stopped first"
	}
	select {
	case <-answered: // perhaps just before the connection ended
		return verdict
	default:
		return miner.Verdict{Outcome: miner.Unanswered, Reason: reason}
	}
}
