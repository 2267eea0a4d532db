package solo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"adit/internal/work"
)

const (
	defaultScanTime = 10 * time.Second

	// While a long poll is open, work is fetched only this often, for new transactions and as a sign of life. With
	// maxTimeout it is under a minute.
	longPollScanTime = 25 * time.Second

	// retryPause spaces the tries to hand in a block, long polls that return at once, and polls that bring useless work.
	retryPause = time.Second

	// workPatience is how long a node may give only work that cannot pay.
	workPatience = 10 * time.Second

	// infoTimeout bounds getmininginfo, which a new block's job waits for but can do without.
	infoTimeout = 2 * time.Second
)

// unpaidError is the error of a node that answers, but cannot pay for hashing. Connecting again would not help.
type unpaidError struct{ error }

var (
	errStale     = unpaidError{errors.New("it keeps giving work for a height that already has its block")}
	errExhausted = unpaidError{errors.New("it keeps giving work whose every nonce has been tried")}
	errStuck     = unpaidError{errors.New("it gives work, but does not take the block that was found")}
)

// A fetcher asks the node for work.
type fetcher func(ctx context.Context) (*blockWork, error)

// A session lasts while the node answers.
type session struct {
	*Client
	offer   func(work.SourceJob)
	refresh chan struct{} // asks for a poll now
	end     context.CancelCauseFunc
	alive   context.Context
	latest  *job // nil until one is offered
	info    miningInfo

	noHeaders atomic.Bool // the node lacks getblockheader
	recheck   atomic.Bool // a block was refused, so the next work is checked as the first was
	refusals  refusalCount
}

type miningInfo struct {
	Blocks      uint32  `json:"blocks"`
	NetworkRate float64 `json:"networkhashps"`
}

func (s *session) run(ctx context.Context) (offered bool, _ error) {
	var watching sync.WaitGroup
	defer watching.Wait()
	ctx, s.end = context.WithCancelCause(ctx)
	s.alive = ctx
	s.end(s.poll(ctx, &watching))
	return s.latest != nil, context.Cause(ctx)
}

