package device

import (
	"context"
	"fmt"
	"slices"

	"adit/internal/algo/family"
	"adit/internal/work"
)

// A Span is a run of nonces in one header, up to all of them, and the target that they are tried against.
type Span struct {
	Header work.Header
	Target work.Target
	First  uint32
	Count  uint64
}

// Check refuses a span that runs past the last nonce.
func (s Span) Check() error {
	if s.Count > NonceSpace-uint64(s.First) {
		return fmt.Errorf("%d nonces from %d run past the last nonce, %d", s.Count, s.First, uint32(NonceSpace-1))
	}
	return nil
}

// Scan calls hit with every candidate of the span whose hash meets the target, in ascending order. If ctx ends it
// early, the error is the context's cause.
func Scan(ctx context.Context, s Searcher, p family.Program, span Span, hit func(work.Candidate) error) error {
	if err := span.Check(); err != nil {
		return err
	}
	span.Header = p.Info().Complete(span.Header, work.Candidate{}) // its own proof is ignored, like its own nonce
	return (&scanFeed{program: p, rest: span, hit: hit}).run(ctx, s)
}

// Take removes the next range from the front of the span. It returns false if the span is empty.
func (s *Span) Take(size Size) (Range, bool) {
	limit := s.Target.Top()
	r := Range{Header: s.Header, Limit: limit, First: s.First, Count: uint32(min(uint64(size.For(limit)), s.Count))}
	s.First += r.Count
	s.Count -= uint64(r.Count)
	return r, r.Count > 0
}

type scanFeed struct {
	program family.Program
	rest    Span
	hit     func(work.Candidate) error
	known   []uint32 // hits that need no rehashing
	// Unfinished ranges, oldest first, each with the hits of those after it that have ended.
	held [][]work.Candidate
}

func (f *scanFeed) run(ctx context.Context, s Searcher) error {
	if err := Search(ctx, s, f, new(Pacer)); err != nil || f.rest.Count == 0 {
		return err
	}
	return context.Cause(ctx)
}

func (f *scanFeed) Next(size Size) (Range, bool) {
	r, ok := f.rest.Take(size)
	if ok {
		f.held = append(f.held, nil)
	}
	return r, ok
}

func (f *scanFeed) Wait(context.Context) bool { return false }

func (f *scanFeed) Done(r Range, result Result) error {
	place := result.Overtook
	hits, err := f.hitsAmong(r, result.Candidates)
	if err != nil {
		return err
	}
	hits = append(hits, f.held[place]...)
	f.held = slices.Delete(f.held, place, place+1)
	if place > 0 {
		f.held[place-1] = append(f.held[place-1], hits...)
		return nil
	}
	for _, c := range hits {
		if err := f.hit(c); err != nil {
			return err
		}
	}
	return nil
}

func (f *scanFeed) hitsAmong(r Range, candidates []work.Candidate) (hits []work.Candidate, err error) {
	for _, c := range candidates {
		if !slices.Contains(f.known, c.Nonce) {
			if share, err := Rehash(f.program, r, c); err != nil {
				return nil, err
			} else if !f.rest.Target.MetBy(share.Hash) {
				continue
			}
		}
		hits = append(hits, c)
	}
	return hits, nil
}
