package pool

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"adit/internal/device/devicetest"
	"adit/internal/rig/status"
	"adit/internal/work"
)

// adopt gives the manager some of the world's pools.
func (w *world) adopt(pools ...int) {
	w.t.Helper()
	plan := w.plan()
	plan.Pools = nil
	for _, n := range pools {
		plan.Pools = append(plan.Pools, w.configs[n])
	}
	usual := DefaultOptions(len(pools))
	plan.Options.Timeout, plan.Options.Retries = usual.Timeout, usual.Retries
	next, err := newManager(plan, w)
	if err != nil {
		w.t.Fatal(err)
	}
	w.Adopt(next)
	synctest.Wait()
}

func (w *world) expectCurrent(name string) {
	w.t.Helper()
	w.pass(step)
	if s := w.Status(); s.Pools[s.Current].Name != name || s.Pools[s.Current].State != status.PoolMining || w.latest().Void() {
		w.t.Errorf("%s is not mined: %+v\n%s", name, s, w.logged())
	}
}

func TestAdopt(t *testing.T) {
	inWorld(t, "an unchanged pool keeps its connection, its job and its score", 3, func(w *world) {
		w.start()
		w.submit(1, 1)
		job := w.latest()
		w.configs[0].Name = "renamed"
		for _, pools := range [][]int{{0}, {0, 2}, {0, 2, 1}} {
			w.adopt(pools...)
			w.pass(time.Minute)
		}
		w.expectCurrent("renamed")
		if w.latest() != job || w.dials(0) != 1 || w.Status().Pools[0].Shares.Accepted != 1 {
			w.t.Errorf("%d dials, %+v", w.dials(0), w.Status())
		}
	})

	inWorld(t, "another algorithm takes over with no gap, and the last shares are paid", 2, func(w *world) {
		w.start()
		old := w.latest()
		w.configs[1].Algorithm = devicetest.Algorithm(t, "skein")
		w.adopt(1)
		if idle := w.pass(time.Second); idle > 0 || w.algorithm.Name != "skein" || len(w.Status().Pools) != 1 {
			w.t.Errorf("idle for %v, then %+v", idle, w.Status())
		}
		if v := old.Submit(w.t.Context(), work.Share{}); v.Outcome != work.Accepted {
			w.t.Errorf("the last share: %+v", v)
		}
		w.pass(time.Minute)
		if !old.Void() || w.dials(0) != 1 || len(w.leaving) > 0 {
			w.t.Errorf("the old pool lingers, after %d dials", w.dials(0))
		}
	})

	inWorld(t, "a removed pool is mined only briefly, though the new one is down", 2, func(w *world) {
		w.start()
		w.pools[1].become(refusing)
		w.adopt(1)
		w.expectCurrent("pool0:3333")
		w.pass(handover + time.Second)
		if w.expectStates(status.PoolDown); !w.latest().Void() {
			w.t.Error("the removed pool is still mined")
		}
		w.adopt(0)
		w.expectCurrent("pool0:3333")
		if w.dials(0) != 1 {
			w.t.Errorf("a pool that came back at once was dialled %d times", w.dials(0))
		}
	})

	inWorld(t, "a new login is used at once", 1, func(w *world) {
		w.start()
		w.configs[0].User = "other"
		w.adopt(0)
		w.pass(step)
		w.pools[0].with(func() {
			if !slices.Equal(w.pools[0].logins, []string{"me:" + testPassword, "other:" + testPassword}) {
				w.t.Errorf("logins %q", w.pools[0].logins)
			}
		})
		if s := w.Status(); len(s.Pools) != 1 || s.Pools[0].User != "other" || s.Pools[0].State != status.PoolMining {
			w.t.Errorf("%+v", s)
		}
	})

	inWorld(t, "a switch holds until the first pool changes", 3, func(w *world) {
		w.start()
		if err := w.Switch(1); err != nil {
			w.t.Fatal(err)
		}
		w.adopt(0, 2, 1)
		w.expectCurrent("pool1:3333")
		w.adopt(2, 0, 1)
		w.expectCurrent("pool2:3333")
	})
}
