package cli

import (
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"adit/internal/algo/family"
	"adit/internal/device/devicetest"
	"adit/internal/device/nvidia/nvml"
	"adit/internal/device/nvidia/nvml/nvmltest"
	"adit/internal/diskcache"
	"adit/internal/testenv"
)

// A pricePage serves /api/status, and has a pool for each algorithm that it has offered.
type pricePage struct {
	t     *testing.T
	url   string
	ports map[string]string
	reply atomic.Pointer[string]
}

func newPricePage(t *testing.T) *pricePage {
	p := &pricePage{t: t, ports: map[string]string{}}
	p.reply.Store(new(""))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, *p.reply.Load()) }))
	t.Cleanup(server.Close)
	p.url = server.URL + "/api/status?key=hush"
	return p
}

// offer prices each algorithm in BTC a day for 1 GH/s. Keep them far apart, since a busy machine spoils short measurements.
func (p *pricePage) offer(prices map[string]float64) *pricePage {
	var entries []string
	for name, price := range prices {
		if p.ports[name] == "" {
			url := startPool(p.t, name, neverAShare)
			p.ports[name] = url[strings.LastIndexByte(url, ':')+1:]
		}
		entries = append(entries, fmt.Sprintf(`%q: {"port": %s, "fees": 0, "mbtc_mh_factor": 1000, "estimate_current": "%g", "actual_last24h": "%g"}`,
			name, p.ports[name], price, 1000*price))
	}
	p.reply.Store(new(`{"randomx": {}, ` + strings.Join(entries, ",") + "}"))
	return p
}

func (p *pricePage) options() string {
	return "-o stratum+tcp://127.0.0.1:{port} -u wallet --profit-url " + p.url
}

// hastyApp has a card of 1 GH/s, and reads the page every 3 s.
func hastyApp(t *testing.T) app {
	return app{gpus: fakeGPUs(1), nvml: nvmltest.Library{}.Open, disk: diskcache.Dir{Path: t.TempDir()}, haste: 20}
}

func awaitMining(t *testing.T, r *running, algorithm string) {
	t.Helper()
	await(t, func() string { return ask(r.api, "summary")() + r.String() }, `ALGO=`+algorithm+`;GPUS=1;KHS=[1-9]`)
}

func TestARigFollowsThePrices(t *testing.T) {
	t.Parallel()
	page := newPricePage(t).offer(map[string]float64{"blake2s": 100, "sha256": 1})
	r := launchApp(t, hastyApp(t), page.options())
	awaitMining(t, r, "blake2s")

	page.reply.Store(new("<html>"))
	await(t, r.String, "Mining on as before: .*not the JSON")
	awaitMining(t, r, "blake2s")

	page.offer(map[string]float64{"blake2s": 100, "sha256": 1, "keccak": 1e4})
	log := await(t, r.String, `Choosing keccak on 0, for .*: it has been paying more than blake2s`)
	awaitMining(t, r, "keccak")
	if strings.Count(log, "Measuring") != 2 || !strings.Contains(log, "Measuring 1 algorithm,") || strings.Contains(log, "hush") {
		t.Errorf("the log:\n%s", log)
	}
}

func TestADeadPortIsLeftForTheNextBest(t *testing.T) {
	t.Parallel()
	page := newPricePage(t)
	page.ports["blake2s"] = testenv.FreePort(t)
	r := launchApp(t, hastyApp(t), page.offer(map[string]float64{"blake2s": 1e4, "keccak": 100, "sha256": 1}).options())
	await(t, r.String, "Choosing keccak .*: blake2s cannot be mined there now")
	awaitMining(t, r, "keccak")
}

func TestEachGroupHasItsOwnChoice(t *testing.T) {
	t.Parallel()
	page, a := newPricePage(t).offer(map[string]float64{"blake2s": 100, "keccak": 1}), hastyApp(t)
	a.gpus = these(&devicetest.Fake{Rate: 1e9, Bus: 1}, unableTo("blake2s"))
	r := launchApp(t, a, page.options()+" -o stratum+tcp://127.0.0.1:{port} --pool-devices 1")
	await(t, r.String, "(?s)Choosing blake2s on 0,.*Choosing keccak on 1,")
	page.offer(map[string]float64{"blake2s": 100, "keccak": 1, "x11": 1e4})
	await(t, r.String, `\[x11 on 0\]`)
	await(t, r.String, `\[x11 on 1\]`)
}

func unableTo(algorithm string) *devicetest.Fake {
	return &devicetest.Fake{Rate: 1e9, Before: func(_ devicetest.Call, p family.Program) error {
		if p.Info().Name == algorithm {
			return os.ErrInvalid
		}
		return nil
	}}
}

func TestRatesAreMeasuredAtTheClocksOfMining(t *testing.T) {
	t.Parallel()
	page, a := newPricePage(t).offer(map[string]float64{"blake2s": 1}), hastyApp(t)
	var locked atomic.Int64
	a.gpus = these(&devicetest.Fake{Rate: 1e9, Bus: 1})
	a.nvml = nvmltest.Library{"0000:01:00.0": {OnSet: func(_ nvml.Setting, mhz int) error { locked.Store(int64(mhz)); return nil }}}.Open
	runProfit(t, a, "--profit-url "+page.url+" --gpu-clock 1400 --keep-clocks")
	if locked.Load() != 1400 {
		t.Errorf("the clock is %d", locked.Load())
	}
}

