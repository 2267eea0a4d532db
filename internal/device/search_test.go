package device_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"adit/internal/algo/chain"
	"adit/internal/device"
	"adit/internal/device/devicetest"
	"adit/internal/work"
)

func load(t *testing.T, fake *devicetest.Fake) (device.Searcher, *chain.Chain) {
	t.Helper()
	a := devicetest.Chain(t, "blake2s")
	s, err := fake.Load(a)
	if err != nil {
		t.Fatal(err)
	}
	return s, a
}

func targetWithTop(top uint32) (target work.Target) {
	for i := range 4 {
		target[28+i] = byte(top >> (8 * i))
	}
	return target
}

func TestScanCoversItsSpanExactly(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		first := rapid.Uint32().Draw(rt, "first")
		count := rapid.Uint64Range(0, device.NonceSpace-uint64(first)).Draw(rt, "count")
		if rapid.Bool().Draw(rt, "to the end") {
			count = device.NonceSpace - uint64(first)
		}
		fake := &devicetest.Fake{Rate: rapid.Float64Range(1e9, 1e13).Draw(rt, "rate"), Lanes: rapid.IntRange(1, 8).Draw(rt, "lanes")}
		var err error
		synctest.Test(t, func(t *testing.T) {
			s, a := load(t, fake)
			err = device.Scan(t.Context(), s, a, device.Span{Header: a.Sample(), First: first, Count: count}, nil)
		})
		next := uint64(first)
		for _, r := range fake.Ranges {
			if uint64(r.First) != next {
				rt.Fatalf("a range starts at %d, not %d", r.First, next)
			}
			next += uint64(r.Count)
		}
		if err != nil || next != uint64(first)+count {
			rt.Fatalf("the scan ended at %d with error %v", next, err)
		}
	})
}

func TestScanKeepsItsOrderWhenRangesOvertakeEachOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, a := load(t, &devicetest.Fake{Rate: 1e5, Lanes: 5, SlowLanes: 2, Find: devicetest.Hash})
		span := device.Span{Header: a.Sample(), Target: targetWithTop(1 << 28), Count: 10_000}
		var got []uint32
		err := device.Scan(t.Context(), s, a, span, func(c work.Candidate) error { got = append(got, c.Nonce); return nil })
		if want := devicetest.Hash(a, device.Range{Header: span.Header, Limit: 1 << 28, Count: 10_000}); err != nil || !slices.Equal(got, want) {
			t.Errorf("got %v, %v; want %v", got, err, want)
		}
	})
}

func TestScanRefusesASpanThatWraps(t *testing.T) {
	s, a := load(t, &devicetest.Fake{Rate: 1e9})
	err := device.Scan(t.Context(), s, a, device.Span{Header: a.Sample(), First: math.MaxUint32, Count: 2}, nil)
	if err == nil || !strings.Contains(err.Error(), "past the last nonce") {
		t.Errorf("got %v", err)
	}
}

func TestScanSaysWhenItWasCutShort(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, a := load(t, &devicetest.Fake{Rate: 1e6})
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		err := device.Scan(ctx, s, a, device.Span{Header: a.Sample(), Count: device.NonceSpace}, nil)
		if !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
	})
}

func TestEasyTargetsGetSmallRanges(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fake := &devicetest.Fake{Rate: 26e9}
		s, a := load(t, fake)
		span := device.Span{Header: a.Sample(), Target: targetWithTop(1<<24 - 1), Count: 1 << 24}
		if err := device.Scan(t.Context(), s, a, span, nil); err != nil {
			t.Fatal(err)
		}
		for _, r := range fake.Ranges {
			if expected := r.Count / 256; expected > 256 {
				t.Fatalf("a range of %d nonces would yield %d candidates", r.Count, expected)
			}
		}
	})
}

func TestBenchMeasuresTheDeviceAtFullSpeed(t *testing.T) {
	for _, fake := range []*devicetest.Fake{{Rate: 26e9}, {Rate: 330e6}, {Rate: 2e4}, {Rate: 50e6, Lanes: 16},
		{Rate: 50e6, Lanes: 16, SlowLanes: 1}, {Rate: 50e6, Lanes: 16, SlowLanes: 8}} {
		synctest.Test(t, func(t *testing.T) {
			s, a := load(t, fake)
			rate, err := device.Bench(t.Context(), s, a, a.Sample(), 3*time.Second, 0)
			if err != nil || math.Abs(rate/fake.Rate-1) > 0.01 {
				t.Errorf("measured %g of %g, error %v", rate, fake.Rate, err)
			}
			if fake.Idle > 0 {
				t.Errorf("at %g H/s the device idled for %v", fake.Rate, fake.Idle)
			}
			if len(fake.Ranges) > 280*s.Shape().Depth {
				t.Errorf("at %g H/s it took %d ranges, so they were too small", fake.Rate, len(fake.Ranges))
			}
			for _, r := range fake.Ranges {
				if r.Count%devicetest.Granule != 0 {
					t.Fatalf("a range has %d nonces", r.Count)
				}
			}
		})
	}
}

