package pool

import (
	"errors"
	"strings"
	"testing"
	"time"

	"adit/internal/rig/status"
	"adit/internal/work"
)

func TestALinkThatDiesWithoutACloseIsNoticed(t *testing.T) {
	for name, meanwhile := range map[string]func(*world){
		"while idle":              func(*world) {},
		"with a share on its way": func(w *world) { go w.submit(1, 0) },
		"after half a line": func(w *world) {
			if _, err := w.pools[0].miners[0].Write([]byte(`{"method":"mining.no`)); err != nil {
				w.t.Error(err)
			}
		},
	} {
		inWorld(t, name, 1, func(w *world) {
			w.options.Timeout = 40 * time.Second
			w.pools[0].judge = func([]string) string { return "" }
			w.start()
			w.pools[0].with(func() { w.pools[0].mood = refusing })
			meanwhile(w)

			time.Sleep(39 * time.Second)
			w.expectStates(status.PoolMining)
			time.Sleep(2 * time.Second)
			w.expectStates(status.PoolDown)
			w.expectLog("Stratum connection interrupted: timed out", 1)
			if r := w.Status().Pools[0]; w.hashing() >= 0 || r.Disconnects != 1 || r.MiningSeconds != 40 {
				w.t.Errorf("hashing for pool %d; %+v", w.hashing(), r)
			}
			w.pools[0].recover()
			w.await(0, 30*time.Second)
		})
	}
}

func TestAPoolThatClosesTheConnectionIsDialledAgain(t *testing.T) {
	inWorld(t, "at once, even with no retries", 1, func(w *world) {
		w.options.Retries = 0
		w.start()
		for range 5 {
			w.pass(time.Minute)
			w.pools[0].become(healthy)
			w.await(0, 0)
		}
		w.expectLog("Stratum connection interrupted", 5)
	})
	inWorld(t, "for ever by default", 1, func(w *world) {
		w.start()
		w.pools[0].become(refusing)
		time.Sleep(time.Hour)
		w.pools[0].recover()
		w.await(0, 31*time.Second)
	})
	for m, dials := range map[mood]int{refusing: 3, badLogin: 3, garbling: 3, hugeExtranonce: 3, flapping: 3 + maxUnproven} {
		inWorld(t, "until the retries are used up on one that "+string(m), 1, func(w *world) {
			w.options.Retries = 2
			w.pools[0].mood = m
			w.start()
			if err := <-w.ended; !errors.Is(err, ErrGaveUp) || w.dials(0) != dials {
				w.t.Errorf("%v after %d tries", err, w.dials(0))
			}
			w.expectLog("...retry after 30 seconds", 2)
		})
	}
}

func TestAFirstAttemptThatStallsCountsAsAFailedTry(t *testing.T) {
	for m, c := range map[mood]struct {
		takes time.Duration
		cause string
	}{
		unresolvable: {0, "no such host"},
		unreachable:  {30 * time.Second, "no connection within 30 s"},
		mute:         {30 * time.Second, "no reply to mining.subscribe"},
		loginless:    {30 * time.Second, "no reply to mining.authorize"},
		jobless:      {300 * time.Second, "no job"},
	} {
		inWorld(t, string(m), 1, func(w *world) {
			w.options.Retries = 1
			w.pools[0].mood = m
			began := time.Now()
			w.start()
			if err := <-w.ended; !errors.Is(err, ErrGaveUp) || time.Since(began) != 2*c.takes+30*time.Second || w.dials(0) != 2 {
				w.t.Errorf("%v after %v and %d tries", err, time.Since(began), w.dials(0))
			}
			w.expectLog(c.cause, 2)
		})
	}
}

func TestThePreferredPoolIsReturnedToAfterAFailover(t *testing.T) {
	for _, m := range []mood{unresolvable, refusing, unreachable, mute, loginless, jobless, hugeExtranonce} {
		// The recovery falls at different points of a probe.
		for _, outage := range []time.Duration{40 * time.Second, 47 * time.Second, 55*time.Second + step} {
			inWorld(t, string(m), 2, func(w *world) {
				w.start()
				w.pools[0].become(m)
				w.await(1, 3*time.Minute)
				idle := w.pass(outage)
				w.expectStates(status.PoolDown, status.PoolMining)

				w.pools[0].recover()
				backupJob := w.latest()
				if idle += w.await(0, 30*time.Second); idle > 0 {
					w.t.Errorf("nothing was hashed for %v", idle)
				}
				if got := backupJob.Submit(w.t.Context(), work.Share{}); got.Outcome != work.Accepted {
					w.t.Errorf("the backup's last share: %+v", got)
				}
				w.pass(linger + 2*reviewInterval)
				w.expectStates(status.PoolMining, status.PoolStandby)
				w.expectLog("Switch to stratum pool 0: pool0:3333", 1)
				if s := w.Status(); !backupJob.Void() || s.Current != 0 || s.Pools[1].Shares.Accepted != 1 {
					w.t.Errorf("the backup's job is void: %t; %+v", backupJob.Void(), s)
				}
			})
		}
	}
}

