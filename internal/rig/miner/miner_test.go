package miner_test

import (
	"cmp"
	"context"
	"encoding/binary"
	"log/slog"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"adit/internal/algo"
	"adit/internal/algo/family"
	"adit/internal/algo/vectors"
	"adit/internal/device"
	"adit/internal/device/devicetest"
	"adit/internal/report"
	"adit/internal/rig/miner"
	"adit/internal/rig/status"
	"adit/internal/work"
)

// These tests run on synctest's clock, so their times are exact and take no time.

// testJob puts its number and the roll in the header.
type testJob struct {
	algorithm *algo.Algorithm // nil is blake2s
	number    byte
	fixedBits int
	headers   uint64 // 0 is no end
	header    []byte // if set, the only header
	target    work.Target
	latency   time.Duration // of a verdict
	build     time.Duration // of every header but the first
	verdict   work.Verdict
	learned   *work.Target // replaces the target once a share has been sent

	arrived time.Time
	void    atomic.Bool
	mu      sync.Mutex
	shares  []work.Share
}

func (j *testJob) Arrived() time.Time { return j.arrived }
func (j *testJob) Renew() bool        { return false }
func (j *testJob) FixedBits() int     { return j.fixedBits }
func (j *testJob) Void() bool         { return j.void.Load() }

func (j *testJob) Target() work.Target {
	if j.learned != nil && j.sent() > 0 {
		return *j.learned
	}
	return j.target
}

func (j *testJob) sent() int {
	j.mu.Lock()
	defer j.mu.Unlock()
	return len(j.shares)
}

var blake2s, _ = algo.Lookup("blake2s")

func (j *testJob) Header(roll uint64) (work.Header, bool) {
	if j.headers != 0 && roll >= j.headers {
		return work.Header{}, false
	}
	if j.header != nil {
		return work.Header{Bytes: j.header}, true
	}
	if roll > 0 {
		time.Sleep(j.build)
	}
	header := make([]byte, 80)
	header[0] = j.number
	binary.LittleEndian.PutUint64(header[36:], roll)
	return work.Header{Bytes: header}, true
}

func (j *testJob) Submit(ctx context.Context, s work.Share) work.Verdict {
	if j.Void() {
		return work.Verdict{Outcome: work.Withheld}
	}
	j.mu.Lock()
	j.shares = append(j.shares, s)
	j.mu.Unlock()
	if j.latency == 0 { // under synctest, timers that expire at once in several goroutines can crash the race detector
		return j.verdict
	}
	select {
	case <-time.After(j.latency):
		return j.verdict
	case <-ctx.Done():
		return work.Verdict{Outcome: work.Unanswered}
	}
}

// rig is a running miner on fake devices.
type rig struct {
	*miner.Miner
	fakes []*devicetest.Fake
	log   strings.Builder
	notes strings.Builder // the log without routine lines
	err   chan error
	job   *testJob
}

func start(t *testing.T, limit time.Duration, fakes ...*devicetest.Fake) *rig {
	return startWith(t, miner.Config{TimeLimit: limit}, 0, fakes...)
}

func startWith(t *testing.T, config miner.Config, fixedCount uint32, fakes ...*devicetest.Fake) *rig {
	r := &rig{fakes: fakes, err: make(chan error, 1)}
	config.Algorithm, config.Log = cmp.Or(config.Algorithm, blake2s), report.LogTo(report.Lines(&r.log, slog.LevelDebug), report.Lines(&r.notes, slog.LevelInfo))
	r.Miner = miner.New(config)
	for i, fake := range fakes {
		fake.Index = i
		r.Add(miner.Assignment{Device: fake, FixedCount: fixedCount}, "")
	}
	go func() { r.err <- r.Run(t.Context()) }()
	time.Sleep(time.Second) // for the self-tests
	return r
}

func (r *rig) offerClean(job *testJob) {
	if r.job != nil {
		r.job.void.Store(true)
	}
	r.job, job.arrived = job, time.Now()
	r.Offer(cmp.Or(job.algorithm, blake2s), job)
}

