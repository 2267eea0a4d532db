package cli

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"adit/internal/algo/family"
	"adit/internal/device"
	"adit/internal/device/devicetest"
	"adit/internal/device/nvidia/nvml/nvmltest"
	"adit/internal/pool/localpool"
	"adit/internal/testenv"
)

// A configFile is one that a test rewrites.
type configFile struct {
	*testing.T
	path string
}

func newConfig(t *testing.T, format string, args ...any) configFile {
	f := configFile{t, filepath.Join(t.TempDir(), "rig.conf")}
	f.write(format, args...)
	return f
}

func (f configFile) write(format string, args ...any) {
	if err := os.WriteFile(f.path, fmt.Appendf(nil, format, args...), 0o600); err != nil {
		f.Fatal(err)
	}
}

func (r *running) reload(t *testing.T, want string) {
	t.Helper()
	if got := ask(r.api, "reload")(); !regexp.MustCompile(want).MatchString(got) {
		t.Fatalf("reload gives %q, want %s\n%s", got, want, r.String())
	}
}

func TestAReloadLeavesWhatIsUnchangedAlone(t *testing.T) {
	t.Parallel()
	var loads [2]atomic.Int32
	var cards []*devicetest.Fake
	for i := range loads {
		cards = append(cards, &devicetest.Fake{Rate: 1e4, Bus: i + 1, Find: devicetest.Hash, Before: func(c devicetest.Call, _ family.Program) error {
			if c == devicetest.Load {
				loads[i].Add(1)
			}
			return nil
		}})
	}
	first := fmt.Sprintf(`{"url": %q, "user": "me.{hostname}", "algo": "blake2s"}`, startPool(t, "blake2s", 512))
	second := fmt.Sprintf(`{"url": %q, "user": "me", "algo": "skein", "devices": [1]}`, startPool(t, "skein", 512))
	f := newConfig(t, `{"pools": [%s]}`, first)
	r := launch(t, these(cards...), nvmltest.Library{"0000:01:00.0": {}, "0000:02:00.0": {}}, "--api-remote -c "+f.path)
	await(t, ask(r.api, "threads"), `ACC=[1-9].*\|.*ACC=[1-9]`)
	host, _ := os.Hostname()
	await(t, ask(r.api, "pool"), "USER=me."+regexp.QuoteMeta(strings.Split(host, ".")[0])+";")

	for text, reason := range map[string]string{
		`{"pools": [` + first + `,,]}`: `rig\.conf:1:\d+`,
		`{"pools": []}`:                "names no pool",
		`{"algo": "randomx", "url": "stratum+tcp://127.0.0.1:1", "user": "me"}`: "not supported",
		`{"algo": "x11", "url": "stratum+tcp://pool.example:1"}`:                "has no user",
		`{"devices": "5", "pools": [` + first + `]}`:                            `CUDA device "5"`,
		`{"cert": "missing.pem", "pools": [` + first + `, ` + second + `]}`:     "missing.pem",
	} {
		f.write("%s", text)
		r.reload(t, `^fail\|REASON=.*`+reason)
	}

	web := testenv.FreeAddress(t)
	await(t, ask(r.api, "pause|1"), "^ok")
	f.write(`{"pools": [%s, %s], "plimit": "220W", "keep-clocks": true, "quiet": true, "http-bind": %q}`, first, second, web)
	r.reload(t, `^ok\|`)
	await(t, get(web, "/status"), `\[skein on 1\] paused: by the operator`)
	await(t, ask(r.api, "resume"), "^ok")
	await(t, ask(r.api, "threads"), `PLIM=220000;[^|]*ALGO=blake2s\|[^|]*ACC=[1-9][^|]*ALGO=skein\|`)
	await(t, r.String, "only when adit starts again: the options of output")

	f.write(`{"pools": [%s], "max-temp": 50}`, first)
	r.reload(t, `^ok\|`)
	await(t, r.String, `(?s)\[skein on 1\] Shares: [1-9]\d* accepted, 0 rejected, 0 invalid, 0 stale, 0 unanswered`)
	await(t, r.String, `GPU #0: temperature too high`)
	f.write(`{"pools": [%s]}`, first)
	r.reload(t, `^ok\|`)
	await(t, ask(r.api, "threads"), `KHS=[1-9].*\|.*KHS=[1-9].*THR=\d+\|`)
	if connections := strings.Count(r.String(), "Starting on"); loads[0].Load() != 1 || connections != 2 {
		t.Errorf("GPU #0 was loaded %d times, and %d connections made:\n%s", loads[0].Load(), connections, r.String())
	}
}

