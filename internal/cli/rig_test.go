package cli

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"adit/internal/algo/family"
	"adit/internal/device"
	"adit/internal/device/devicetest"
	"adit/internal/device/nvidia/nvml/nvmltest"
	"adit/internal/pool/localpool"
	"adit/internal/rig/status"
	"adit/internal/testenv"
)

// await returns once get gives a text that matches the pattern.
func await(t *testing.T, get func() string, pattern string) string {
	t.Helper()
	want := regexp.MustCompile(pattern)
	for began := time.Now(); ; time.Sleep(10 * time.Millisecond) {
		text := get()
		if want.MatchString(text) {
			return text
		}
		if time.Since(began) > 30*time.Second {
			t.Fatalf("no match for %s in:\n%s", pattern, text)
		}
	}
}

// ask returns a function that sends a command to the API, and gives its reply or nothing.
func ask(address, command string) func() string {
	return func() string {
		conn, err := net.Dial("tcp", address)
		if err != nil {
			return ""
		}
		defer conn.Close()
		fmt.Fprintln(conn, command)
		reply, _ := io.ReadAll(conn)
		return string(reply)
	}
}

func get(address, path string) func() string {
	return func() string {
		client := http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
		response, err := client.Get("http://" + address + path)
		if err != nil {
			return ""
		}
		defer response.Body.Close()
		body, _ := io.ReadAll(response.Body)
		return string(body)
	}
}

// startPool returns the URL of a pool at which one hash in so many is a share.
func startPool(t *testing.T, algorithm string, hashes float64) string {
	return "stratum+tcp://" + servePool(t, algorithm, hashes).Address()
}

func servePool(t *testing.T, algorithm string, hashes float64) *localpool.Pool {
	return serve(t, localpool.Config{Algorithm: devicetest.Algorithm(t, algorithm), Difficulty: hashes / (1 << 32), JobInterval: time.Hour})
}

func serve(t *testing.T, c localpool.Config) *localpool.Pool {
	p, err := localpool.Listen(c)
	if err != nil {
		t.Fatal(err)
	}
	var serving sync.WaitGroup
	serving.Go(func() { p.Serve(t.Context()) })
	t.Cleanup(serving.Wait)
	return p
}

const neverAShare = 1e18

// silentPool accepts connections, in its backlog, and says nothing.
func silentPool(t *testing.T) string {
	return "stratum+tcp://" + testenv.Listen(t).Addr().String()
}

// A running is adit in this process, with its API on a free port.
type running struct {
	testenv.Buffer
	api  string
	exit func() int // waits
}

func launch(t *testing.T, gpus gpuList, cards nvmltest.Library, line string) *running {
	return launchTo(t, nil, gpus, cards, line)
}

// launchTo sends the output elsewhere, unless that is nil.
func launchTo(t *testing.T, output io.Writer, gpus gpuList, cards nvmltest.Library, line string) *running {
	return launchApp(t, app{stdout: output, gpus: gpus, nvml: cards.Open}, line)
}

func launchApp(t *testing.T, a app, line string) *running {
	r := &running{api: testenv.FreeAddress(t)}
	if a.stdout == nil {
		a.stdout = r
	}
	a.stderr, a.launched = a.stdout, time.Now()
	ctx, cancel := context.WithCancel(t.Context())
	r.exit = sync.OnceValue(func() int { return a.run(ctx, strings.Fields(line+" -b "+r.api)) })
	go r.exit()
	t.Cleanup(func() { cancel(); r.exit() })
	return r
}

func these(fakes ...*devicetest.Fake) gpuList {
	return func() (gpus []device.Device, _ error) {
		for i, fake := range fakes {
			fake.Index = i
			gpus = append(gpus, fake)
		}
		return gpus, nil
	}
}

func TestSlowStartUpDoesNotKeepTheAPIFromAnswering(t *testing.T) {
	stuck := func(t *testing.T) error { <-t.Context().Done(); return t.Context().Err() }
	for name, c := range map[string]struct {
		gpus            func(*testing.T) gpuList
		silent          bool
		summary, health string
	}{
		"while the driver starts": {
			gpus:    func(t *testing.T) gpuList { return func() ([]device.Device, error) { return nil, stuck(t) } },
			summary: `ALGO=blake2s;GPUS=0;KHS=0\.00;.*;UPTIME=\d+;`, health: "the devices are not found yet",
		},
		"while a kernel compiles": {
			gpus: func(t *testing.T) gpuList {
				return these(&devicetest.Fake{Rate: 1e9, Before: func(devicetest.Call, family.Program) error { return stuck(t) }})
			},
			summary: `GPUS=1;KHS=0\.00;`, health: "^starting: GPU #0 is loading",
		},
		"while the pool is silent": {
			gpus: func(*testing.T) gpuList { return fakeGPUs(1) }, silent: true, summary: `GPUS=1;KHS=0\.00;`, health: `^starting: connecting to 127\.0\.0\.1:\d+\n$`,
		},
		"and the rate needs no share": {
			gpus: func(*testing.T) gpuList { return fakeGPUs(1) }, summary: `KHS=[1-9]\d+\.\d\d;SOLV=0;ACC=0;`, health: "^ok",
		},
	} {
		t.Run(name, func(t *testing.T) {
			url, web := startPool(t, "blake2s", neverAShare), testenv.FreeAddress(t)
			if c.silent {
				url = silentPool(t)
			}
			r := launch(t, c.gpus(t), nil, "-a blake2s -o "+url+" --http-bind "+web)
			await(t, ask(r.api, "summary"), c.summary)
			await(t, get(web, "/healthz"), c.health)
		})
	}
}

