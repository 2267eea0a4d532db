// Package devicetest has a device that needs no hardware, for testing what drives devices. It takes its time by
// sleeping, so under testing/synctest it can be as fast as any GPU and its timing is exact.
package devicetest

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"adit/internal/algo"
	"adit/internal/algo/chain"
	"adit/internal/algo/family"
	"adit/internal/device"
	"adit/internal/work"
)

// A Fake is a device.Device. It knows the answers of the self-test, and finds nothing else unless Find is set. Read its
// results only after the search has ended.
type Fake struct {
	Index int
	Bus   int     // its PCI bus
	Rate  float64 // hashes a second, over all lanes
	Lanes int     // ranges that run side by side, as on a CPU; 0 is 1, as on a GPU
	// SlowLanes of them have half the speed of the others, as efficiency cores do.
	SlowLanes int

	// Find gives the candidates of a range that is not part of the self-test.
	Find func(p family.Program, r device.Range) []uint32
	// Tamper, if set, replaces the result of every range.
	Tamper func(r device.Range, found []uint32) ([]uint32, error)
	// Before, if set, runs at the start of each call, which its error fails. It may block, as a hung driver does.
	Before func(c Call, p family.Program) error

	// Datasets, if set, gives a cost to programs and to the datasets that it builds for them.
	Datasets *Datasets

	// Waiting, if set, says that a load which blocks is only waiting its turn.
	Waiting func() bool
	// Interrupted, if set, is told of each Interrupt.
	Interrupted func()

	// Forgets leaves Ranges and Idle empty, for a test that measures memory.
	Forgets bool

	Ranges []device.Range // all that were started, except the self-test's
	Idle   time.Duration  // that lanes spent waiting between those
	Closed bool

	mu sync.Mutex // for the results, since a hung searcher may outlive its successor
}

// A Call is a method of a device or a searcher.
type Call string

// The calls.
const (
	Load   Call = "load"
	Start  Call = "start"
	Finish Call = "finish"
	Close  Call = "close"
)

type searcher struct {
	*Fake
	program family.Program
	scans   []algo.KnownScan
	queue   []running
	free    []time.Time // when each lane ends its last range
}

type running struct {
	device.Range
	end time.Time
}

// Granule is the granule of every Fake.
const Granule = 64

// Info implements device.Device.
func (f *Fake) Info() device.Info {
	return device.Info{
		Kind: device.GPU, Index: f.Index, Name: "Fake Card", Detail: "no hardware",
		PCIAddress: fmt.Sprintf("0000:%02X:00.0", f.Bus), SM: 86, MemoryBytes: 8 << 30, ClockMHz: 1695, MemoryClockMHz: 9751,
	}
}

// Load implements device.Device.
func (f *Fake) Load(p family.Program) (device.Searcher, error) {
	s := &searcher{Fake: f, program: p, scans: algo.AnswersOf(p).Scans, free: make([]time.Time, max(f.Lanes, 1))}
	if err := s.before(Load); err != nil {
		return nil, err
	}
	f.Datasets.load(p)
	return s, nil
}

// Reset implements device.Device.
func (f *Fake) Reset() error {
	f.Datasets.reset()
	return nil
}

// Prepare implements device.Preparer.
func (f *Fake) Prepare(p family.Program, h work.Header) { f.Datasets.prepare(p, h) }

// Responsive implements device.Isolated.
func (f *Fake) Responsive() bool { return f.Waiting != nil && f.Waiting() }

// Interrupt implements device.Isolated.
func (f *Fake) Interrupt() {
	if f.Interrupted != nil {
		f.Interrupted()
	}
}

func (s *searcher) before(c Call) error {
	if s.Before == nil {
		return nil
	}
	return s.Before(c, s.program)
}

func (s *searcher) Shape() device.Shape {
	return device.Shape{Depth: len(s.free) + 1, Granule: Granule}
}