// A tuningSearcher has half of its speed until it is tuned.
type tuningSearcher struct {
	device.Searcher
	tuned time.Time
}

func (s tuningSearcher) Shape() device.Shape {
	shape := s.Searcher.Shape()
	shape.Tuning = time.Now().Before(s.tuned)
	return shape
}

func (s tuningSearcher) Finish() (device.Result, error) {
	result, err := s.Searcher.Finish()
	if s.Shape().Tuning {
		result.Hashed /= 2
	}
	return result, err
}

func TestBenchWaitsForTuningButNotForEver(t *testing.T) {
	for tuning, want := range map[time.Duration]float64{20 * time.Second: 1e6, time.Hour: 0.5e6} {
		synctest.Test(t, func(t *testing.T) {
			s, a := load(t, &devicetest.Fake{Rate: 1e6})
			rate, err := device.Bench(t.Context(), tuningSearcher{s, time.Now().Add(tuning)}, a, a.Sample(), 3*time.Second, 0)
			if err != nil || math.Abs(rate/want-1) > 0.01 {
				t.Errorf("with %v of tuning, measured %g and not %g, error %v", tuning, rate, want, err)
			}
		})
	}
}

func TestFixedCountIsKept(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fake := &devicetest.Fake{Rate: 1e6}
		s, a := load(t, fake)
		if _, err := device.Bench(t.Context(), s, a, a.Sample(), time.Second, 32512); err != nil {
			t.Fatal(err)
		}
		measured := fake.Ranges[s.Shape().Depth:]
		if i := slices.IndexFunc(measured, func(r device.Range) bool { return r.Count != 32512 }); i >= 0 {
			t.Errorf("a range has %d nonces", measured[i].Count)
		}
	})
}

func TestTheHighestIntensityIsCutIntoShortRanges(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fake := &devicetest.Fake{Rate: 1e6}
		s, a := load(t, fake)
		if _, err := device.Bench(t.Context(), s, a, a.Sample(), 3*time.Second, 1<<31); err != nil {
			t.Fatal(err)
		}
		longest := slices.MaxFunc(fake.Ranges, func(a, b device.Range) int { return int(a.Count) - int(b.Count) })
		if seconds := float64(longest.Count) / fake.Rate; seconds < 0.05 || seconds > 0.25 {
			t.Errorf("the longest range takes %g s", seconds)
		}
	})
}

func TestSelfTestCatchesEachFault(t *testing.T) {
	type tamper = func(device.Range, []uint32) ([]uint32, error)
	without := func(drop func(uint32) bool) tamper {
		return func(_ device.Range, found []uint32) ([]uint32, error) { return slices.DeleteFunc(found, drop), nil }
	}
	for want, fault := range map[string]tamper{
		"missed nonce 4294967295": without(func(n uint32) bool { return n == math.MaxUint32 }),
		"missed nonce 2229442159": without(func(n uint32) bool { return n == 2229442159 }),
		"reported twice":          func(_ device.Range, found []uint32) ([]uint32, error) { return append(found, found...), nil },
		"outside its range":       func(r device.Range, found []uint32) ([]uint32, error) { return append(found, r.First-1), nil },
		"not validate on CPU":     func(r device.Range, found []uint32) ([]uint32, error) { return append(found, r.First+1), nil },
		"illegal address":         func(device.Range, []uint32) ([]uint32, error) { return nil, errors.New("illegal address") },
	} {
		synctest.Test(t, func(t *testing.T) {
			fake := &devicetest.Fake{Rate: 1e9, Tamper: fault}
			_, err := device.Open(t.Context(), fake, devicetest.Chain(t, "blake2s"))
			if err == nil || !strings.Contains(err.Error(), want) || !fake.Closed {
				t.Errorf("got %v, want %q; closed: %t", err, want, fake.Closed)
			}
		})
	}
}

type boastful struct{ device.Searcher }

func (b boastful) Finish() (device.Result, error) {
	result, err := b.Searcher.Finish()
	result.Hashed++
	return result, err
}

func TestADeviceCannotCountMoreHashesThanNonces(t *testing.T) {
	s, a := load(t, &devicetest.Fake{Rate: 1e9})
	err := device.Scan(t.Context(), boastful{s}, a, device.Span{Header: a.Sample(), Count: 10}, nil)
	if err == nil || err.Error() != "11 hashes were reported for 10 nonces" {
		t.Errorf("got %v", err)
	}
}

func TestSelfTestBarelyDelaysASlowDevice(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		_, err := device.Open(t.Context(), &devicetest.Fake{Rate: 2e4}, devicetest.Chain(t, "blake2s"))
		if took := time.Since(began); err != nil || took > 500*time.Millisecond {
			t.Errorf("took %v, error %v", took, err)
		}
	})
}
