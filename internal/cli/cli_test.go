package cli

import (
	"bufio"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"adit/internal/cli/config"
	"adit/internal/device"
	"adit/internal/device/devicetest"
	"adit/internal/device/gpu"
	"adit/internal/device/nvidia/cuda"
	"adit/internal/device/nvidia/cuda/cudatest"
	"adit/internal/device/nvidia/nvml"
	"adit/internal/device/nvidia/nvml/nvmltest"
	"adit/internal/diskcache"
	"adit/internal/report"
	"adit/internal/testenv"
)

// fakeRigMark in its environment makes the test program adit itself, on two fake cards that print what is set on them.
const fakeRigMark = "ADIT_TEST_RIG"

func untunedGPUs() ([]device.Device, error) { return hostedGPUs(diskcache.Dir{}) }

func TestMain(m *testing.M) {
	if machine := cudatest.InheritedMachine(); machine != "" {
		os.Exit((&app{stdout: os.Stdout, stderr: os.Stderr, gpus: untunedGPUs, driver: machine.Cards, nvml: nvmltest.Library{}.Open}).main())
	}
	if slices.Contains(os.Args, driverName) {
		os.Exit(Main())
	}
	if os.Getenv(fakeRigMark) == "" {
		_ = flag.Set("test.parallel", "8") // these tests mostly wait; the command line is read later, and wins
		goleak.VerifyTestMain(m)
	}
	show := func(s nvml.Setting, value int) error {
		fmt.Fprintln(os.Stderr, "NVML:", s, value)
		return nil
	}
	os.Exit((&app{
		stdout: os.Stdout, stderr: os.Stderr, launched: time.Now(),
		gpus: these(&devicetest.Fake{Rate: 1e8, Bus: 1}, &devicetest.Fake{Rate: 1e8, Bus: 2}),
		nvml: nvmltest.Library{"0000:01:00.0": {OnSet: show}, "0000:02:00.0": {OnSet: show}}.Open,
	}).main())
}

type gpuList = func() ([]device.Device, error)

func noDriver() ([]device.Device, error)     { return nil, fmt.Errorf("loading: %w", cuda.ErrNoDriver) }
func brokenDriver() ([]device.Device, error) { return nil, errors.New("driver mismatch") }

func fakeGPUs(n int) gpuList {
	return func() (gpus []device.Device, _ error) {
		for i := range n {
			gpus = append(gpus, &devicetest.Fake{Index: i, Rate: 1e9})
		}
		return gpus, nil
	}
}

// check runs a command line, and looks for the texts in all that it prints.
func check(t *testing.T, gpus gpuList, line string, code int, want ...string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	var stdout, stderr strings.Builder
	got := (&app{stdout: &stdout, stderr: &stderr, gpus: gpus, nvml: nvmltest.Library{}.Open}).run(ctx, strings.Fields(line))
	output := stdout.String() + stderr.String()
	if got != code || slices.ContainsFunc(want, func(text string) bool { return !strings.Contains(output, text) }) {
		t.Errorf("adit %s: exit code %d, want %d and %q:\n%s", line, got, code, want, output)
	}
	return output
}

func TestTheCPUStandsInOnlyWhenThereIsNoDriver(t *testing.T) {
	const demo = "demo -a blake2s --time-limit 0.05"
	check(t, noDriver, demo, 0, "No NVIDIA driver is installed, so the CPU is used", "CPU: ")
	check(t, fakeGPUs(2), demo, 0, "2 miner threads started")
	check(t, brokenDriver, demo, 1, "driver mismatch; to use the CPU instead, add -d cpu")
	check(t, brokenDriver, demo+" -d cpu", 0, "1 miner thread started")
	check(t, fakeGPUs(0), demo, 1, "shows no GPU")
	check(t, fakeGPUs(2), demo+" -d 2", 4, `Non-existant CUDA device "2" among 2 GPUs`) //nolint:misspell // ccminer's words
	check(t, noDriver, demo+" -d 0", 4, "no NVIDIA driver")

	check(t, fakeGPUs(1), "devices", 0, "GPU #0: Fake Card (no hardware)\nCPU: ")
	check(t, noDriver, "devices", 0, "CPU: ", "No NVIDIA driver")
	check(t, brokenDriver, "devices", 1, "CPU: ", "driver mismatch")
}

func TestACardThatFailsAQueryIsNamed(t *testing.T) {
	gpus := func() ([]device.Device, error) {
		mute := &cudatest.Card{Properties: cuda.Properties{Fault: "CUDA error 999"}}
		return []device.Device{gpu.New(0, mute), &devicetest.Fake{Index: 1, Rate: 1e9}}, nil
	}
	check(t, gpus, "devices", 0, "GPU #0: Unknown card (CUDA error 999)\nGPU #1: Fake Card")
	check(t, gpus, "-n", 0, "GPU #0: SM 0.0 Unknown card", "GPU #1: SM 8.6")
	check(t, gpus, "bench -a blake2s --time-limit 0.01 -d 0", 1, "blake2s on GPU #0: CUDA error 999")
}

