package pool

import (
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"adit/internal/device/devicetest"
	"adit/internal/pool/client"
	"adit/internal/pool/dialect"
	"adit/internal/rig/status"
	"adit/internal/work"
)

func TestTheRecordOfAPool(t *testing.T) {
	inWorld(t, "after three shares", 1, func(w *world) {
		p := w.pools[0]
		p.difficulty, p.bits = 2, "1c00ffff"
		p.judge = func(share []string) string {
			return map[string]string{"00000003": `"error":[21,"job not found"]`, "00000001": `"result":true`, "00000002": `"result":true`}[share[4]]
		}
		w.configs[0].Name = "home\x1b"
		w.start()
		w.pass(time.Second)
		w.submit(1, 1)
		w.submit(2, 8)
		w.submit(3, 9)

		got := w.Status().Pools[0]
		if math.Abs(got.BestShare/256-1) > 0.01 {
			w.t.Errorf("best share %g", got.BestShare)
		}
		got.BestShare = 0
		want := status.Pool{
			Name: "home", URL: "stratum+tcp://pool0:3333", User: "me", Algorithm: "blake2s", State: status.PoolMining, MiningSeconds: 1,
			Job: "1", Height: 1, Difficulty: 2, NetworkDifficulty: 256, Extranonce2Size: 4, Extranonce2: "00000000",
			Shares: status.Shares{Accepted: 2, Late: 1}, Solved: 1, LastShare: time.Now(),
		}
		if got != want {
			w.t.Errorf("got\n%+v, want\n%+v", got, want)
		}
		w.expectLog("blake2s block 1, diff 256.000", 1)
	})
}

func TestLimits(t *testing.T) {
	inWorld(t, "rotate the pools, with their algorithms", 2, func(w *world) {
		w.configs[0].TimeLimit = 20 * time.Second
		w.configs[1].SharesLimit, w.configs[1].Algorithm = 2, devicetest.Algorithm(w.t, "skein")
		w.start()
		for range 3 {
			idle := w.pass(20*time.Second - step)
			w.await(0, 0)
			idle += w.await(1, step)
			w.submit(1, 0)
			idle += w.pass(time.Minute)
			w.latest()
			if name := w.algorithm.Name; name != "skein" || idle > 0 {
				w.t.Errorf("mining %s; nothing was hashed for %v", name, idle)
			}
			w.submit(2, 0)
			w.await(0, 0)
		}
	})
	inWorld(t, "leave the only working pool in use", 2, func(w *world) {
		w.configs[0].TimeLimit, w.pools[1].mood = 20*time.Second, refusing
		w.start()
		if idle := w.pass(2 * time.Minute); idle > 0 {
			w.t.Errorf("nothing was hashed for %v", idle)
		}
	})
	inWorld(t, "finish the only pool, but keep it connected", 1, func(w *world) {
		w.configs[0].TimeLimit = 1500 * time.Millisecond
		began := time.Now()
		w.start()
		<-w.Finished()
		if got := w.submit(1, 0); time.Since(began) != 1500*time.Millisecond || got.Outcome != work.Accepted {
			w.t.Errorf("finished after %v; the last share: %+v", time.Since(began), got)
		}
	})
}

func TestTheNetworksDifficulty(t *testing.T) {
	inWorld(t, "pauses and resumes", 1, func(w *world) {
		w.configs[0].MaxDifficulty, w.options.ResumeDifficulty = 300, 1
		w.start()
		for _, c := range []struct {
			bits string
			want status.PoolState
		}{{"1c00ffff", status.PoolMining}, {"1b00ffff", status.PoolPaused}, {"1c00ffff", status.PoolPaused}, {"1d00ffff", status.PoolMining}} {
			w.pools[0].bits = c.bits
			w.pools[0].newJob(false)
			if w.expectStates(c.want); (w.hashing() == 0) != (c.want == status.PoolMining) {
				w.t.Errorf("at %s pool %d is hashed for", c.bits, w.hashing())
			}
			w.pass(time.Second)
		}
		if r := w.Status().Pools[0]; r.PausedSeconds != 2 || r.MiningSeconds != 2 {
			w.t.Errorf("%+v", r)
		}
	})
	inWorld(t, "moves to a pool with another limit", 2, func(w *world) {
		w.configs[0].MaxDifficulty = 0.5
		w.start()
		w.await(1, 0)
	})
	inWorld(t, "does not swap two pools without end", 2, func(w *world) {
		w.configs[0].MaxDifficulty, w.configs[1].MaxDifficulty = 0.5, 0.25
		w.start()
		if idle := w.pass(3 * time.Minute); idle != 3*time.Minute || w.dials(0) > 3 {
			w.t.Errorf("idle for %v, with %d connections", idle, w.dials(0))
		}
	})
}

// fakeNode answers each method with fixed members.
type fakeNode map[string]string

func (n fakeNode) RoundTrip(r *http.Request) (*http.Response, error) {
	var method string
	if _, err := fmt.Fscanf(r.Body, `{"jsonrpc":"1.0","id":1,"method":%q`, &method); err != nil {
		return nil, err
	}
	recorder := httptest.NewRecorder()
	fmt.Fprintf(recorder, "{%s}", n[method])
	return recorder.Result(), nil
}

