package device

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	"adit/internal/algo"
	"adit/internal/algo/chain"
	"adit/internal/algo/family"
	"adit/internal/compiler/scalar"
	"adit/internal/report"
	"adit/internal/work"
)

// A Dataset describes one that devices build. It is zero where there is none.
type Dataset struct {
	Name  string `json:"name"`
	Bytes uint64 `json:"bytes"`
}

// DatasetOf is the one that a device must build before the program can hash the header.
func DatasetOf(p family.Program, h work.Header) Dataset {
	if d := algo.GeneratedDataset(p, h); d != nil {
		return Dataset{d.Recipe.Name, d.Bytes()}
	}
	return Dataset{}
}

func (d Dataset) String() string { return fmt.Sprintf("%s, %s", d.Name, report.Bytes(d.Bytes)) }

// A Setup is what a device must have to hash a header: a program, and any dataset that it builds. All devices may
// share one.
type Setup struct {
	Program family.Program
	Dataset Dataset

	header  work.Header
	answers func() ([]algo.KnownHash, error) // of the self-test on the dataset
}

// NewSetup computes nothing yet.
func NewSetup(p family.Program, h work.Header) *Setup {
	s := &Setup{Program: p, Dataset: DatasetOf(p, h)}
	if s.Builds() {
		s.header = work.Header{Bytes: p.Sample().Bytes, Height: h.Height, Seed: h.Seed}
		s.answers = sync.OnceValues(s.computeAnswers)
	}
	return s
}

// Builds reports whether there is a dataset.
func (s *Setup) Builds() bool { return s.Dataset != Dataset{} }

func (s *Setup) computeAnswers() ([]algo.KnownHash, error) {
	const largeCache, gcPercent = 32 << 20, 20
	var compiling sync.WaitGroup
	compiling.Go(func() { s.Program.(*chain.Chain).Prepare(scalar.Native) })
	if cache := algo.GeneratedDataset(s.Program, s.header).Light(); cache != nil && cache.Bytes() > largeCache {
		// The collector would let garbage grow as large as the caches. They have no pointers, so it can run often.
		debug.SetGCPercent(gcPercent)
	}
	compiling.Wait()
	return withHostAnswers(s.Program, s.header, nil)
}

// Prepare does all that it can of Open while the device hashes something else. It may take seconds.
func (s *Setup) Prepare(d Device) {
	if !s.Builds() {
		return
	}
	_, _ = s.answers() // the error comes again in Open
	if preparer, ok := d.(Preparer); ok {
		preparer.Prepare(s.Program, s.header)
	}
}

// Open loads the program on the device, and returns the searcher if it passes the self-test. That reads this setup's
// dataset and no other. The duration is what the device took to build it, which is next to none if it had it.
func (s *Setup) Open(ctx context.Context, d Device) (_ Searcher, built time.Duration, _ error) {
	if !s.Builds() {
		searcher, err := Open(ctx, d, s.Program)
		return searcher, 0, err
	}
	answered := make(chan struct{})
	go func() { // the host makes its cache while the device compiles
		defer close(answered)
		_, _ = s.answers()
	}()
	searcher, err := d.Load(s.Program)
	if err != nil {
		return nil, 0, err
	}
	select {
	case <-answered:
	case <-ctx.Done():
		return nil, 0, errors.Join(context.Cause(ctx), searcher.Close())
	}
	began := time.Now()
	known, err := s.answers()
	if err == nil {
		err = ExpectHashes(ctx, searcher, s.Program, known)
	}
	if err != nil {
		return nil, 0, errors.Join(err, searcher.Close())
	}
	return searcher, time.Since(began), nil
}