func TestAStartWhileThePageFails(t *testing.T) {
	t.Parallel()
	page, a := newPricePage(t), hastyApp(t)
	if r := launchApp(t, a, page.options()+" -r 0"); r.exit() != exitGaveUp {
		t.Errorf("with no retries:\n%s", r)
	}
	web := testenv.FreeAddress(t)
	waiting := launchApp(t, a, page.options()+" --http-bind "+web)
	await(t, get(web, "/healthz"), "^starting: cannot read the pool's prices")
	await(t, waiting.String, "Nothing is mined: .*the reply is empty")
	backed := launchApp(t, hastyApp(t), page.options()+" -a x11 -o "+startPool(t, "x11", neverAShare))
	awaitMining(t, backed, "x11")

	page.offer(map[string]float64{"blake2s": 1})
	awaitMining(t, waiting, "blake2s")
	awaitMining(t, backed, "blake2s")

	page.reply.Store(new(""))
	a.gpus = fakeGPUs(1)
	again := launchApp(t, a, page.options())
	awaitMining(t, again, "blake2s")
	if log := again.String(); !strings.Contains(log, "prices of an earlier run") || strings.Contains(log, "Measuring") {
		t.Errorf("the log:\n%s", log)
	}
}

func TestAReloadKeepsOrNarrowsTheChoice(t *testing.T) {
	t.Parallel()
	page, file := newPricePage(t).offer(map[string]float64{"blake2s": 100, "keccak": 1, "x11": 0}), filepath.Join(t.TempDir(), "adit.conf")
	allow := func(algorithms string) {
		if err := os.WriteFile(file, fmt.Appendf(nil, `{"profit-algos": %q}`, algorithms), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	allow("blake2s")
	r := launchApp(t, hastyApp(t), page.options()+" --api-remote -c "+file)
	awaitMining(t, r, "blake2s")
	for _, c := range []struct{ allowed, log, mined string }{
		{"blake2s", "The config is reloaded", "blake2s"},
		{"x11", "nothing has changed: the pool has a price for no algorithm", "blake2s"},
		{"keccak,x11", "Choosing keccak", "keccak"},
	} {
		allow(c.allowed)
		ask(r.api, "reload")()
		await(t, r.String, c.log)
		awaitMining(t, r, c.mined)
	}
	if log := r.String(); strings.Count(log, "Starting on") != 2 {
		t.Errorf("the log:\n%s", log)
	}
}

func runProfit(t *testing.T, a app, line string) (output string, ranking []rankedLine) {
	t.Helper()
	var stdout, stderr testenv.Buffer
	a.stdout, a.stderr, a.launched = &stdout, &stderr, time.Now()
	if code := a.run(t.Context(), strings.Fields("profit "+line)); code != exitOK {
		t.Fatalf("exit code %d: %s", code, &stderr)
	}
	for text := range strings.Lines(stdout.String()) {
		var l rankedLine
		if json.Unmarshal([]byte(text), &l) == nil {
			ranking = append(ranking, l)
		}
	}
	return stdout.String() + stderr.String(), ranking
}

func TestProfitRanksAndRemembers(t *testing.T) {
	t.Parallel()
	page, a := newPricePage(t).offer(map[string]float64{"blake2s": 1, "sha256": 100, "keccak": 1e4, "x11": 0}), hastyApp(t)
	a.gpus = these(unableTo("keccak"))
	line := "--profit-url " + page.url
	_, ranking := runProfit(t, a, line+" --json")
	if len(ranking) != 2 || ranking[0].Algorithm != "sha256d" || math.Abs(ranking[0].Profit/ranking[0].HashesPerSecond-100e-9) > 1e-15 {
		t.Fatalf("got %+v", ranking)
	}
	for options, want := range map[string]string{
		"":             "(?s)\nsha256 .*\nblake2s .*No estimate: x11\nNot for these devices: keccak\nThe page also has 1 algorithm that.*Measuring 1 algorithm,",
		" --remeasure": "Measuring 3 algorithms", " -i 20": "Measuring 3 algorithms", " --power-price 1": "takes both",
	} {
		output, _ := runProfit(t, a, line+options)
		await(t, func() string { return output }, want)
	}

	a.disk.Path = filepath.Join(os.DevNull, "cannot be made")
	if _, ranking = runProfit(t, a, line+" --json --profit-algos blake2s,x11"); len(ranking) != 1 {
		t.Errorf("with no cache: %+v", ranking)
	}
}

func TestMistakesWithTemplates(t *testing.T) {
	const page = " -u w --check-config --profit-url http://127.0.0.1:1/"
	for line, want := range map[string]string{
		"-o stratum+tcp://{algo}.pool.example:{port} -u w":             "needs --profit-url",
		"-a x11 -o stratum+tcp://pool.example:3333" + page:             "needs a pool whose URL has {algo} or {port}",
		"-o stratum+tcp://{algo}.example:{port}" + page:                "would let the page choose the host",
		"-o stratum+tcp://pool.example{algo}:1" + page:                 "would let the page choose the host",
		"-o http://pool.example:{port}" + page:                         "only a Stratum URL",
		"-a x11 -o stratum+tcp://pool.example:{port}" + page:           "leave out -a",
		"-o stratum+tcp://pool.example:{port} --pool-algo x11" + page:  "--profit-algos narrows",
		"-o stratum+tcp://pool.example:{port} --profit-algos x" + page: `unknown algorithm "x"`,
		"profit": "name the pool's page",
	} {
		check(t, fakeGPUs(1), line, exitFailure, want)
	}
	check(t, fakeGPUs(1), "-o stratum+tcp://{algo}.pool.example:{port}"+page, exitOK, "pool 0: undecided at stratum+tcp://{algo}.pool.example:{port} for w")
}