func (s *session) poll(ctx context.Context, watching *sync.WaitGroup) error {
	fetch := s.fetchGetwork
	if s.CoinbaseAddress != "" {
		script, err := s.payoutScript(ctx)
		if err != nil {
			return err
		}
		fetch = s.templateFetcher(script)
	}
	scanTime, longPolling := cmp.Or(s.ScanTime, defaultScanTime), false
	var uselessSince time.Time
	for {
		w, err := fetch(ctx)
		if err != nil {
			return err
		}
		pause := scanTime
		if flaw := s.checkWork(ctx, w); flaw != nil {
			uselessSince, pause = cmp.Or(uselessSince, time.Now()), retryPause
			if time.Since(uselessSince) >= workPatience {
				return flaw
			}
		} else {
			uselessSince = time.Time{}
			if err := s.take(ctx, w); err != nil {
				return err
			}
			if w.longPoll != nil && !s.NoLongPoll && !longPolling {
				longPolling = true
				watching.Go(func() { s.watch(ctx, w.longPoll, scanTime) })
			}
			if longPolling {
				pause = max(scanTime, longPollScanTime)
			}
		}
		select {
		case <-time.After(pause):
		case <-s.refresh:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// checkWork says why work is not worth hashing, which the next poll may mend.
func (s *session) checkWork(ctx context.Context, w *blockWork) error {
	sameTip := s.tip != nil && s.tip.previous == w.previous
	if s.latest != nil && !sameTip {
		return nil // a new block's work must not wait
	}
	wasPassed := sameTip && s.tip.passed.Load()
	r := s.raceAfter(ctx, w.previous, nil)
	switch {
	case !sameTip && !r.over:
		return nil
	// Trust the chain over tip.passed, since a reorganization may have dropped the block that passed the tip.
	case r.over, s.tip.passed.Load() && (!r.known || !wasPassed):
		if sameTip {
			s.tip.passed.Store(true)
		}
		return errStale
	case s.tip.stuck():
		return errStuck
	case s.repeats(w) && s.latest.exhausted.Load():
		return errExhausted
	}
	w.reopens = wasPassed
	return nil
}

func (s *session) repeats(w *blockWork) bool {
	return s.latest != nil && w.identity != "" && w.identity == s.latest.identity
}

// take offers work. The first is checked beforehand. That of a new block is proposed afterwards, so as not to hold it up.
func (s *session) take(ctx context.Context, w *blockWork) error {
	if s.recheck.Swap(false) || s.latest == nil {
		if err := s.checkAlgorithm(ctx, w); err != nil {
			return err
		}
		if err := s.propose(ctx, w); err != nil {
			return err
		}
		s.publish(ctx, w)
		return nil
	}
	before := s.tip
	s.publish(ctx, w)
	if s.tip == before {
		return nil
	}
	return s.propose(ctx, w)
}

// propose has the node judge the block before it is solved. A node that has approved one before may again, since coins
// ask for further outputs only at some heights.
func (s *session) propose(ctx context.Context, w *blockWork) error {
	if w.propose == nil {
		return nil
	}
	objection, err := w.propose(ctx)
	if hasCode(err, codeUndecodable) {
		objection, err = err.Error(), nil
	}
	switch {
	case ctx.Err() != nil: // the session has ended, through no fault of the node's
		return ctx.Err()
	case err != nil || tooLate(objection) || objection == "high-hash": // some ask for the proof of work, against BIP 23
		s.Log.Debugf("The node did not judge the proposed block: %s", s.secrets().Quote(fmt.Sprint(cmp.Or(err, errors.New(objection)))))
		return nil
	case objection == "":
		s.approved = true
		return nil
	}
	err = fmt.Errorf("it would refuse the blocks that adit builds (%s)", s.secrets().Quote(objection))
	if s.approved {
		return unpaidError{err}
	}
	return fmt.Errorf("%w: %w; use a pool", work.ErrUnusable, err)
}

func (s *session) pollNow() {
	select {
	case s.refresh <- struct{}{}:
	default:
	}
}

// watch turns the end of each long poll into a poll, so that work comes by one path and never out of order. It never
// abandons one, because a node's thread stays busy with it. While they fail, it polls at the scan time.
func (s *session) watch(ctx context.Context, longPoll func(context.Context) error, scanTime time.Duration) {
	for ctx.Err() == nil {
		earliest := time.After(retryPause)
		if err := longPoll(ctx); err != nil && ctx.Err() == nil {
			s.Log.Debugf("The long poll failed: %v", err)
			earliest = time.After(scanTime)
		}
		s.pollNow()
		select {
		case <-earliest:
		case <-ctx.Done():
		}
	}
}

func (s *session) publish(ctx context.Context, w *blockWork) {
	newTip := s.tip == nil || s.tip.previous != w.previous || w.reopens
	if !newTip && (s.repeats(w) || s.tip.passed.Load()) { // a block of ours may have overtaken the work
		return
	}
	if newTip {
		if s.tip != nil {
			s.tip.passed.Store(true)
		}
		s.tip = &tip{previous: w.previous, submitting: make(submitLock, 1)}
	}
	if newTip || s.latest == nil {
		ctx, cancel := context.WithTimeout(ctx, infoTimeout)
		defer cancel()
		s.info = miningInfo{}
		if err := s.call(ctx, &s.info, "getmininginfo"); err != nil {
			s.Log.Debugf("The network's rate is unknown: %v", err)
		}
	}
	if w.height == 0 && s.info.Blocks > 0 {
		w.height = s.info.Blocks + 1
	}
	s.latest = &job{blockWork: w, session: s, tip: s.tip, networkRate: s.info.NetworkRate, arrived: time.Now()}
	s.offer(s.latest)
}
