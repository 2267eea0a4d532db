// Package devicetest has a device that needs no hardware, for testing what drives devices. It takes its time by
// sleeping, so under testing/synctest it can be as fast as any GPU and its timing is exact.
package devicetest

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
	"testing"
	"time"

	"adit/internal/algo"
	"adit/internal/device"
)

// A Fake is a device.Device and its own device.Searcher. It knows the answers of the self-test, and finds nothing
// else unless Find is set. Read its results only after the search has ended.
type Fake struct {
	Index int
	Rate  float64 // hashes a second, over all lanes
	Lanes int     // ranges that run side by side, as on a CPU; 0 is 1, as on a GPU

	// Find gives the candidates of a range that is not part of the self-test.
	Find func(a *algo.Algorithm, r device.Range) []uint32
	// Tamper, if set, replaces the result of every range.
	Tamper func(r device.Range, found []uint32) ([]uint32, error)

	Ranges []device.Range // all that were started, except the self-test's
	Idle   time.Duration  // that lanes spent waiting between those
	Closed bool

	algorithm *algo.Algorithm
	scans     []algo.KnownScan
	queue     []running
	free      []time.Time // when each lane ends its last range
}

type running struct {
	device.Range
	end time.Time
}

// Granule is the granule of every Fake.
const Granule = 64

// Info implements device.Device.
func (f *Fake) Info() device.Info {
	return device.Info{Kind: device.GPU, Index: f.Index, Name: "Fake Card", Detail: "no hardware"}
}

// Load implements device.Device.
func (f *Fake) Load(a *algo.Algorithm) (device.Searcher, error) {
	f.algorithm, f.scans, f.free = a, a.KnownScans(), make([]time.Time, max(f.Lanes, 1))
	return f, nil
}

// Shape implements device.Searcher.
func (f *Fake) Shape() device.Shape { return device.Shape{Depth: len(f.free) + 1, Granule: Granule} }

// Start implements device.Searcher, and refuses a range that breaks the contract.
func (f *Fake) Start(r device.Range) error {
	if len(f.queue) == f.Shape().Depth || r.Count == 0 || uint64(r.First)+uint64(r.Count) > device.NonceSpace {
		return errors.New("the queue is full, or the range is empty or wraps")
	}
	slices.SortFunc(f.free, time.Time.Compare)
	begin := slices.MaxFunc([]time.Time{f.free[0], time.Now()}, time.Time.Compare)
	if _, known := f.known(r); !known {
		if len(f.Ranges) >= len(f.free) {
			f.Idle += begin.Sub(f.free[0])
		}
		f.Ranges = append(f.Ranges, r)
	}
	const overhead = 10 * time.Microsecond
	f.free[0] = begin.Add(overhead + time.Duration(float64(r.Count)*float64(len(f.free))/f.Rate*float64(time.Second)))
	f.queue = append(f.queue, running{r, f.free[0]})
	return nil
}

// Finish implements device.Searcher.
func (f *Fake) Finish(found []uint32) (device.Result, error) {
	r := f.queue[0]
	f.queue = f.queue[1:]
	time.Sleep(time.Until(r.end))
	nonces, known := f.known(r.Range)
	if !known && f.Find != nil {
		nonces = f.Find(f.algorithm, r.Range)
	}
	slices.Reverse(nonces) // any order is allowed
	var err error
	if f.Tamper != nil {
		nonces, err = f.Tamper(r.Range, nonces)
	}
	return device.Result{Hashed: r.Count, Candidates: append(found, nonces...)}, err
}

// Close implements device.Searcher.
func (f *Fake) Close() error {
	f.Closed = true
	return nil
}

func (f *Fake) known(r device.Range) ([]uint32, bool) {
	for _, scan := range f.scans {
		if bytes.Equal(scan.Header, r.Header) && r.Limit == scan.Target.Top() {
			return slices.DeleteFunc(slices.Clone(scan.Nonces), func(n uint32) bool { return n-r.First >= r.Count }), true
		}
	}
	return nil, false
}

// Hash is a Find that really hashes, slowly.
func Hash(a *algo.Algorithm, r device.Range) (found []uint32) {
	header := slices.Clone(r.Header)
	for i := range r.Count {
		binary.LittleEndian.PutUint32(header[a.NonceOffset:], r.First+i)
		if hash, err := a.Hash(header); err == nil && algo.HashTop(hash) <= r.Limit {
			found = append(found, r.First+i)
		}
	}
	return found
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
