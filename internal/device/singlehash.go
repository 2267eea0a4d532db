package device

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"adit/internal/algo"
	"adit/internal/algo/family"
	"adit/internal/compiler/scalar"
	"adit/internal/work"
)

// A WrongHash is in the error of a device that runs, but computes another hash than the host.
type WrongHash string

func (w WrongHash) Error() string { return string(w) }

// testSingleHashes takes known answers where the program has them, and else those of its plain definition.
func testSingleHashes(ctx context.Context, s Searcher, p family.Program, known []algo.KnownHash) error {
	const blocks = 2
	if len(known) > 0 && len(known[0].Header.Bytes) > p.Info().HeaderSize {
		return selfTestError(testProofs(ctx, s, p, known[len(known)-blocks:]))
	}
	known, err := withHostAnswers(p, p.Sample(), known)
	if err != nil {
		return selfTestError(err)
	}
	return ExpectHashes(ctx, s, p, known)
}

// withHostAnswers returns enough hashes for a self-test: the known ones, and then the host's for nonces of a header.
func withHostAnswers(p family.Program, h work.Header, known []algo.KnownHash) ([]algo.KnownHash, error) {
	spec, count := p.Info(), 2 // each checks 32 bits
	if spec.Slow {
		count = 1
	}
	for len(known) < count {
		header := spec.Complete(h, work.Candidate{Nonce: ^uint32(len(known))})
		hash, _, err := p.Verify(scalar.Native, header)
		if err != nil {
			return nil, err
		}
		known = append(known, algo.KnownHash{Header: header, Hash: hash})
	}
	return known[:count], nil
}

// ExpectHashes is a self-test of an idle searcher on single hashes.
func ExpectHashes(ctx context.Context, s Searcher, p family.Program, known []algo.KnownHash) error {
	for _, row := range known {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if err := ExpectTop(s, p, row); errors.Is(err, ErrTooSmall) {
			return err // the test has not begun
		} else if err != nil {
			return selfTestError(err)
		}
	}
	return nil
}

// ExpectTop checks the top word of a header's hash on an idle searcher: the hash must meet that limit, and not one less.
func ExpectTop(s Searcher, p family.Program, row algo.KnownHash) error {
	nonce, top := p.Info().Nonce(row.Header), work.HashTop(row.Hash)
	limits := []uint32{top, max(top, 1) - 1}
	for _, limit := range limits { // side by side, as a hash may take seconds
		if err := s.Start(Range{Header: row.Header, Limit: limit, First: nonce, Count: 1}); err != nil {
			return err
		}
	}
	var faults []error
	for len(limits) > 0 {
		result, err := s.Finish()
		if err != nil {
			return err
		}
		limit := limits[result.Overtook]
		limits = slices.Delete(limits, result.Overtook, result.Overtook+1)
		switch {
		case limit == top && (len(result.Candidates) != 1 || result.Candidates[0].Nonce != nonce):
			faults = append(faults, WrongHash(fmt.Sprint("missed nonce ", nonce)))
		case limit < top && len(result.Candidates) > 0:
			faults = append(faults, WrongHash(fmt.Sprintf("nonce %d is not a known hit", nonce)))
		}
	}
	return errors.Join(faults...)
}

// testProofs has the searcher find the proof of a real block, and only valid ones. A fast solver gives up a few to
// save memory, so one of the blocks is enough.
func testProofs(ctx context.Context, s Searcher, p family.Program, blocks []algo.KnownHash) error {
	spec := p.Info()
	for _, block := range blocks {
		want := work.Candidate{Nonce: spec.Nonce(block.Header), Proof: block.Header.Bytes[spec.HeaderSize:]}
		// The header gets another nonce, to check that the searcher takes the range's.
		span := Span{Header: spec.Complete(block.Header, work.Candidate{Nonce: ^want.Nonce}), Target: work.TargetForDifficulty(0, 1), First: want.Nonce, Count: 1}
		found := false
		feed := &scanFeed{program: p, rest: span, hit: func(c work.Candidate) error {
			found = found || c.Compare(want) == 0
			return nil
		}}
		if err := feed.run(ctx, s); err != nil || found {
			return err
		}
	}
	return errors.New("missed the solutions of two real blocks")
}