func TestFailover(t *testing.T) {
	for _, m := range []mood{garbling, flapping} {
		inWorld(t, "leaves a pool that "+string(m), 2, func(w *world) {
			w.pools[0].mood = m
			w.start()
			w.await(1, 10*time.Second)
			if idle := w.pass(2 * time.Minute); idle > 0 {
				w.t.Errorf("nothing was hashed for %v", idle)
			}
		})
	}
	inWorld(t, "skips disabled pools, and climbs back one by one", 4, func(w *world) {
		w.options.Retries = -1
		w.configs[1].Disabled = true
		w.pools[0].mood, w.pools[2].mood = refusing, refusing
		w.start()
		w.await(3, 11*time.Second)
		w.expectStates(status.PoolDown, status.PoolDisabled, status.PoolDown, status.PoolMining)
		for _, n := range []int{2, 0} {
			w.pools[n].recover()
			w.await(n, 30*time.Second)
		}
		if w.dials(1) > 0 {
			w.t.Error("the disabled pool was dialled")
		}
	})
	inWorld(t, "outlasts the loss of every pool, and logs little", 2, func(w *world) {
		w.pools[0].mood, w.pools[1].mood = refusing, refusing
		w.start()
		time.Sleep(time.Hour)
		w.expectLog("] Stratum connection failed", 4)
		w.pools[1].recover()
		w.await(1, 30*time.Second)
	})
}

func TestClientReconnectKeepsTLS(t *testing.T) {
	inWorld(t, "to another port", 1, func(w *world) {
		w.configs[0].URL = "stratum+ssl://pool0:3333"
		w.start()
		w.pools[0].broadcast(`{"method":"client.reconnect","params":["pool0",80,5]}`)
		w.expectStates(status.PoolConnecting)
		time.Sleep(5 * time.Second)
		if w.dials(0) != 2 || w.pools[0].secureDials != 2 || w.hashing() != 0 {
			w.t.Errorf("%d of %d connections used TLS", w.pools[0].secureDials, w.dials(0))
		}
	})
	for name, allowed := range map[string]bool{"to another host, if allowed": true, "and the host by default": false} {
		inWorld(t, name, 2, func(w *world) {
			w.configs, w.options.AllowRedirect = w.configs[:1], allowed
			w.configs[0].URL = "stratum+ssl://pool0:3333"
			w.start()
			w.pools[0].broadcast(`{"method":"client.reconnect","params":["pool1",3333]}`)
			if moved := w.dials(1); (moved == 1) != allowed || w.pools[0].secureDials != 1+moved || w.hashing() != 0 {
				w.t.Errorf("the other host was dialled %d times, and TLS used %d times", moved, w.pools[0].secureDials)
			}
		})
	}
}

func TestAnAbsurdExtranonceEndsOnlyThatConnection(t *testing.T) {
	for params, cause := range map[string]string{
		`["aa",2147483647]`: "size must be from 0 to 32",
		`["aa",-1]`:         "size must be from 0 to 32",
		`["zz",4]`:          "not a hex string",
		`["` + strings.Repeat("00", 1000) + `",4]`:  "has 1000 bytes",
		`["` + strings.Repeat("00", 4<<20) + `",4]`: "longer than",
	} {
		inWorld(t, cause, 1, func(w *world) {
			w.start()
			w.pools[0].broadcast(`{"method":"mining.set_extranonce","params":` + params + `}`)
			w.expectStates(status.PoolDown)
			if got := w.Status().Pools[0].LastError; !strings.Contains(got, cause) || w.hashing() >= 0 {
				w.t.Errorf("the last error is %q", got)
			}
			w.await(0, 31*time.Second)
		})
	}
}
