package device

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"adit/internal/algo"
	"adit/internal/algo/family"
	"adit/internal/work"
)

const (
	// tailCount nonces of each known scan are tried even on the slowest device.
	tailCount = 1024

	// startPatience is how long the rest of the self-test may delay mining. Only the interpreter needs longer.
	startPatience = 250 * time.Millisecond
)

// Open loads the program on the device, and returns the searcher if it passes the self-test.
func Open(ctx context.Context, d Device, p family.Program) (Searcher, error) {
	s, err := d.Load(p)
	if err != nil {
		return nil, err
	}
	if err := SelfTest(ctx, s, p, startPatience); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// SelfTest checks that the searcher finds exactly the nonces of the program's known scans: always the stretch that
// ends in the last hit of each, and then as much of the whole scans as it can within patience. A program that has no
// known scans is tried on single hashes instead.
func SelfTest(ctx context.Context, s Searcher, p family.Program, patience time.Duration) error {
	answers := algo.AnswersOf(p)
	scans := answers.Scans
	if len(scans) == 0 {
		return selfTestError(testSingleHashes(ctx, s, p, answers.Hashes))
	}
	for _, known := range scans {
		last := known.Nonces[len(known.Nonces)-1]
		before := min(last-known.First, tailCount-1)
		if err := expect(ctx, s, p, Span{Header: known.Header, Target: known.Target, First: last - before, Count: uint64(before) + 1}, known.Nonces); err != nil {
			return err
		}
	}

	outOfPatience := errors.New("out of patience")
	ctx, cancel := context.WithTimeoutCause(ctx, patience, outOfPatience)
	defer cancel()
	for _, known := range scans {
		err := expect(ctx, s, p, Span{Header: known.Header, Target: known.Target, First: known.First, Count: uint64(known.Count)}, known.Nonces)
		if err != nil && !errors.Is(err, outOfPatience) {
			return err
		}
	}
	return nil
}

// expect scans the span, which must yield the known nonces from its first nonce on.
func expect(ctx context.Context, s Searcher, p family.Program, span Span, known []uint32) error {
	skipped, _ := slices.BinarySearch(known, span.First)
	known = known[skipped:]
	missed := func() error { return fmt.Errorf("missed nonce %d", known[0]) }
	feed := &scanFeed{program: p, rest: span, known: known}
	feed.hit = func(c work.Candidate) error {
		switch nonce := c.Nonce; {
		case len(known) == 0 || nonce < known[0]:
			return fmt.Errorf("nonce %d is not a known hit", nonce)
		case nonce > known[0]:
			return missed()
		}
		known = known[1:]
		return nil
	}
	err := feed.run(ctx, s)
	if err == nil && len(known) > 0 {
		err = missed()
	}
	return selfTestError(err)
}

func selfTestError(err error) error {
	if err != nil {
		return fmt.Errorf("self-test failed: %w", err)
	}
	return nil
}
