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

	// startTimeout is how long the rest of the self-test may delay mining. Only the interpreter needs longer.
	startTimeout = 250 * time.Millisecond
)

// Open loads the program on the device, and returns the searcher if it passes the self-test.
func Open(ctx context.Context, d Device, p family.Program) (Searcher, error) {
	s, err := d.Load(p)
	if err != nil {
		return nil, err
	}
	if err := SelfTest(ctx, s, p, startTimeout); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// SelfTest checks that the searcher finds exactly the nonces of the program's known scans: always the stretch that
// ends in the last hit of each, and then as much of the whole scans as it can within the timeout. A program that has no
// known scans is tried on single hashes instead.
func SelfTest(ctx context.Context, s Searcher, p family.Program, timeout time.Duration) error {
	answers := algo.AnswersOf(p)
	scans := answers.Scans
	if len(scans) == 0 {
		return testSingleHashes(ctx, s, p, answers.Hashes)
	}
	for _, known := range scans {
		last := known.Nonces[len(known.Nonces)-1]
		before := min(last-known.First, tailCount-1)
		known.First, known.Count = last-before, before+1
		if err := expect(ctx, s, p, known); err != nil {
			return err
		}
	}

	timedOut := errors.New("timed out")
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, timedOut)
	defer cancel()
	for _, known := range scans {
		err := expect(ctx, s, p, known)
		if err != nil && !errors.Is(err, timedOut) {
			return err
		}
	}
	return nil
}

// expect runs a scan, which must yield its known nonces from First on.
func expect(ctx context.Context, s Searcher, p family.Program, scan algo.KnownScan) error {
	skipped, _ := slices.BinarySearch(scan.Nonces, scan.First)
	known := scan.Nonces[skipped:]
	missed := func() error { return fmt.Errorf("missed nonce %d", known[0]) }
	feed := &scanFeed{program: p, rest: Span{scan.Header, scan.Target, scan.First, uint64(scan.Count)}, known: known}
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
