// Package solo mines on a node, by getblocktemplate (BIP 22, 23 and 145) or by getwork.
package solo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"adit/internal/algo"
	"adit/internal/report"
	"adit/internal/source"
)

const (
	defaultScanTime = 10 * time.Second

	// While a long poll is open, work is fetched only this often, for new transactions and as a sign of life.
	longPollScanTime = time.Minute

	// retryPause spaces the tries to hand in a block, and long polls that return at once.
	retryPause = time.Second

	// infoTimeout bounds getmininginfo, which a new block's job waits for but can do without.
	infoTimeout = 2 * time.Second
)

//nolint:staticcheck // they begin log lines
var (
	errFailed      = errors.New("Node connection failed")
	errInterrupted = source.Lost("Node connection interrupted")
)

// A Client mines on one node. It is a source.Source.
type Client struct {
	URL       string // without the login
	Transport http.RoundTripper
	User      string
	Password  source.Secret

	Algorithm       *algo.Algorithm
	Agent           string
	CoinbaseAddress string // selects getblocktemplate; without it getwork is used, which pays the node's wallet
	NoGBT           bool
	NoGetwork       bool
	NoLongPoll      bool
	ScanTime        time.Duration // between polls; 0 is the default
	Timeout         time.Duration // of every call but a long poll
	Dump            bool          // log every call
	Log             report.Log

	tip *tip // outlasts a connection, as the blocks that wait for the node do
}

// Check reports settings that no node could work with.
func (c *Client) Check() error {
	switch {
	case c.Algorithm.Dialect != algo.DialectPlain || c.Algorithm.HeaderSize != headerSize || c.Algorithm.Name == "zr5":
		return fmt.Errorf("%s cannot be mined solo, since its header is not Bitcoin's; use a stratum+tcp:// pool", c.Algorithm.Name)
	case c.CoinbaseAddress != "" && c.NoGBT:
		return errors.New("--coinbase-addr needs getblocktemplate, which --no-gbt forbids")
	case c.CoinbaseAddress == "" && c.NoGetwork:
		return errors.New("with --no-getwork, solo mining needs --coinbase-addr")
	}
	return nil
}

// A fetcher asks the node for work. It returns nil if the node has only what it gave last.
type fetcher func(ctx context.Context) (*work, error)

// Mine implements source.Source.
func (c *Client) Mine(ctx context.Context, offer func(source.Job)) error {
	s := &session{Client: c, offer: offer, refresh: make(chan struct{}, 1)}
	err := s.run(ctx)
	switch {
	case errors.Is(err, source.ErrUnusable):
		return err
	case s.established:
		return fmt.Errorf("%w: %w", errInterrupted, err)
	}
	return fmt.Errorf("%w: %w", errFailed, err)
}

// A session lasts while the node answers.
type session struct {
	*Client
	offer       func(source.Job)
	refresh     chan struct{} // asks for a poll now
	ended       <-chan struct{}
	established bool
	info        miningInfo
}

type miningInfo struct {
	Blocks      uint32  `json:"blocks"`
	NetworkRate float64 `json:"networkhashps"`
}

func (s *session) run(ctx context.Context) error {
	var watching sync.WaitGroup
	defer watching.Wait()
	ctx, end := context.WithCancel(ctx)
	defer end()
	s.ended = ctx.Done()

	fetch := s.getworkFetcher()
	if s.CoinbaseAddress != "" {
		script, err := s.payoutScript(ctx)
		if err != nil {
			return err
		}
		fetch = s.templateFetcher(script)
	}
	scanTime, longPolling := cmp.Or(s.ScanTime, defaultScanTime), false
	for {
		wasOpen := s.tip != nil && !s.tip.passed.Load()
		w, err := fetch(ctx)
		if err != nil {
			return err
		}
		// A block of ours may have overtaken the reply. It has asked for another poll.
		overtaken := w != nil && wasOpen && s.tip.passed.Load() && w.previous == s.tip.previous
		if w != nil && !overtaken {
			s.publish(ctx, w)
			if w.longPoll != nil && !s.NoLongPoll && !longPolling {
				longPolling = true
				watching.Go(func() { s.watch(ctx, w.longPoll, scanTime) })
			}
		}
		pause := scanTime
		if longPolling {
			pause = max(scanTime, longPollScanTime)
		}
		select {
		case <-time.After(pause):
		case <-s.refresh:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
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

func (s *session) publish(ctx context.Context, w *work) {
	newTip := s.tip == nil || s.tip.previous != w.previous || s.tip.passed.Load()
	if newTip {
		if s.tip != nil {
			s.tip.passed.Store(true)
		}
		s.tip = &tip{previous: w.previous, turn: make(chan struct{}, 1)}
	}
	if newTip || !s.established {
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
	s.established = true
	s.offer(&job{work: w, session: s, tip: s.tip, networkRate: s.info.NetworkRate, arrived: time.Now()})
}