func TestNodes(t *testing.T) {
	noGetwork := fakeNode{"getwork": `"error":{"code":-32601,"message":"Method not found"}`}
	inWorld(t, "an unusable one ends the run", 1, func(w *world) {
		w.configs[0].URL, w.node = "node:8332", noGetwork
		w.start()
		if err := <-w.ended; !errors.Is(err, ErrUnusable) {
			w.t.Error(err)
		}
	})
	inWorld(t, "unless there is a backup", 2, func(w *world) {
		w.configs[0].URL, w.node = "node:8332", noGetwork
		w.start()
		w.await(1, 0)
	})
	inWorld(t, "the time to a block goes by the target and the rate", 1, func(w *world) {
		w.configs[0].URL = "node:8332"
		// One hash in 2^40 meets this target, which getwork gives little-endian.
		w.node = fakeNode{"getwork": fmt.Sprintf(`"result":{"data":"%0256x","target":"%s0000000000"}`, 0, strings.Repeat("ff", 27))}
		w.start()
		before := w.Status().Pools[0].BlockSeconds
		w.Observe(Hashing{Rate: 1 << 30})
		if got := w.Status().Pools[0].BlockSeconds; before != 0 || math.Abs(got-1024) > 1e-6 {
			w.t.Errorf("%g s with no rate, and then %g s", before, got)
		}
	})
	inWorld(t, "the network's rate pauses", 1, func(w *world) {
		w.configs[0].URL, w.configs[0].MaxRate = "node:8332", 1e9
		w.node = fakeNode{
			"getwork":       fmt.Sprintf(`"result":{"data":"%0256x","target":"%064x"}`, 0, 1),
			"getmininginfo": `"result":{"blocks":41,"networkhashps":2e9}`,
		}
		w.start()
		if r := w.Status().Pools[0]; r.State != status.PoolPaused || r.Height != 42 || r.NetworkRate != 2e9 || r.User != "" {
			w.t.Errorf("%+v", r)
		}
	})
}

func TestSwitching(t *testing.T) {
	inWorld(t, "makes a pool the preferred one", 3, func(w *world) {
		w.configs[1].Disabled = true
		w.start()
		for _, n := range []int{-1, 1, 3} {
			if w.Switch(n) == nil {
				w.t.Errorf("switched to pool %d", n)
			}
		}
		if err := w.SwitchNext(); err != nil || w.pass(time.Minute) > 0 {
			w.t.Error(err, w.logged())
		}
		w.expectStates(status.PoolStandby, status.PoolDisabled, status.PoolMining)
	})
	inWorld(t, "to a dead pool costs no hashing", 2, func(w *world) {
		w.pools[1].mood = mute
		w.start()
		if err := w.Switch(1); err != nil || w.pass(3*time.Minute) > 0 {
			w.t.Error(err, w.logged())
		}
		w.expectStates(status.PoolMining, status.PoolDown)
	})
	inWorld(t, "by URL keeps the password from other hosts", 2, func(w *world) {
		w.configs = w.configs[:1]
		w.start()
		if w.SwitchNext() == nil || w.SetURL("gopher://pool1:1") == nil {
			w.t.Error("switched to nowhere")
		}
		for _, url := range []string{"pool0:4444", "pool1:3333", "you:yours@pool1:3333", "you:yours@pool1:3333"} {
			if err := w.SetURL("stratum+tcp://" + url); err != nil || w.pass(time.Minute) > 0 {
				w.t.Error(err, w.logged())
			}
		}
		w.expectStates(status.PoolStandby, status.PoolStandby, status.PoolStandby, status.PoolMining)
		if got := fmt.Sprint(w.pools[0].logins, w.pools[1].logins); got != "[me:s3cret me:s3cret] [me: you:yours]" {
			w.t.Errorf("logins %s", got)
		}
	})
}

func TestSettingsThatCannotWorkAreRefusedAtOnce(t *testing.T) {
	skein, sia := devicetest.Algorithm(t, "skein"), devicetest.Algorithm(t, "sia")
	pool, node := Config{URL: "stratum+tcp://pool:1", Algorithm: skein}, Config{URL: "node:1", Algorithm: skein}
	for want, c := range map[string]struct {
		configs []Config
		options Options
	}{
		"no pool is enabled":           {configs: []Config{{URL: pool.URL, Algorithm: skein, Disabled: true}}},
		"pool 1: the pool's URL needs": {configs: []Config{pool, {URL: "stratum+tcp://pool", Algorithm: skein}}},
		"has no algorithm":             {configs: []Config{{URL: pool.URL}}},
		"sia cannot be mined solo":     {configs: []Config{{URL: node.URL, Algorithm: sia}}},
		"which --no-gbt forbids":       {[]Config{node}, Options{Options: client.Options{CoinbaseAddress: "a", NoGBT: true}}},
		"needs --coinbase-addr":        {[]Config{node}, Options{Options: client.Options{NoGetwork: true}}},
		"the proxy's scheme":           {[]Config{pool}, Options{Proxy: "ftp://proxy:1"}},
	} {
		if _, err := New(Plan{Pools: c.configs, Options: c.options, Dialects: dialect.All(nil)}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
