package device

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
)

// A Feed gives Search its ranges and takes their candidates. All its methods are called from one goroutine.
type Feed interface {
	// Next returns a range of at most size.For(its limit) nonces, or false if it has none now. It must not wait.
	Next(size Size) (Range, bool)
	// Wait is called when Next had nothing and the device is idle. It returns true when Next is worth another try,
	// and false to end the search.
	Wait(ctx context.Context) bool
	// Done takes each range as it ends, with its candidates in ascending order.
	// While Done blocks the device runs out of work; an error ends the search.
	Done(r Range, result Result) error
}

// Search keeps the searcher busy with the feed's ranges until the feed ends or ctx is done, and then finishes those
// that are under way. After an error the searcher is good only for closing.
func Search(ctx context.Context, searcher Searcher, feed Feed, pacer *Pacer) error {
	pacer.shape = searcher.Shape()
	s := search{searcher: searcher, feed: feed, pacer: pacer, queue: make([]queued, 0, pacer.shape.Depth)}
	for {
		if err := s.fill(ctx); err != nil {
			return err
		}
		if len(s.queue) == 0 {
			if ctx.Err() != nil || !feed.Wait(ctx) {
				return nil
			}
			continue
		}
		finished, result, err := s.finish()
		if err != nil {
			return err
		}
		// The device gets its next range first, so that it works while the feed deals with this one.
		if err := errors.Join(s.fill(ctx), feed.Done(finished, result)); err != nil {
			return err
		}
	}
}

type search struct {
	searcher Searcher
	feed     Feed
	pacer    *Pacer
	queue    []queued // oldest first
	finished uint64   // nonces so far
}

type queued struct {
	Range
	started  time.Time
	finished uint64 // by the search, at that time
}

func (s *search) fill(ctx context.Context) error {
	for len(s.queue) < s.pacer.shape.Depth && ctx.Err() == nil {
		r, ok := s.feed.Next(s.pacer.size())
		if !ok {
			break
		}
		s.queue = append(s.queue, queued{r, time.Now(), s.finished})
		if err := s.searcher.Start(r); err != nil {
			return err
		}
	}
	return nil
}

func (s *search) finish() (Range, Result, error) {
	result, err := s.searcher.Finish()
	if err != nil {
		return Range{}, Result{}, err
	}
	ended := s.queue[result.Overtook]
	s.queue = slices.Delete(s.queue, result.Overtook, result.Overtook+1)
	if result.Hashed > ended.Count && !s.pacer.shape.Solver {
		return Range{}, Result{}, fmt.Errorf("%d hashes were reported for %d nonces", result.Hashed, ended.Count)
	}
	s.finished += uint64(ended.Count)
	if result.Overtook == 0 { // only then has all that was queued with it ended too
		s.pacer.observe(s.finished-ended.finished, time.Since(ended.started))
	}
	return ended.Range, result, ended.checkCandidates(result.Candidates)
}
