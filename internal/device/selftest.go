package device

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"adit/internal/algo"
)

const (
	// tailCount nonces of each known scan are tried even on the slowest device.
	tailCount = 1024

	// startPatience is how long the rest of the self-test may delay mining. Only the interpreter needs longer.
	startPatience = 250 * time.Millisecond
)

// Open loads the algorithm on the device, and returns the searcher if it passes the self-test.
func Open(ctx context.Context, d Device, a *algo.Algorithm) (Searcher, error) {
	s, err := d.Load(a)
	if err != nil {
		return nil, err
	}
	if err := SelfTest(ctx, s, a, startPatience); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// SelfTest checks that the searcher finds exactly the nonces of the algorithm's known scans: always the stretch that
// ends in the last hit of each, and then as much of the whole scans as it can within patience. A form that has no
// known scans is tried on single hashes instead, and a solver on a real block.
func SelfTest(ctx context.Context, s Searcher, a *algo.Algorithm, patience time.Duration) error {
	if a.Solves {
		return selfTestError(testSolver(ctx, s, a))
	}
	scans := a.KnownScans()
	if len(scans) == 0 {
		return testSingleHashes(ctx, s, a)
	}
	for _, known := range scans {
		last := known.Nonces[len(known.Nonces)-1]
		before := min(last-known.First, tailCount-1)
		if err := expect(ctx, s, a, Span{Header: known.Header, Target: known.Target, First: last - before, Count: uint64(before) + 1}, known.Nonces); err != nil {
			return err
		}
	}

	outOfPatience := errors.New("out of patience")
	ctx, cancel := context.WithTimeoutCause(ctx, patience, outOfPatience)
	defer cancel()
	for _, known := range scans {
		err := expect(ctx, s, a, Span{Header: known.Header, Target: known.Target, First: known.First, Count: uint64(known.Count)}, known.Nonces)
		if err != nil && !errors.Is(err, outOfPatience) {
			return err
		}
	}
	return nil
}

// expect scans the span, which must yield the known nonces from its first nonce on.
func expect(ctx context.Context, s Searcher, a *algo.Algorithm, span Span, known []uint32) error {
	skipped, _ := slices.BinarySearch(known, span.First)
	known = known[skipped:]
	missed := func() error { return fmt.Errorf("missed nonce %d", known[0]) }
	feed := &scanFeed{algorithm: a, rest: span, known: known}
	feed.hit = func(nonce uint32, _ []byte) error {
		switch {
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