// Start refuses a range that breaks the contract.
func (s *searcher) Start(r device.Range) error {
	if err := s.before(Start); err != nil {
		return err
	}
	if len(s.queue) == s.Shape().Depth || r.Count == 0 || uint64(r.First)+uint64(r.Count) > device.NonceSpace {
		return errors.New("the queue is full, or the range is empty or wraps")
	}
	if err := s.Datasets.use(device.DatasetOf(s.program, r.Header)); err != nil {
		return err
	}
	lane := slices.Index(s.free, slices.MinFunc(s.free, time.Time.Compare))
	begin := slices.MaxFunc([]time.Time{s.free[lane], time.Now()}, time.Time.Compare)
	if _, known := s.known(r); !known && !s.Forgets {
		s.mu.Lock()
		if len(s.Ranges) >= len(s.free) && !s.free[lane].IsZero() {
			s.Idle += begin.Sub(s.free[lane])
		}
		s.Ranges = append(s.Ranges, r)
		s.mu.Unlock()
	}
	const overhead = 10 * time.Microsecond
	seconds := float64(r.Count) * (float64(len(s.free)) - float64(s.SlowLanes)/2) / s.Rate
	if lane < s.SlowLanes {
		seconds *= 2
	}
	s.free[lane] = begin.Add(overhead + time.Duration(seconds*float64(time.Second)))
	s.queue = append(s.queue, running{r, s.free[lane]})
	return nil
}

func (s *searcher) Finish() (device.Result, error) {
	r := slices.MinFunc(s.queue, func(a, b running) int { return a.end.Compare(b.end) })
	place := slices.IndexFunc(s.queue, func(other running) bool { return other.end.Equal(r.end) })
	s.queue = slices.Delete(s.queue, place, place+1)
	if err := s.before(Finish); err != nil {
		return device.Result{}, err
	}
	time.Sleep(time.Until(r.end))
	nonces, known := s.known(r.Range)
	if !known && s.Find != nil {
		nonces = s.Find(s.program, r.Range)
	}
	slices.Reverse(nonces) // any order is allowed
	var err error
	if s.Tamper != nil {
		nonces, err = s.Tamper(r.Range, nonces)
	}
	result := device.Nonces(r.Count, nonces...)
	result.Overtook = place
	return result, err
}

func (s *searcher) Close() error {
	err := s.before(Close)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.Closed = true
	return err
}

func (s *searcher) known(r device.Range) ([]uint32, bool) {
	if r.Count == 1 && algo.GeneratedDataset(s.program, r.Header) != nil {
		return Hash(s.program, r), true
	}
	for _, scan := range s.scans {
		if bytes.Equal(scan.Header.Bytes, r.Header.Bytes) && r.Limit == scan.Target.Top() {
			return slices.DeleteFunc(slices.Clone(scan.Nonces), func(n uint32) bool { return n-r.First >= r.Count }), true
		}
	}
	return nil, false
}

// Hash is a Find that really hashes, slowly.
func Hash(p family.Program, r device.Range) (found []uint32) {
	for i := range r.Count {
		if _, err := device.Rehash(p, r, work.Candidate{Nonce: r.First + i}); err == nil {
			found = append(found, r.First+i)
		}
	}
	return found
}

// Nonces lists those of a result's candidates, in ascending order.
func Nonces(r device.Result) (nonces []uint32) {
	for _, c := range r.Candidates {
		nonces = append(nonces, c.Nonce)
	}
	slices.Sort(nonces)
	return nonces
}

// Algorithm looks up an algorithm that the test knows to exist.
func Algorithm(t testing.TB, name string) *algo.Algorithm {
	t.Helper()
	a, err := algo.Lookup(name)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

// Small is the algorithm's family, with the smallest datasets if devices make them.
func Small(a *algo.Algorithm) *algo.Algorithm { return a.Shrunk(4 << 10) }

// Chain is the usual program of an algorithm that the test knows to be a chain.
func Chain(t testing.TB, name string) *chain.Chain {
	t.Helper()
	return Algorithm(t, name).Usual().(*chain.Chain)
}

// Searcher loads the program on any device, for as long as the test runs.
func Searcher(t testing.TB, d device.Device, p family.Program) device.Searcher {
	t.Helper()
	s, err := d.Load(p)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = s.Close(), d.Reset() })
	return s
}
