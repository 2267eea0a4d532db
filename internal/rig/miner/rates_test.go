package miner_test

import (
	"encoding/binary"
	"math"
	"strings"
	"testing"
	"time"

	"adit/internal/algo/family"
	"adit/internal/algo/vectors"
	"adit/internal/device"
	"adit/internal/device/devicetest"
	"adit/internal/rig/miner"
	"adit/internal/rig/status"
	"adit/internal/work"
)

func checkNear(t *testing.T, what string, got, want float64) {
	t.Helper()
	if math.Abs(got-want) > want/50 {
		t.Errorf("%s is %g, want %g", what, got, want)
	}
}

func TestRangesThatOutlastTheWindowHaveARate(t *testing.T) {
	for name, lanes := range map[string]uint32{"in turn": 1, "side by side": 8} {
		bubble(t, name, func(t *testing.T) {
			f := &fault{call: devicetest.Finish, strike: hang(t)}
			config := miner.Config{TimeLimit: 50 * time.Second, RateWindow: time.Second}
			r := startWith(t, config, 3*slow/lanes, &devicetest.Fake{Rate: slow, Lanes: int(lanes), Before: f.before})
			r.offerClean(&testJob{})
			time.Sleep(3250 * time.Millisecond)
			for range 60 {
				// As one range ends, those beside it are partly done and not yet counted.
				if rate := r.Rate(); math.Abs(rate/slow-1) > 0.02+0.004*float64(lanes-1) {
					t.Errorf("the rate is %g, want %g", rate, float64(slow))
				}
				checkNear(t, "the mean", r.Stats().MeanRate(), slow)
				time.Sleep(500 * time.Millisecond)
			}
			f.left.Store(1)
			time.Sleep(9 * time.Second)
			checkNear(t, "a hung device's rate", r.Rate(), 0)
			if mean := r.Stats().MeanRate(); mean > 0.9*slow {
				t.Errorf("the mean stays at %g", mean)
			}
			r.finish(t)
		})
	}
}

func TestAnOutageLowersTheMeansAndNotTheRateAfterIt(t *testing.T) {
	for name, halt := range map[string]func(*rig){
		"no job": func(r *rig) { r.job.void.Store(true) },
		"paused": func(r *rig) { r.SetPaused("0", "hot") },
	} {
		bubble(t, name, func(t *testing.T) {
			r := start(t, 50*time.Second, &devicetest.Fake{Rate: 500, Find: everyNonce})
			r.offerClean(&testJob{target: flood})
			<-r.Hashing()
			time.Sleep(10 * time.Second)
			halt(r)
			time.Sleep(30 * time.Second)
			stats := r.Stats()
			checkNear(t, "the rate", r.Rate(), 0)
			checkNear(t, "the mean", stats.MeanRate(), float64(stats.Hashes)/40)
			checkNear(t, "the implied rate", stats.ImpliedRate(), float64(stats.Shares.Accepted)/40)

			r.SetPaused("0", "")
			r.offerClean(&testJob{number: 1, target: flood})
			time.Sleep(3 * time.Second)
			checkNear(t, "the rate afterwards", r.Rate(), 500)
			final := r.finish(t)
			if time.Sleep(time.Minute); r.Stats() != final {
				t.Errorf("the figures move after the end: %+v", r.Stats())
			}
		})
	}
}

func TestTheMeansBelongToOneAlgorithm(t *testing.T) {
	bubble(t, "another algorithm", func(t *testing.T) {
		other, fake := devicetest.Algorithm(t, "sha256d"), &devicetest.Fake{Rate: 1000}
		fake.Find = func(a family.Program, r device.Range) []uint32 {
			if a == other.Usual() {
				return nil
			}
			return everyNonce(a, r)
		}
		r := start(t, 10*time.Second, fake)
		r.offerClean(&testJob{target: flood, latency: time.Second}) // so that verdicts come after the change
		<-r.Hashing()
		time.Sleep(2 * time.Second)
		r.offerClean(&testJob{algorithm: other, number: 1})
		if s := r.Stats(); r.Rate() != 0 || s.MeanRate() != 0 {
			t.Errorf("rate %g and mean %g are left over", r.Rate(), s.MeanRate())
		}
		s := r.finish(t)
		checkNear(t, "the mean", s.MeanRate(), 1000)
		if s.Algorithm != "sha256d" || s.Hashes > 8200 || s.ImpliedRate() != 0 || s.Shares.Accepted < 1024 {
			t.Errorf("%+v", s)
		}
	})
	bubble(t, "another program", func(t *testing.T) {
		selfTestOnly := func(a family.Program, r device.Range) []uint32 {
			if r.Count > 1 {
				return nil
			}
			return devicetest.Hash(a, r)
		}
		phi2, r := devicetest.Algorithm(t, "phi2"), start(t, 4*time.Second, &devicetest.Fake{Rate: slow, Find: selfTestOnly})
		for _, size := range []int{80, 144} {
			r.offerClean(&testJob{algorithm: phi2, header: make([]byte, size)})
			time.Sleep(2 * time.Second)
		}
		if s := r.finish(t); !s.Since.Equal(s.Began) || s.Hashes < 3.5*slow {
			t.Errorf("%+v", s)
		}
	})
}

func TestADistantPoolTakesAThousandSharesASecond(t *testing.T) {
	bubble(t, "300 ms", func(t *testing.T) {
		r := start(t, 10*time.Second, &devicetest.Fake{Rate: 1000, Find: everyNonce})
		r.offerClean(&testJob{target: flood, latency: 300 * time.Millisecond})
		checkNear(t, "the accepted shares", float64(r.finish(t).Shares.Accepted), 10_000)
	})
}

// mineOneShare mines a real block's header, with the verdict and the change of target that the job has.
func mineOneShare(t *testing.T, job *testJob) (miner.Stats, string) {
	block := vectors.Blocks("blake2s")[0]
	r := start(t, time.Second, &devicetest.Fake{Rate: 26e9, Find: func(_ family.Program, r device.Range) []uint32 {
		if nonce := binary.LittleEndian.Uint32(block.Header[76:]); nonce-r.First < r.Count {
			return []uint32{nonce}
		}
		return nil
	}})
	job.header, job.headers, job.target = block.Header, 1, block.Hash
	r.offerClean(job)
	return r.finish(t), r.log.String()
}

func TestLearningTheDifficultyFactorSpoilsNoFigure(t *testing.T) {
	for outcome, want := range map[work.Outcome]status.Shares{work.Trial: {Trial: 1}, work.NearMiss: {}} {
		bubble(t, "refused", func(t *testing.T) {
			s, log := mineOneShare(t, &testJob{verdict: work.Verdict{Outcome: outcome}})
			if s.Shares != want || s.Shares.Judged() != 0 || strings.Contains(log, "booooo") {
				t.Errorf("%v\n%s", s.Shares, log)
			}
		})
	}
	bubble(t, "accepted", func(t *testing.T) {
		s, _ := mineOneShare(t, &testJob{learned: &work.Target{31: 0x10}})
		checkNear(t, "the share's work", s.AcceptedWork, 16)
	})
}
