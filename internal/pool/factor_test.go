package pool

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"adit/internal/device/devicetest"
	"adit/internal/work"
)

// How pools refuse a share that is too easy, given its difficulty.
var (
	nompRefusal       = func(d float64) string { return fmt.Sprintf(`"error":[23,"low difficulty share of %v"]`, d) }
	miningcoreRefusal = func(d float64) string {
		return fmt.Sprintf(`"error":{"code":23,"message":"low difficulty share (%v)"}`, d)
	}
	yiimpRefusal = func(float64) string { return `"result":false,"error":[26,"Low difficulty share",null]` }
)

// A luckyRig finds shares at random, as a rig of its rate would, without hashing.
type luckyRig struct {
	*world
	rate   float64
	random *rand.Rand
	nonce  uint32
	found  sync.Map // nonce to the difficulty at factor 1
}

func (w *world) luckyRig(rate float64, seed uint64) *luckyRig {
	return &luckyRig{world: w, rate: rate, random: rand.New(rand.NewPCG(seed, 0))}
}

// judgeBy makes the first pool take the shares that meet its difficulty under a factor.
func (r *luckyRig) judgeBy(factor float64, refusal func(float64) string, credit func()) {
	p := r.pools[0]
	p.with(func() {
		p.judge = func(share []string) string {
			nonce, _ := strconv.ParseUint(share[4], 16, 32)
			found, _ := r.found.Load(uint32(nonce))
			if difficulty := found.(float64) * factor; difficulty < 0.99*p.difficulty {
				return refusal(difficulty)
			}
			credit()
			return `"result":true`
		}
	})
}

// mineFor returns early if until, which may be nil, holds.
func (r *luckyRig) mineFor(d time.Duration, until func() bool) {
	for began := time.Now(); time.Since(began) < d && (until == nil || !until()); r.pass(step) {
		j := r.latest()
		if j == nil || j.Void() {
			continue
		}
		r.Observe(Hashing{Rate: r.rate})
		target := j.Target()
		expected := r.rate * step.Seconds() / target.ExpectedHashes()
		for arrival := r.random.ExpFloat64(); arrival < expected; arrival += r.random.ExpFloat64() {
			difficulty := work.Difficulty(target, 1) / (1 - r.random.Float64())
			r.nonce++
			r.found.Store(r.nonce, difficulty)
			go j.Submit(r.t.Context(), work.Share{Candidate: work.Candidate{Nonce: r.nonce}, Hash: work.TargetForDifficulty(difficulty, 1)})
		}
	}
	synctest.Wait()
}

func TestAPoolsFactorIsLearned(t *testing.T) {
	const lasting = 3 * time.Minute
	for name, c := range map[string]struct {
		algorithm       string
		factor          float64
		refusal         func(float64) string
		trials, refused int // at most
		every           float64
	}{
		"x16rv2 on Miningcore":        {"x16rv2", 4096, miningcoreRefusal, 0, 0, 0.1},
		"x16rv2 on yiimp":             {"x16rv2", 256, yiimpRefusal, 1, 0, 0.1},
		"groestl on Miningcore":       {"groestl", 4096, miningcoreRefusal, 0, 0, 0.1},
		"myr-gr at 4096":              {"myr-gr", 4096, miningcoreRefusal, 0, 0, 0.1},
		"myr-gr at 256":               {"myr-gr", 256, miningcoreRefusal, 1, 0, 0.1},
		"myr-gr on yiimp":             {"myr-gr", 1, yiimpRefusal, 1, 0, 0.1},
		"keccak on NOMP":              {"keccak", 256, nompRefusal, 0, 0, 0.1},
		"blake on NOMP":               {"blake", 256, nompRefusal, 0, 0, 0.1},
		"blakecoin on NOMP":           {"blakecoin", 256, nompRefusal, 0, 0, 0.1},
		"neoscrypt on NOMP":           {"neoscrypt", 32, nompRefusal, 0, 400, 0.3},
		"a lower one, with no quotes": {"x16r", 1, yiimpRefusal, 3, 200, 0.1}, // the trials vary with the order of the first refusals
		"a rounded difficulty":        {"skein", 1 / 1.4, yiimpRefusal, 3, 30, 0.1},
		"no known disagreement":       {"x11", 1, yiimpRefusal, 0, 0, 0.1},
	} {
		inWorld(t, name, 1, func(w *world) {
			w.configs[0].Algorithm, w.options.ProtocolDump = devicetest.Algorithm(w.t, c.algorithm), false
			rig, credited := w.luckyRig(work.TargetForDifficulty(1, c.factor).ExpectedHashes()/c.every, 1), 0
			rig.judgeBy(c.factor, c.refusal, func() { credited++ })
			w.start()
			rig.mineFor(lasting, nil)

			r := w.Status().Pools[0]
			if part := float64(credited) * c.every / lasting.Seconds(); part < 0.88 || r.Shares.Trial > c.trials || r.Shares.Rejected > c.refused || w.dials(0) != 1 {
				w.t.Errorf("%.2f of the work was credited; shares %v\n%s", part, r.Shares, w.logged())
			}
			if c.factor >= 1 && c.factor != w.configs[0].Algorithm.DifficultyFactor && c.refused != 200 {
				w.expectLog(fmt.Sprintf("has the difficulty factor %g;", c.factor), 1)
			}
		})
	}
}

func TestATrialIsNotRepeatedOnANewConnection(t *testing.T) {
	inWorld(t, "keccak on yiimp", 1, func(w *world) {
		w.configs[0].Algorithm = devicetest.Algorithm(w.t, "keccak")
		rig := w.luckyRig(1e8, 1)
		rig.judgeBy(128, yiimpRefusal, func() {})
		w.start()
		for range 3 {
			rig.mineFor(10*time.Second, nil)
			w.pools[0].become(healthy)
		}
		if got := w.Status().Pools[0].Shares; got.Trial != 1 || got.Rejected != 0 {
			w.t.Errorf("shares %v", got)
		}
	})
}

func TestAFactorFromTheUserIsKept(t *testing.T) {
	for name, factor := range map[string]float64{"a higher one": 4096, "a lower one": 128} {
		inWorld(t, name, 1, func(w *world) {
			w.configs[0].Algorithm, w.options.FixedFactor = devicetest.Algorithm(w.t, "x16rv2"), true
			rig := w.luckyRig(1e8, 1)
			rig.judgeBy(factor, nompRefusal, func() {})
			w.start()
			rig.mineFor(20*time.Second, nil)
			if got, want := w.latest().Target(), work.TargetForDifficulty(1, 256); got != want || w.Status().Pools[0].Shares.Trial > 0 {
				w.t.Errorf("the target is %v, not %v", got, want)
			}
		})
	}
}

func TestAPassingFaultOfThePoolLeavesNoWrongFactor(t *testing.T) {
	for seed := range uint64(10) {
		inWorld(t, fmt.Sprint("seed ", seed), 1, func(w *world) {
			w.options.ProtocolDump = false
			rig := w.luckyRig(2*(1<<32), seed)
			rig.judgeBy(1, yiimpRefusal, func() {})
			w.start()
			rig.mineFor(5*time.Second, nil)
			rig.judgeBy(0, func(float64) string { return `"result":false` }, nil)
			rig.mineFor(time.Duration(1+seed*5)*time.Second, nil)
			rig.judgeBy(1, yiimpRefusal, func() {})
			rig.mineFor(3*time.Minute, nil)
			if got := w.upstreams[0].factor.Present(); got > 1.05 {
				w.t.Errorf("the multiplier is %g:\n%s", got, w.logged())
			}
		})
	}
}