func TestARigWithMixedCardsShowsAndPausesTheRightOne(t *testing.T) {
	gpus := these(&devicetest.Fake{Rate: 1e9, Bus: 0x2b}, &devicetest.Fake{Rate: 1e9, Bus: 1})
	check(t, gpus, "-n", 0, "GPU #0: SM 8.6 Fake Card @ 1695 MHz (MEM 9751), PCI 0000:2B:00.0\nGPU #1: ")

	hot := func(r status.Sensors) status.Sensors { r.Celsius = new(91); return r }
	cards := nvmltest.Library{"0000:01:00.0": {Index: 0}, "0000:2B:00.0": {Index: 1, Sense: hot}}
	r := launch(t, gpus, cards, "-a blake2s --benchmark -d 1,0 --max-temp 90 --plimit 220W --keep-clocks")
	await(t, ask(r.api, "threads"), `^GPU=1;BUS=1;[^|]*TEMP=60\.0;POWER=200000;[^|]*KHS=[1-9][^|]*KHW=[1-9][^|]*PLIM=220000;[^|]*\|`+
		`GPU=0;BUS=43;[^|]*TEMP=91\.0;[^|]*KHS=0\.00;[^|]*PLIM=300000;`)
	await(t, r.String, `GPU #0: temperature too high \(91 C\)`)
}

func TestNoReplyPageOrLogHoldsAPassword(t *testing.T) {
	web, log := testenv.FreeAddress(t), filepath.Join(t.TempDir(), "log")
	url := startPool(t, "blake2s", 512)
	withLogin := func(password string) string { return strings.Replace(url, "//", "//me:"+password+"@", 1) }
	r := launch(t, these(&devicetest.Fake{Rate: 3e4, Find: devicetest.Hash}), nil,
		"-a blake2s -DP --api-remote --log-file "+log+" --http-bind "+web+" -o "+withLogin("s3cret1")+" -o http://rpc:s3cret2@"+testenv.FreeAddress(t))
	await(t, r.String, `\(yes!\)`)
	await(t, ask(r.api, "seturl|"+withLogin("s3cret3")+"|"), `^ok\|`)
	await(t, ask(r.api, "seturl|nonsense://me:s3cret4@x"), `^fail\|`)

	var said strings.Builder
	for _, command := range []string{"summary", "threads", "pool|0", "pool|1", "pool|2", "hwinfo"} {
		said.WriteString(await(t, ask(r.api, command), `=.*\|`))
	}
	for _, path := range []string{"/status", "/history", "/metrics", "/healthz"} {
		said.WriteString(await(t, get(web, path), "."))
	}
	if await(t, ask(r.api, "quit"), `^bye\|`); r.exit() != 1 {
		t.Errorf("quit gave the exit code %d", r.exit())
	}
	kept, err := os.ReadFile(log)
	if all := said.String() + r.String() + string(kept); err != nil || strings.Contains(all, "s3cret") || !strings.Contains(string(kept), "the API's quit") {
		t.Errorf("error %v in:\n%s", err, all)
	}
}

func TestTheFilesPoolIsTheBackupEvenOnAnotherAlgorithm(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pools.conf")
	text := fmt.Sprintf(`{"algo": "x11", "shares-limit": 3, "pools": [{"url": %q, "user": "b", "algo": "skein"}]}`, startPool(t, "skein", 512))
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	r := launch(t, these(&devicetest.Fake{Rate: 3e4, Find: devicetest.Hash}), nil, "-c "+path+" -a blake2s -u a -o "+startPool(t, "blake2s", 512))
	await(t, r.String, `(?s)algo "blake2s" wins over the config file's algo "x11".*using 'blake2s'.*yes!.*Changing to the 'skein'.*passed its self-test`)
	await(t, ask(r.api, "pool|1"), `ALGO=skein;.*USER=b;SOLV=0;ACC=[1-9]\d*;REJ=0;`)
	await(t, ask(r.api, "threads"), `ACC=[1-9]\d*;REJ=0;HWF=0;`)
}