func TestVersionAndMistypedCommands(t *testing.T) {
	check(t, noDriver, "version", 0, "adit v"+version+"\n")
	check(t, noDriver, "vrsion", 1, `unknown command "vrsion"; did you mean "version"?`)
	for _, line := range []string{"status", "mine -a x11"} {
		check(t, noDriver, line, 1, "unknown command; 'adit --help' lists")
	}
}

func TestDeviceLists(t *testing.T) {
	for _, c := range []struct {
		options config.Devices
		want    string
	}{
		{config.Devices{}, "[0:0 1:0 2:0]"},
		{config.Devices{GPULimit: 2}, "[0:0 1:0]"},
		{config.Devices{Names: []string{"2", "CPU", "2", "0"}, Intensities: []float64{14.99, 7, 20, 31}}, "[2:32512 cpu:0 0:2147483648]"},
		{config.Devices{Names: []string{"fakecard#3", "E c"}, Intensities: []float64{20}}, "[2:1048576 0:1048576]"},
		{config.Devices{Names: []string{"card#4"}}, "[]"},
		{config.Devices{Names: []string{"", "0"}}, "[]"},
		{config.Devices{Names: []string{"-1"}}, "[]"},
	} {
		assignments, err := (&app{gpus: fakeGPUs(3)}).assignDevices(c.options, nil, report.Log{})
		var got []string
		for _, each := range assignments {
			got = append(got, fmt.Sprintf("%s:%d", each.Device.Info().ID(), each.FixedCount))
		}
		if fmt.Sprint(got) != c.want || errors.Is(err, errNoSuchDevice) != (c.want == "[]") {
			t.Errorf("%+v: got %v and error %v, want %s", c.options, got, err, c.want)
		}
	}
}

func TestAFailedSelfTestFailsTheCommand(t *testing.T) {
	oneBlind := func() ([]device.Device, error) {
		blind := func(device.Range, []uint32) ([]uint32, error) { return nil, nil }
		return []device.Device{&devicetest.Fake{Rate: 1e9}, &devicetest.Fake{Index: 1, Rate: 1e9, Tamper: blind}}, nil
	}
	const failure = "blake2s on GPU #1: self-test failed: missed nonce"
	check(t, noDriver, "selftest -a scrypt-jane:1,2,3,blake2s", 0, "scrypt-jane:1,2,3 ok", "blake2s      ok")
	check(t, oneBlind, "selftest -a blake2s", 1, "ok  GPU #0", failure, "1 of 2 runs failed")
	check(t, oneBlind, "bench -a blake2s --time-limit 0.05", 1, "H/s        failed", failure)
	check(t, oneBlind, "demo -a blake2s -d 1", 1, "GPU #1 is out of use: self-test failed", "no device is left")
}

func TestAFloodOfSharesFromTwoDevicesIsAccepted(t *testing.T) {
	gpus := these(&devicetest.Fake{Rate: 1e9, Find: devicetest.Hash}, &devicetest.Fake{Rate: 1e9, Find: devicetest.Hash})
	output := check(t, gpus, "-b 0 -a blake2s -i 8 --time-limit 0.2 -o "+startPool(t, "blake2s", 16), 0)
	if !regexp.MustCompile(`Shares: [1-9]\d* accepted, 0 rejected, 0 invalid, 0 stale, 0 unanswered`).MatchString(output) {
		t.Error(output)
	}
}

// scriptedPool answers each line of each connection with the next of its replies, hangs up after the last, and
// stops listening after the last connection.
func scriptedPool(t *testing.T, connections ...[]string) (address string) {
	listener := testenv.Listen(t)
	go func() {
		defer listener.Close()
		for _, replies := range connections {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			lines := bufio.NewScanner(conn)
			for _, reply := range replies {
				lines.Scan()
				fmt.Fprintln(conn, strings.ReplaceAll(reply, "ECHO", lines.Text()))
			}
			conn.Close()
		}
	}()
	return listener.Addr().String()
}

func TestALostPoolIsTriedAgainUntilTheRetriesAreUsedUp(t *testing.T) {
	t.Parallel()
	const subscribed = `{"id":1,"result":[null,"aa",4]}`
	job := fmt.Sprintf(`{"method":"mining.notify","params":["1","%064x","","",[],"20000000","1d00ffff","00000001",true]}`, 0)
	address := scriptedPool(t,
		[]string{subscribed, `{"id":2,"result":true}` + "\n" + job, `{"id":3,"result":true}`},
		[]string{subscribed, `{"id":2,"error":ECHO}`},
		[]string{"<html>"},
	)
	output := check(t, fakeGPUs(1), "-a blake2s -o stratum+tcp://me:s3cret@"+address+" -r 1 -R 1 -PD -b 0 s3cret", 2,
		"Ignoring 1 stray word", "Starting on stratum+tcp://"+address, `"params":["me","****"]`,
		"Stratum connection interrupted", "Stratum authentication failed", "...retry after 1 seconds",
		"Stratum connection failed: no usable reply to mining.subscribe", "giving up",
	)
	if strings.Contains(output, "s3cret") {
		t.Errorf("the password is in the output:\n%s", output)
	}
}