func TestCheckConfigMinesNothing(t *testing.T) {
	listener := testenv.Listen(t)
	f := newConfig(t, `{"algo": "x11", "user": "me", "pass": "s3cret", "url": "stratum+tcp://%s", "pools": [
		{"url": "stratum+tcp://pool.example:2", "algo": "skein", "devices": "cpu", "user": "me"}]}`, listener.Addr())
	untouched := &devicetest.Fake{Before: func(devicetest.Call, family.Program) error { t.Error("the card is used"); return context.Canceled }}
	output := check(t, these(untouched), "--check-config -c "+f.path, 0,
		"GPU #0: Fake Card (no hardware)\n  pool 0: x11 at ", "\n  pool 1: skein at stratum+tcp://pool.example:2 for me\nThe config is valid\n")
	if strings.Contains(output, "s3cret") {
		t.Error(output)
	}
	check(t, these(untouched), "--check-config -d 3 -c "+f.path, 4)
	check(t, these(untouched), "--check-config --log-file "+f.path+".d/log -c "+f.path, 3, "--log-file")
	f.write(`{"algo": "x12345", "url": "n:1"}`)
	check(t, noDriver, "--check-config -c "+f.path, 1, "unknown algorithm")
}

func TestNobodyIsMinedFor(t *testing.T) {
	const checking = "--check-config -a x11 "
	check(t, noDriver, checking+"-o stratum+tcp://pool.example:1", 1, "pool.example:1 has no user, so nobody would be paid; put -u WALLET")
	check(t, noDriver, checking+"-o stratum+tcp://192.0.2.1:1 --user=", 1, "has no user")
	check(t, noDriver, checking+"-o rpc:x@127.0.0.1:1 -o stratum+tcp://pool.example:1", 0, "has no user, so it is left out", "pool.example:1 (disabled)")
	for _, proxy := range []string{"127.0.0.1", "192.168.1.2", "[::1]", "proxy", "proxy.lan"} {
		check(t, noDriver, checking+"-o stratum+tcp://"+proxy+":1", 0, "nobody is paid unless it is a proxy")
	}
}

func TestAStuckReceiverDelaysNoMining(t *testing.T) {
	t.Parallel()
	var requests atomic.Int32
	stuck := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		requests.Add(1)
		<-t.Context().Done()
	}))
	t.Cleanup(stuck.Close)
	r := launch(t, finders(1), nil, "-a blake2s -u me --api-remote --notify-url "+stuck.URL+"/s3cret -o "+startPool(t, "blake2s", 256))
	await(t, func() string { return fmt.Sprint(requests.Load()) }, "1")
	accepted := strings.Count(r.String(), "yes!")
	await(t, r.String, fmt.Sprintf("accepted: %d/", accepted+10))
	ask(r.api, "quit")()
	if r.exit(); strings.Contains(r.String(), "s3cret") {
		t.Error(r.String())
	}
}

// usage is what a leak would raise.
type usage struct{ heapKiB, goroutines, descriptors int }

// leastUsage is the lowest of each figure over some time, since shares under way take goroutines and memory.
func leastUsage(over time.Duration) usage {
	least := usage{1 << 30, 1 << 30, 1 << 30}
	for began := time.Now(); time.Since(began) < over; time.Sleep(50 * time.Millisecond) {
		var m runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&m)
		open, _ := os.ReadDir("/proc/self/fd") // none on other systems
		least = usage{min(least.heapKiB, int(m.HeapAlloc>>10)), min(least.goroutines, runtime.NumGoroutine()), min(least.descriptors, len(open))}
	}
	return least
}