func (r *rig) finish(t *testing.T) miner.Stats {
	t.Helper()
	if err := <-r.err; err != nil {
		t.Fatal(err)
	}
	return r.Stats()
}

// checkCoverage fails unless the ranges of each header join up from nonce 0, with no gap and no overlap. It returns
// how far each header got.
func (r *rig) checkCoverage(t *testing.T) map[string]uint64 {
	t.Helper()
	var ranges []device.Range
	for _, fake := range r.fakes {
		ranges = append(ranges, fake.Ranges...)
	}
	slices.SortFunc(ranges, func(a, b device.Range) int { return cmp.Compare(a.First, b.First) })
	reached := map[string]uint64{}
	for _, each := range ranges {
		if uint64(each.First) != reached[string(each.Header.Bytes)] {
			t.Fatalf("header %x: a range starts at %d after %d nonces", each.Header.Bytes, each.First, reached[string(each.Header.Bytes)])
		}
		reached[string(each.Header.Bytes)] += uint64(each.Count)
	}
	return reached
}

func (r *rig) checkLog(t *testing.T, want string) {
	t.Helper()
	if !strings.Contains(r.log.String(), want) {
		t.Errorf("the log lacks %q:\n%s", want, r.log.String())
	}
}

func TestRangesThatOvertakeEachOtherKeepTheirJobs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := start(t, 200*time.Millisecond, &devicetest.Fake{Rate: 1e5, Lanes: 6, SlowLanes: 3, Find: devicetest.Hash})
		var jobs []*testJob
		for number := range byte(5) {
			jobs = append(jobs, &testJob{number: number, target: work.Target{31: 4}})
			r.offerClean(jobs[number])
			time.Sleep(41 * time.Millisecond)
		}
		if stats := r.finish(t); stats.Takeovers != 4 || strings.Contains(r.log.String(), "not validate") {
			t.Errorf("%d takeovers:\n%s", stats.Takeovers, r.log.String())
		}
		for _, job := range jobs {
			if job.sent() == 0 {
				t.Errorf("job %d has no share", job.number)
			}
		}
	})
}

func TestDevicesStayBusyAndCleanJobsTakeOverInTime(t *testing.T) {
	for _, fakes := range [][]*devicetest.Fake{{{Rate: 26e9}}, {{Rate: 26e9}, {Rate: 330e6}, {Rate: 40e6, Lanes: 8}, {Rate: 2e4}}} {
		synctest.Test(t, func(t *testing.T) {
			r := start(t, 10*time.Second, fakes...)
			for number := range byte(10) {
				r.offerClean(&testJob{number: number, build: 20 * time.Millisecond})
				time.Sleep(1003 * time.Millisecond)
			}
			stats := r.finish(t)

			if headers := len(r.checkCoverage(t)); headers < 60 {
				t.Errorf("%d headers were hashed", headers)
			}
			var rate float64
			for _, fake := range fakes {
				rate += fake.Rate
				if fake.Idle > 0 || !fake.Closed {
					t.Errorf("the device of %g H/s idled for %v; closed: %t", fake.Rate, fake.Idle, fake.Closed)
				}
			}
			if math.Abs(stats.MeanRate()/rate-1) > 0.005 {
				t.Errorf("mean rate %g, want %g", stats.MeanRate(), rate)
			}
			if stats.Takeovers != 9*len(fakes) || stats.TakeoverLongest > 25*time.Millisecond || stats.TakeoverLongest < 8*time.Millisecond {
				t.Errorf("%d takeovers, the longest %v", stats.Takeovers, stats.TakeoverLongest)
			}
			r.checkLog(t, "GPU #0: Fake Card, 25.9")
		})
	}
}

func TestARepeatedJobGoesOnWhereItStopped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := start(t, 2*time.Second, &devicetest.Fake{Rate: 26e9}, &devicetest.Fake{Rate: 1e9})
		for _, number := range []byte{1, 1, 2, 1, 2, 2} {
			r.offerClean(&testJob{number: number})
			time.Sleep(300 * time.Millisecond)
		}
		r.finish(t)
		r.checkCoverage(t)
	})
}

