package device

import (
	"context"
	"fmt"
	"slices"

	"adit/internal/algo"
	"adit/internal/compiler/ir"
)

// A Span is a run of nonces in one header, up to all of them, and the target that they are tried against.
type Span struct {
	Header  []byte
	Dataset *ir.Dataset
	Target  algo.Target
	First   uint32
	Count   uint64
}

// Check says why the span cannot be scanned with the algorithm, if it cannot.
func (s Span) Check(a *algo.Algorithm) error {
	if s.Count > NonceSpace-uint64(s.First) {
		return fmt.Errorf("%d nonces from %d run past the last nonce, %d", s.Count, s.First, uint32(NonceSpace-1))
	}
	_, err := a.For(s.Header)
	return err
}

// Scan calls hit with every nonce of the span whose hash meets the target, in ascending order. If ctx ends it early,
// the error is the context's cause. If the algorithm Solves, each hit has a solution, and a nonce may come twice.
func Scan(ctx context.Context, s Searcher, a *algo.Algorithm, span Span, hit func(nonce uint32, solution []byte) error) error {
	if err := span.Check(a); err != nil {
		return err
	}
	span.Dataset = a.Dataset()
	return (&scanFeed{algorithm: a, rest: span, hit: hit}).run(ctx, s)
}

// Take removes the next range from the front of the span. It returns false if the span is empty.
func (s *Span) Take(size Size) (Range, bool) {
	limit := s.Target.Top()
	r := Range{Header: s.Header, Dataset: s.Dataset, Limit: limit, First: s.First, Count: uint32(min(uint64(size.For(limit)), s.Count))}
	s.First += r.Count
	s.Count -= uint64(r.Count)
	return r, r.Count > 0
}

type scanFeed struct {
	algorithm *algo.Algorithm
	rest      Span
	hit       func(nonce uint32, solution []byte) error
	known     []uint32 // hits that need no rehashing
}

func (f *scanFeed) run(ctx context.Context, s Searcher) error {
	if err := Search(ctx, s, f, 0); err != nil || f.rest.Count == 0 {
		return err
	}
	return context.Cause(ctx)
}

func (f *scanFeed) Next(size Size) (Range, bool) { return f.rest.Take(size) }
func (f *scanFeed) Wait(context.Context) bool    { return false }

func (f *scanFeed) Done(r Range, result Result) error {
	for nonce, solution := range result.All() {
		if !slices.Contains(f.known, nonce) {
			if hash, err := Rehash(f.algorithm, r, nonce, solution...); err != nil {
				return err
			} else if !f.rest.Target.MetBy(hash) {
				continue
			}
		}
		if err := f.hit(nonce, solution); err != nil {
			return err
		}
	}
	return nil
}