func TestManyReloadsAndSwitchesLeakNothingAndLoseNoShare(t *testing.T) {
	algorithms := []string{"blake2s", "blake2s", "skein", "sha256d"}
	var pools []*localpool.Pool
	for _, name := range algorithms {
		pools = append(pools, servePool(t, name, 32))
	}
	random := rand.New(rand.NewPCG(1, 2))
	entry := func(n int, user, devices string) string {
		return fmt.Sprintf(`{"url": "stratum+tcp://%s", "algo": %q, "user": %q, "devices": %q}`, pools[n].Address(), algorithms[n], user, devices)
	}
	usual := `{"pools": [` + entry(0, "me", "") + `]}`
	f := newConfig(t, "%s", usual)
	var cards []*devicetest.Fake
	for i := range 3 {
		cards = append(cards, &devicetest.Fake{Rate: 4e6, Bus: i + 1, Find: fewHashes, Forgets: true})
	}
	var log tallyingLog
	r := launchTo(t, &log, these(cards...), nvmltest.Library{"0000:01:00.0": {}}, "--api-remote -q -c "+f.path)
	await(t, ask(r.api, "summary"), `ACC=[1-9]`)

	shuffle := func(rounds int) {
		for round := range rounds {
			var entries []string
			for _, devices := range [][]string{{"", ""}, {"", "2", ""}, {"0", "1,2", "0"}, {"0", "1", "2"}, {"1", "1"}}[random.IntN(5)] {
				entries = append(entries, entry(random.IntN(len(pools)), fmt.Sprint("me", random.IntN(round+1)), devices))
			}
			f.write(`{"pools": [%s], "max-temp": %d}`, strings.Join(entries, ","), 80+random.IntN(2))
			r.reload(t, `^ok\|`)
			time.Sleep(15 * time.Millisecond)
			ask(r.api, fmt.Sprint("switchpool|", random.IntN(len(entries))))()
			time.Sleep(15 * time.Millisecond)
		}
		f.write("%s", usual)
		r.reload(t, `^ok\|`)
	}
	atStart := leastUsage(300 * time.Millisecond)
	shuffle(20) // which compiles each algorithm's check
	before := leastUsage(300 * time.Millisecond)
	shuffle(200)
	var after usage
	await(t, func() string { // removed pools stay connected for a few seconds
		after = leastUsage(300 * time.Millisecond)
		flat := after.goroutines <= atStart.goroutines+2 && after.descriptors <= atStart.descriptors && after.heapKiB <= before.heapKiB+1024
		return fmt.Sprintf("flat: %t, from %+v by %+v to %+v", flat, atStart, before, after)
	}, "^flat: true")
	ask(r.api, "quit")()
	r.exit()

	var judged localpool.Verdicts
	for _, p := range pools {
		v := p.Verdicts()
		judged.Accepted, judged.Invalid = judged.Accepted+v.Accepted, judged.Invalid+v.Invalid+v.Stale+v.Duplicate
	}
	t.Logf("from %+v by %+v to %+v; %d shares", atStart, before, after, judged.Accepted)
	if judged != (localpool.Verdicts{Accepted: log.accepted}) || log.accepted < 200 || len(log.losses) > 0 {
		t.Errorf("the pools count %+v, and the summaries %d accepted, with losses in %q", judged, log.accepted, log.losses)
	}
}

// fewHashes finds the shares among the first nonces of a range, so that a card can be fast enough for quick self-tests.
func fewHashes(p family.Program, r device.Range) []uint32 {
	r.Count = min(r.Count, 8)
	return devicetest.Hash(p, r)
}

// A tallyingLog adds up the summaries, and keeps no other line.
type tallyingLog struct {
	mu       sync.Mutex
	accepted int
	losses   []string
}

func (l *tallyingLog) Write(line []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if _, counts, ok := strings.Cut(string(line), "Shares: "); ok {
		var accepted int
		if _, err := fmt.Sscanf(counts, "%d accepted, 0 rejected, 0 invalid, 0 stale, 0 unanswered", &accepted); err != nil {
			l.losses = append(l.losses, counts)
		}
		l.accepted += accepted
	}
	return len(line), nil
}