func TestAnExhaustedJobWaitsForTheNext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := start(t, 3*time.Second, &devicetest.Fake{Rate: 26e9}, &devicetest.Fake{Rate: 1e9})
		for _, number := range []byte{1, 1, 2} {
			r.offerClean(&testJob{number: number, headers: 1})
			time.Sleep(time.Second)
		}
		if stats := r.finish(t); stats.Hashes != 2<<32 || len(r.checkCoverage(t)) != 2 {
			t.Errorf("%d hashes, want two whole headers", stats.Hashes)
		}
		r.checkLog(t, "waiting for a new job")
	})
}

func TestAVoidJobIsNotHashed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := start(t, 5*time.Second, &devicetest.Fake{Rate: 1e9})
		r.offerClean(&testJob{})
		time.Sleep(time.Second)
		r.job.void.Store(true)
		if stats := r.finish(t); stats.Hashes > 1.025e9 {
			t.Errorf("%d hashes, though the job ended after 1e9", stats.Hashes)
		}
	})
}

// flood is a target that every hash meets, and everyNonce finds them all.
var flood = work.Target(slices.Repeat([]byte{0xff}, 32))

func everyNonce(_ family.Program, r device.Range) (found []uint32) {
	for i := range r.Count {
		found = append(found, r.First+i)
	}
	return found
}

func TestAFloodOfSharesIsSubmittedOnceEach(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := start(t, 300*time.Millisecond, &devicetest.Fake{Rate: 26e9, Find: everyNonce}, &devicetest.Fake{Rate: 1e9, Find: everyNonce})
		r.offerClean(&testJob{target: flood, latency: 100 * time.Millisecond})
		stats := r.finish(t)

		slices.SortFunc(r.job.shares, func(a, b work.Share) int { return cmp.Compare(a.Nonce, b.Nonce) })
		for i, share := range r.job.shares {
			if share.Nonce != uint32(i) {
				t.Fatalf("share %d has nonce %d", i, share.Nonce)
			}
		}
		if n := stats.Shares.Accepted; n < 2048 || n > 8000 || uint64(n) != stats.Hashes || n != len(r.job.shares) {
			t.Errorf("%d hashes, %d shares submitted, %d accepted", stats.Hashes, len(r.job.shares), n)
		}
	})
}

func TestASilentPoolDelaysTheEndOnlyBriefly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := start(t, time.Second, &devicetest.Fake{Rate: 1e9, Find: everyNonce})
		r.offerClean(&testJob{target: flood, latency: time.Hour})
		stats := r.finish(t)
		if took := time.Since(r.job.arrived); took > 5*time.Second {
			t.Errorf("the run took %v", took)
		}
		if n := stats.Shares.Unanswered + stats.Shares.Withheld; uint64(n) != stats.Hashes {
			t.Errorf("%d of %d shares are accounted for", n, stats.Hashes)
		}
	})
}

func TestCandidatesAreJudgedOnTheWholeHash(t *testing.T) {
	// A real block's hash is small enough for ranges of full size to reach its nonce.
	block := vectors.Blocks("blake2s")[0]
	nonce := binary.LittleEndian.Uint32(block.Header[76:])
	justUnder := work.Target(block.Hash)
	binary.LittleEndian.PutUint64(justUnder[:], binary.LittleEndian.Uint64(justUnder[:])-1)

	for name, c := range map[string]struct {
		target            work.Target
		reported          uint32
		accepted, invalid int
	}{
		"equal to the target": {target: block.Hash, reported: nonce, accepted: 1},
		"near miss":           {target: justUnder, reported: nonce},
		"device fault":        {target: block.Hash, reported: nonce + 1, invalid: 1},
	} {
		synctest.Test(t, func(t *testing.T) {
			r := start(t, time.Second, &devicetest.Fake{Rate: 26e9, Find: func(_ family.Program, r device.Range) []uint32 {
				return slices.DeleteFunc([]uint32{c.reported}, func(n uint32) bool { return n-r.First >= r.Count })
			}})
			r.offerClean(&testJob{header: block.Header, headers: 1, target: c.target})
			stats := r.finish(t)
			complained := strings.Contains(r.log.String(), "does not validate on CPU!")
			if stats.Shares != (status.Shares{Accepted: c.accepted, Invalid: c.invalid}) || complained != (c.invalid > 0) {
				t.Errorf("%s: %+v\n%s", name, stats, r.log.String())
			}
		})
	}
}

