package pool

import (
	"errors"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"adit/internal/rig/status"
)

const shareHashes = 1 << 32 // at difficulty 1

// unpaying are the ways in which a pool sends jobs and pays for nothing, by what the status then says.
var unpaying = map[string]func(*fakePool){
	"refuses every share: Invalid share":   func(p *fakePool) { p.judge = answering(`"error":[25,"Invalid share",null]`) },
	"refuses every share: no reason given": func(p *fakePool) { p.judge = answering(`"result":false`) },
	"refuses every share: duplicate":       func(p *fakePool) { p.judge = answering(`"error":[22,"duplicate share"]`) },
	"refuses every share: low difficulty": func(p *fakePool) {
		random := rand.New(rand.NewPCG(1, 2))
		p.judge = func([]string) string { return nompRefusal(1e-10 / random.Float64()) }
	},
	"every share is stale":   func(p *fakePool) { p.judge = answering(`"error":[21,"job not found"]`) },
	"does not answer shares": func(p *fakePool) { p.judge = answering("") },
	"does not answer":        func(p *fakePool) { p.mood = deaf },
	"a share would take":     func(p *fakePool) { p.difficulty = 1e12 },
}

func answering(reply string) func([]string) string { return func([]string) string { return reply } }

func TestAPoolThatDoesNotPayIsLeftWithinAMinute(t *testing.T) {
	for cause, spoil := range unpaying {
		for _, sharesASecond := range []float64{0.3, 30} {
			inWorld(t, cause, 2, func(w *world) {
				w.options.ProtocolDump = false
				spoil(w.pools[0])
				w.start()
				rig := w.luckyRig(sharesASecond*shareHashes, 1)
				rig.mineFor(time.Minute, func() bool { return w.hashing() == 1 })
				w.await(1, 0)
				w.expectStates(status.PoolUnpaid, status.PoolMining)
				w.expectLog("connect timeout", 0)
				if got := w.Status().Pools[0]; !strings.Contains(got.LastError, cause) || got.Shares.Rejected > 2*maxRefusalsInRow {
					w.t.Errorf("%+v", got)
				}
			})
		}
	}
}

func TestAPoolThatDoesNotPayIsTriedEverMoreSeldomUntilItDoes(t *testing.T) {
	for _, pools := range []int{1, 2} {
		inWorld(t, "of "+strings.Repeat("I", pools), pools, func(w *world) {
			w.options.ProtocolDump = false
			w.pools[0].judge = answering(`"error":[22,"duplicate share"]`)
			w.start()
			rig := w.luckyRig(2*shareHashes, 1)
			rig.mineFor(10*time.Second, nil)
			rig.mineFor(20*time.Minute, func() bool { return w.Status().Pools[0].State != status.PoolUnpaid })
			if r := w.Status().Pools[0]; w.dials(0) < 4 || w.dials(0) > 8 || r.State != status.PoolUnpaid || r.MiningSeconds > 80 {
				w.t.Errorf("%d connections; %+v", w.dials(0), r)
			}
			w.pools[0].with(func() { w.pools[0].judge = answering(`"result":true`) })
			rig.mineFor(maxBackoff+10*time.Second, nil)
			if s := w.Status(); s.Current != 0 || s.Pools[0].State != status.PoolMining {
				w.t.Errorf("%+v", s)
			}
		})
	}
	inWorld(t, "or the retries are used up", 1, func(w *world) {
		w.options.Retries, w.pools[0].judge = 1, answering("")
		w.start()
		w.luckyRig(shareHashes, 1).mineFor(5*time.Minute, func() bool { return len(w.ended) > 0 })
		if err := <-w.ended; !errors.Is(err, ErrGaveUp) || w.dials(0) != 2 {
			w.t.Errorf("%v after %d connections", err, w.dials(0))
		}
	})
}

func TestAPoolThatPaysIsNotLeft(t *testing.T) {
	for name, c := range map[string]struct {
		sharesASecond float64
		refusal       string
		odds          float64
	}{
		"with one share in twenty refused":  {1, `"result":false`, 0.05},
		"with a third of them stale":        {0.2, `"error":[21,"job not found"]`, 0.33},
		"with one in twenty unanswered":     {0.2, "", 0.05},
		"with a share every twenty minutes": {1.0 / 1200, "", 0},
	} {
		inWorld(t, name, 2, func(w *world) {
			w.options.ProtocolDump = false
			random := rand.New(rand.NewPCG(3, 4))
			w.pools[0].judge = func([]string) string {
				if random.Float64() < c.odds {
					return c.refusal
				}
				return `"result":true`
			}
			w.start()
			w.luckyRig(c.sharesASecond*shareHashes, 1).mineFor(20*time.Minute, nil)
			if multiplier := w.upstreams[0].factor.Present(); w.dials(0) != 1 || w.dials(1) != 0 || multiplier > 1.05 {
				w.t.Errorf("the multiplier is %g:\n%s", multiplier, w.logged())
			}
		})
	}
}

func TestAPoolWhoseJobsCannotBeHashedIsLeft(t *testing.T) {
	inWorld(t, "for the backup", 2, func(w *world) {
		w.start()
		w.Observe(Hashing{Idle: true})
		w.await(1, time.Minute)
		w.expectStates(status.PoolUnpaid, status.PoolMining)
	})
	inWorld(t, "but not for nothing", 1, func(w *world) {
		w.start()
		w.Observe(Hashing{Idle: true})
		if idle := w.pass(5 * time.Minute); idle > 0 {
			w.t.Errorf("it was left for %v", idle)
		}
	})
}

func TestAPoolThatIsSlowToFailIsLeftWithinAMinute(t *testing.T) {
	for _, m := range []mood{unreachable, mute, loginless, jobless} {
		inWorld(t, string(m), 2, func(w *world) {
			w.pools[0].mood = m
			w.start()
			w.await(1, 32*time.Second)
			w.expectLog("Stratum connect timeout, failover...", 1)
		})
	}
}

func TestARefusedLoginIsTriedEverMoreSeldom(t *testing.T) {
	inWorld(t, "and named", 2, func(w *world) {
		w.pools[0].mood = badLogin
		w.start()
		w.pass(time.Hour)
		w.expectStates(status.PoolLoginRefused, status.PoolMining)
		if dials := w.dials(0); dials > 20 {
			w.t.Errorf("%d logins in an hour", dials)
		}
		w.pools[0].recover()
		w.await(0, maxBackoff)
	})
}
