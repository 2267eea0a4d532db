package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"adit/internal/cli/config"
	"adit/internal/device/cpu"
	"adit/internal/device/nvidia/nvml"
	"adit/internal/report"
	"adit/internal/rig/hardware"
)

func mustLoadSettings(t *testing.T, line string) *config.Settings {
	t.Helper()
	s, _, err := new(app).loadSettings(t.Context(), strings.Fields(line))
	if err != nil {
		t.Fatalf("%s: %v", line, err)
	}
	return s
}

func TestClockListsGoByPositionAndDoNotRepeat(t *testing.T) {
	d := mustLoadSettings(t, "--plimit 100W,70% --gpu-clock 1400,0,+90 --mem-clock ,-502 -d 3,2,1,0").Devices
	for position, want := range [][]hardware.Change{
		{{Setting: nvml.PowerLimit, Value: 100_000}, {Setting: nvml.CoreClock, Value: 1400}},
		{{Setting: nvml.PowerLimit, Value: 70, Percent: true}, {Setting: nvml.MemoryOffset, Value: -502}},
		{{Setting: nvml.CoreOffset, Value: 90}},
		nil,
	} {
		if got := cardChanges(d, position); !slices.Equal(got, want) {
			t.Errorf("position %d: %v", position, got)
		}
	}
}

func TestNamesAreLookedUp(t *testing.T) {
	s := mustLoadSettings(t, "-o stratum+tcp://a:1 -o stratum+tcp://b:1 --pool-algo SHA256 --cpu-path avx2")
	if pools := s.Pools; pools[0].Algorithm != nil || pools[1].Algorithm.Name != "sha256d" {
		t.Errorf("%+v", pools)
	}
	if named, unnamed := cpuPath(s.Devices), cpuPath(config.Devices{}); named != cpu.AVX2 || unnamed != cpu.Fastest {
		t.Errorf("paths %v and %v", named, unnamed)
	}
}

func TestAllowingEveryoneOpensTheAPI(t *testing.T) {
	for line, want := range map[string]string{
		"--api-allow 0/0": "0.0.0.0:4068 100", "--api-allow 10.0.0.0/8": "127.0.0.1:4068 100", "-b 10.0.0.2:5 --api-allow 0/0": "10.0.0.2:5 0",
	} {
		if server := apiServer(mustLoadSettings(t, line).API, "", nil, report.Log{}); fmt.Sprint(server.Address, server.SparePorts) != want {
			t.Errorf("%s: %+v, want %s", line, server, want)
		}
	}
}

func TestWrongNamesAreRefusedAtTheirPlaceWithoutThePassword(t *testing.T) {
	file := filepath.Join(t.TempDir(), "rig.conf")
	if err := os.WriteFile(file, []byte(`{"pools": [{"url": "stratum+tcp://a:1",`+"\n"+` "algo": "skien"}]}`), 0o600); err != nil {
		t.Fatal(err)
	}
	const url = "stratum+tcp://me:s3cret@a:1/s3cret?s3cret"
	for want, args := range map[string][]string{
		`rig.conf:2:10: "algo": `:      {"-c", file},
		"did you mean skein":           {"-o", url, "--pool-algo", "skien"},
		"--pool-algo: cannot be":       {"-o", url, "--pool-algo", url},
		"--cpu-path: unknown CPU path": {"--cpu-path", "sse"},
		"--cpu-path: cannot be":        {"--cpu-path", url},
		"is not an address":            {"--api-allow", "nobody"},
		"take no URL":                  {"--api-allow", url},
		"--api-groups take no URL":     {"--api-groups", url},
	} {
		_, _, err := new(app).loadSettings(t.Context(), args)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%q: error %v, want %q", args, err, want)
		}
	}
}