func TestShareLinesAreCcminers(t *testing.T) {
	block := vectors.Blocks("blake2s")[0]
	nonce := binary.LittleEndian.Uint32(block.Header[76:])
	find := func(_ family.Program, r device.Range) []uint32 {
		return slices.DeleteFunc([]uint32{nonce}, func(n uint32) bool { return n-r.First >= r.Count })
	}
	for want, c := range map[string]struct {
		verdict work.Verdict
		hide    bool
	}{
		`accepted: 1/1 \(diff \d+\.\d+\), \d+\.\d\d GH/s \(yes!\)\n`:             {},
		`accepted: 1/1 \(100\.00%\), \S+ GH/s \(yay!!!\) solved: 1\n`:            {work.Verdict{Solved: true}, true},
		`accepted: 0/1 \(0\.00%\), \S+ GH/s \(booooo\)\n.* reject reason: low\n`: {work.Verdict{Outcome: work.Rejected, Reason: "low"}, true},
	} {
		synctest.Test(t, func(t *testing.T) {
			r := startWith(t, miner.Config{TimeLimit: time.Second, HideDifficulty: c.hide}, 0, &devicetest.Fake{Rate: 26e9, Find: find})
			r.offerClean(&testJob{header: block.Header, headers: 1, target: block.Hash, verdict: c.verdict})
			if r.finish(t); !regexp.MustCompile(want).MatchString(r.log.String()) {
				t.Errorf("the log lacks %s:\n%s", want, r.log.String())
			}
		})
	}
}

func TestAcceptedSharesImplyTheRate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// One hash in 16 is a share, so luck moves the sum of about 500 by under 5%.
		target := flood
		target[31] = 0x0f
		r := start(t, time.Second, &devicetest.Fake{Rate: 8000, Find: devicetest.Hash})
		r.offerClean(&testJob{target: target})
		stats := r.finish(t)
		if perShare := stats.AcceptedWork / float64(stats.Shares.Accepted); math.Abs(perShare-16) > 1e-6 || math.Abs(stats.ImpliedRate()/8000-1) > 0.15 {
			t.Errorf("a share stands for %g hashes, and they imply %g H/s", perShare, stats.ImpliedRate())
		}
	})
}

func TestAJobPicksItsProgramOrIsRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		jane, fake := devicetest.Algorithm(t, "scrypt-jane"), &devicetest.Fake{Rate: 1e6}
		r := start(t, time.Second, fake)
		r.Offer(jane, &testJob{header: slices.Repeat([]byte{0xff}, 80)})
		early := vectors.Scans(jane.Name)[0].Header
		r.Offer(jane, &testJob{header: early})
		if err := <-r.err; err != nil || len(fake.Ranges) == 0 || !slices.Equal(fake.Ranges[0].Header.Bytes, early) {
			t.Errorf("%d ranges, error %v", len(fake.Ranges), err)
		}
		for _, want := range []string{"This job cannot be mined: at the header's time, 4294967295", "Changing to the 'scrypt-jane:6' algorithm"} {
			if !strings.Contains(r.log.String(), want) {
				t.Errorf("the log lacks %q:\n%s", want, &r.log)
			}
		}
	})
}

func TestThePoolsBitsOfTheNonceAreKept(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fake := &devicetest.Fake{Rate: 1e9}
		r := start(t, time.Second, fake)
		r.Offer(blake2s, &testJob{fixedBits: 8, headers: 1, header: append(make([]byte, 79), 0x42)})
		err, next := <-r.err, uint32(0x42000000)
		for _, tried := range fake.Ranges {
			if tried.First != next {
				t.Fatalf("a range starts at %#x, not %#x", tried.First, next)
			}
			next += tried.Count
		}
		if err != nil || next != 0x43000000 {
			t.Errorf("the ranges end at %#x, error %v", next, err)
		}
	})
}
