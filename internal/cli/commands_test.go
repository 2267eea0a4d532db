package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"adit/internal/algo/family"
	"adit/internal/cli/config"
	"adit/internal/device"
	"adit/internal/device/devicetest"
	"adit/internal/device/gpu"
	"adit/internal/device/nvidia/cuda/cudatest"
	"adit/internal/device/nvidia/nvml/nvmltest"
	"adit/internal/report"
	"adit/internal/testenv"
)

func checkMatch(t *testing.T, text, pattern string) []string {
	t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(text)
	if match == nil {
		t.Fatalf("no match for %s in:\n%s", pattern, text)
	}
	return match
}

func TestBenchmarkEndsWithTheLinesThatScriptsRead(t *testing.T) {
	t.Parallel()
	output := check(t, these(&devicetest.Fake{Rate: 6e7}), "--algo=blake2s --benchmark --time-limit 3 -b 0 -q", 0)
	match := checkMatch(t, output, `(?s)\] Total: \d+\.\d\d MH/s\n.*\] Benchmark: (\d+\.\d\d MH/s)\n(\d+)\n$`)
	// A busy machine can only slow the fake.
	if rate, _ := strconv.ParseFloat(match[2], 64); report.Rate(rate, "H") != match[1] || rate > 6e7 || rate < 2e7 {
		t.Errorf("%s and %s, from a device of 60 MH/s", match[1], match[2])
	}
}

func TestExitCodes(t *testing.T) {
	mine := "-a blake2s -b 0 -o " + startPool(t, "blake2s", 512)
	finder := these(&devicetest.Fake{Rate: 3e4, Find: devicetest.Hash})
	check(t, finder, mine+" --shares-limit 2", 0, "accepted: 2/2")
	check(t, finder, "-a blake2s -b 0 -r 0 -o stratum+tcp://"+testenv.FreeAddress(t), 2, "Stratum connection failed")
	check(t, finder, mine+" --log-file "+t.TempDir(), 3, "--log-file")
	check(t, finder, mine+" -d 1", 4)
	check(t, noDriver, "-n", 1, "no NVIDIA driver")
	check(t, noDriver, "-V -u demo", 0, "adit v")
}

func TestCPUTestPrintsHashesOfZeros(t *testing.T) {
	t.Parallel()
	// From: head -c 80 /dev/zero | openssl sha256 -binary | openssl sha256
	output := check(t, noDriver, "--cputest", 0, "sha256d      4be7570e8f70eb093640c8468274ba759745a7aa2b7d25ab1e0421b259845014\n")
	if strings.Contains(output, "wildkeccak") || strings.Contains(output, "equihash") {
		t.Errorf("a header alone has no such hash:\n%s", output)
	}
}

func TestJSONLogsGoToTheFileAsWell(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	if err := os.WriteFile(path, []byte("{}\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	output := check(t, these(&devicetest.Fake{Rate: 3e4, Find: devicetest.Hash}),
		"-a blake2s -b 0 --shares-limit 1 --log-format json --log-file "+path+" -o "+startPool(t, "blake2s", 512), 0, `"device":"0","share":"accepted","difficulty":`)
	kept, err := os.ReadFile(path)
	if err != nil || !strings.HasPrefix(string(kept), "{}\n") || len(kept) != 3+len(output) {
		t.Errorf("error %v; the file has:\n%s", err, kept)
	}
	for line := range strings.Lines(output) {
		if !json.Valid([]byte(line)) {
			t.Errorf("not JSON: %s", line)
		}
	}
}

// profiled is a device whose chain takes 3 ns a nonce in one part and 1 ns in another.
type profiled struct {
	*devicetest.Fake
	device.Searcher
}

func (p profiled) Load(a family.Program) (_ device.Searcher, err error) {
	p.Searcher, err = p.Fake.Load(a)
	return p, err
}

func (profiled) Profile(r device.Range) ([]device.Part, error) {
	return []device.Part{{Stages: []string{"blake", "bmw"}, Time: 3 * time.Duration(r.Count)}, {Stages: []string{"echo"}, Time: time.Duration(r.Count)}}, nil
}

func TestBenchPrintsOneTableAndWhereTheTimeGoes(t *testing.T) {
	t.Parallel()
	gpus := func() ([]device.Device, error) {
		return []device.Device{profiled{Fake: &devicetest.Fake{Rate: 25e7}}, &devicetest.Fake{Index: 1, Rate: 25e7}}, nil
	}
	output := check(t, gpus, "bench -a blake2s,x16r --time-limit 0.05 --stages", 0, "[1/2] blake2s: ", "a fixed order of about the average cost",
		"x16r on GPU #0\n ns a hash   share  stages\n     3.000   75.0%  blake, bmw\n     1.000   25.0%  echo\n     4.000 ",
		"GPU #1: this device cannot time the stages")
	checkMatch(t, output, `Algorithm +GPU #0 +GPU #1\nblake2s( +\S+ MH/s){2}\nx16r( +\S+ MH/s){2} \*\n`)
	check(t, gpus, "bench -a x16r -d 0 --time-limit 0.05 --stages --json", 0, `"fixed_order":true,"parts":[{"stages":["blake","bmw"],"ns_per_hash":3,`)
}

func TestCapsOnlyLower(t *testing.T) {
	for asked, want := range map[int]int{48: 48, 227: 99} {
		card := gpu.New(0, cudatest.NewCard(86, 99<<10))
		a := &app{gpus: func() ([]device.Device, error) { return []device.Device{card}, nil }}
		if _, err := a.assignDevices(config.Devices{SharedBytes: asked << 10}, nil, report.Log{}); err != nil || card.Target.SharedBytes != want<<10 {
			t.Errorf("a cap of %d KiB gave %d bytes, error %v", asked, card.Target.SharedBytes, err)
		}
	}
	check(t, noDriver, "devices --cpu-path interpreter", 0, ", interpreter)")
	check(t, noDriver, fmt.Sprint("selftest -a blake2s --shared-memory ", 8), 1, "from 16 to 1024")
}

func TestBenchGivesThePowerOfTheCardsThatTellIt(t *testing.T) {
	t.Parallel()
	for option, want := range map[string]string{
		"":       `GPU #0 +Power +Efficiency +GPU #1\nblake2s +\S+ MH/s +200 W +\S+ kH/J +\S+ MH/s\n`,
		"--json": `"device":"0".*"watts":200,"hashes_per_joule":\d{6}[.}].*\n.*"device":"1".*"hashes_per_second":\d+}\n`,
	} {
		t.Run(option, func(t *testing.T) {
			t.Parallel()
			var out strings.Builder
			cards := these(&devicetest.Fake{Rate: 1e8, Bus: 1}, &devicetest.Fake{Rate: 1e8, Bus: 2})
			a := &app{stdout: &out, stderr: &out, gpus: cards, nvml: nvmltest.Library{"0000:01:00.0": {}}.Open}
			a.run(t.Context(), strings.Fields("bench -a blake2s --time-limit 1.5 "+option))
			checkMatch(t, out.String(), want)
		})
	}
}
