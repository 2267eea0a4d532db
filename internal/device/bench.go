package device

import (
	"context"
	"time"

	"adit/internal/algo/family"
	"adit/internal/work"
)

// WarmUp lets the ranges reach their size and the device its clock.
const WarmUp = 300 * time.Millisecond

// tuningWait is how many times its own duration a measurement waits for a searcher that is tuning.
const tuningWait = 10

// Bench returns the searcher's hashes a second, measured over the given time after a warm-up, and after its tuning. If
// ctx ends it early, the error is the context's cause.
func Bench(ctx context.Context, s Searcher, p family.Program, header work.Header, duration time.Duration, fixedCount uint32) (float64, error) {
	feed := &benchFeed{searcher: s, program: p, header: header, warm: time.Now().Add(WarmUp), duration: duration, depth: s.Shape().Depth}
	if err := Search(ctx, s, feed, &Pacer{FixedCount: fixedCount}); err != nil {
		return 0, err
	}
	if !feed.measured() {
		return 0, context.Cause(ctx)
	}
	return float64(feed.hashes) / feed.elapsed.Seconds(), nil
}

// benchFeed loops over the nonces of one header with a target of zero. It measures from the end of one range to the
// end of another, so the queue is full at both moments. Ranges that run side by side may end together, so it counts
// a multiple of the queue's depth.
type benchFeed struct {
	searcher Searcher
	program  family.Program
	header   work.Header
	rest     Span
	warm     time.Time
	duration time.Duration
	depth    int

	began   time.Time
	elapsed time.Duration
	hashes  uint64
	ranges  int
}

func (f *benchFeed) measured() bool {
	return f.elapsed > 0 && f.elapsed >= f.duration && f.ranges%f.depth == 0
}
func (f *benchFeed) Wait(context.Context) bool { return false }

func (f *benchFeed) Next(size Size) (Range, bool) {
	if f.measured() {
		return Range{}, false
	}
	if f.rest.Count == 0 {
		f.rest = Span{Header: f.header, Count: NonceSpace}
	}
	r, ok := f.rest.Take(size)
	r.MayDrop = true
	return r, ok
}

func (f *benchFeed) Done(r Range, result Result) error {
	switch now := time.Now(); {
	case now.Before(f.warm) || f.measured():
	case f.began.IsZero() && now.Before(f.warm.Add(tuningWait*f.duration)) && f.searcher.Shape().Tuning:
	case f.began.IsZero():
		f.began = now
	default:
		f.elapsed = now.Sub(f.began)
		f.hashes += uint64(result.Hashed)
		f.ranges++
	}
	for _, c := range result.Candidates {
		if _, err := Rehash(f.program, r, c); err != nil {
			return err
		}
	}
	return nil
}
