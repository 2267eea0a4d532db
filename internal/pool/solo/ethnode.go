package solo

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"adit/internal/algo"
	"adit/internal/pool/ethwork"
	"adit/internal/pool/longnonce"
	"adit/internal/work"
)

const (
	// ethScanTime is short, since blocks come every 13 s and there is no long poll.
	ethScanTime = 250 * time.Millisecond

	// A node that falls behind goes on giving its last work, so it is asked this often whether it has.
	syncCheckInterval = 10 * time.Second

	// uncleWindow is about how long a node has a use for a block: 7 heights.
	uncleWindow = 90 * time.Second
)

// usesEthGetWork reports whether the algorithm's nodes serve eth_getWork.
func usesEthGetWork(a *algo.Algorithm) bool {
	return a.Dialect == algo.EthashDialect || a.Dialect == algo.EthProxyDialect
}

// An ethSession mines by eth_getWork while the node answers.
type ethSession struct {
	*Client
	offer    func(work.SourceJob)
	end      context.CancelCauseFunc
	alive    context.Context
	latest   *ethJob // nil until one is offered
	refusals refusalCount
}

// An ethRound is the jobs of one height. It takes one block of ours.
type ethRound struct {
	passed     atomic.Bool
	wonAt      atomic.Pointer[time.Time]
	submitting submitLock
}

func (s *ethSession) run(ctx context.Context) (offered bool, _ error) {
	s.alive, s.end = context.WithCancelCause(ctx)
	s.end(s.poll(s.alive))
	return s.latest != nil, context.Cause(s.alive)
}

func (s *ethSession) poll(ctx context.Context) error {
	var syncChecked time.Time
	for {
		w, err := s.fetch(ctx)
		if err == nil && time.Since(syncChecked) >= syncCheckInterval {
			syncChecked, err = time.Now(), s.checkSync(ctx)
		}
		if err == nil && s.latest == nil {
			err = s.checkSeal(ctx)
		}
		if err == nil {
			err = s.take(w)
		}
		if err != nil {
			return err
		}
		select {
		case <-time.After(cmp.Or(s.ScanTime, ethScanTime)):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (s *ethSession) fetch(ctx context.Context) (ethwork.Work, error) {
	var result json.RawMessage
	err := s.call(ctx, &result, "eth_getWork")
	if hasCode(err, codeNoSuchMethod) {
		err = fmt.Errorf("%w: %w; it must be a proof-of-work node with its eth API on", work.ErrUnusable, err)
	}
	if err != nil {
		return ethwork.Work{}, err
	}
	w, err := ethwork.Parse(s.Algorithm, result)
	return w, s.badWork(err)
}

// badWork is nil if the cause is.
func (s *ethSession) badWork(cause error) error {
	if cause == nil {
		return nil
	}
	return fmt.Errorf("eth_getWork: bad work: %s", s.secrets().Quote(cause.Error()))
}

// checkSync objects only if the node says that it is behind.
func (s *ethSession) checkSync(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, infoTimeout)
	defer cancel()
	var progress *struct{} // false, which is no object, means no
	if s.call(ctx, &progress, "eth_syncing") == nil && progress != nil {
		return errors.New("the node is catching up with its chain")
	}
	return nil
}

// take offers work that is new.
func (s *ethSession) take(w ethwork.Work) error {
	round := &ethRound{submitting: make(submitLock, 1)}
	if last := s.latest; last != nil {
		sameHeight, wonAt := last.given.Start.Height == w.Start.Height, last.round.wonAt.Load()
		switch {
		case !sameHeight:
			last.round.passed.Store(true)
		case wonAt != nil && time.Since(*wonAt) >= workPatience:
			return errStale
		case wonAt != nil, last.given.Target == w.Target && string(last.given.Start.Bytes) == string(w.Start.Bytes):
			return nil
		default:
			round = last.round
		}
	}
	nonces, err := longnonce.New(s.Algorithm, w.Start, nil, s.NonceOrigin)
	if err != nil {
		return s.badWork(err)
	}
	s.latest = &ethJob{Series: nonces, given: w, session: s, round: round, arrived: time.Now()}
	s.offer(s.latest)
	return nil
}
