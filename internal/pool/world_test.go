package pool

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"adit/internal/algo"
	"adit/internal/device/devicetest"
	"adit/internal/pool/dialect"
	"adit/internal/report"
	"adit/internal/rig/status"
	"adit/internal/work"
)

const testPassword = "s3cret"

// A world is a manager and its pools, poolN:3333, on synctest's clock and without sockets.
type world struct {
	*Manager
	t       *testing.T
	pools   []*fakePool
	configs []Config
	options Options
	node    http.RoundTripper
	sink    func(*algo.Algorithm, work.Job) // gets the jobs too
	ended   chan error

	mu        sync.Mutex
	log       strings.Builder
	job       work.Job
	algorithm *algo.Algorithm // of the job
}

func inWorld(t *testing.T, name string, pools int, test func(*world)) {
	t.Helper()
	t.Run(name, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			w := &world{t: t, options: DefaultOptions(pools), sink: func(*algo.Algorithm, work.Job) {}, ended: make(chan error, 1)}
			w.options.Log, w.options.ProtocolDump = report.NewLog(w, slog.LevelDebug), true
			for i := range pools {
				w.pools = append(w.pools, newFakePool())
				w.configs = append(w.configs, Config{
					URL: fmt.Sprintf("stratum+tcp://pool%d:3333", i), User: "me", Password: testPassword, Algorithm: devicetest.Algorithm(t, "blake2s"),
				})
			}
			t.Cleanup(func() { time.Sleep(2 * time.Second) }) // for a deaf pool to notice the end
			test(w)
			if shown := fmt.Sprintf("%s%+v", w.logged(), w.Status()); strings.Contains(shown, testPassword) {
				t.Errorf("the password is shown:\n%s", shown)
			}
		})
	})
}

func (w *world) plan() Plan {
	return Plan{Pools: w.configs, Options: w.options, Dialects: dialect.All(nil)}
}

func (w *world) start() {
	var err error
	if w.Manager, err = newManager(w.plan(), w); err != nil {
		w.t.Fatal(err)
	}
	go func() {
		w.ended <- w.Run(w.t.Context(), func(a *algo.Algorithm, j work.Job) {
			w.mu.Lock()
			w.job, w.algorithm = j, a
			w.mu.Unlock()
			w.sink(a, j)
		})
	}()
	synctest.Wait()
}

func (w *world) Plain(ctx context.Context, address string) (net.Conn, error) {
	var n int
	if _, err := fmt.Sscanf(address, "pool%d:", &n); err != nil || n >= len(w.pools) {
		return nil, errors.New("no such host")
	}
	p, m := w.pools[n], healthy
	p.with(func() { p.dials++; m = p.mood })
	switch m {
	case unresolvable:
		return nil, errors.New("no such host")
	case refusing:
		return nil, errors.New("connection refused")
	case unreachable:
		<-ctx.Done()
		return nil, ctx.Err()
	}
	near, far := net.Pipe()
	go p.serve(far, m)
	return near, nil
}

func (w *world) TLS(ctx context.Context, address string) (net.Conn, error) {
	w.pools[0].with(func() { w.pools[0].secureDials++ })
	return w.Plain(ctx, address)
}

func (w *world) Transport() http.RoundTripper { return w.node }

func (w *world) Write(line []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.log.Write(line)
}

func (w *world) logged() string {
	synctest.Wait()
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.log.String()
}

func (w *world) latest() work.Job {
	synctest.Wait()
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.job
}

// hashing is the pool whose job a miner would be hashing, or -1.
func (w *world) hashing() int {
	if j := w.latest(); j != nil && !j.Void() {
		return j.(*scoredJob).pool.index
	}
	return -1
}

const step = 100 * time.Millisecond

// pass lets time go by, with the pools sending a sign of life, and returns for how long there was nothing to hash.
func (w *world) pass(d time.Duration) (idle time.Duration) {
	for passed := time.Duration(0); passed < d; passed += step {
		if w.hashing() < 0 {
			idle += step
		}
		time.Sleep(step)
		if time.Now().UnixMilli()%10_000 == 0 {
			for _, p := range w.pools {
				p.broadcast(`{"method":"mining.ping"}`)
			}
		}
	}
	synctest.Wait()
	return idle
}

// await lets time go by until a pool is hashed for, and returns for how long none was.
func (w *world) await(pool int, within time.Duration) (idle time.Duration) {
	w.t.Helper()
	for began := time.Now(); w.hashing() != pool; idle += w.pass(step) {
		if time.Since(began) >= within {
			w.t.Fatalf("after %v pool %d is mined, not %d:\n%s", within, w.hashing(), pool, w.logged())
		}
	}
	return idle
}

// submit hands in a made-up share, whose hash is 2^zeros times as good as difficulty 1 needs.
func (w *world) submit(nonce uint32, zeros int) work.Verdict {
	share := work.Share{Candidate: work.Candidate{Nonce: nonce}}
	binary.LittleEndian.PutUint32(share.Hash[24:], 0xffff0000>>zeros)
	return w.latest().Submit(w.t.Context(), share)
}

func (w *world) expectLog(want string, times int) {
	w.t.Helper()
	if got := strings.Count(w.logged(), want); got != times {
		w.t.Errorf("the log has %q %d times, not %d:\n%s", want, got, times, w.logged())
	}
}

func (w *world) expectStates(want ...status.PoolState) {
	w.t.Helper()
	synctest.Wait()
	var got []status.PoolState
	for _, r := range w.Status().Pools {
		got = append(got, r.State)
	}
	if fmt.Sprint(got) != fmt.Sprint(want) {
		w.t.Errorf("the states are %v, not %v", got, want)
	}
}

// dials is how often the pool has been dialled.
func (w *world) dials(pool int) (n int) {
	synctest.Wait()
	w.pools[pool].with(func() { n = w.pools[pool].dials })
	return n
}
