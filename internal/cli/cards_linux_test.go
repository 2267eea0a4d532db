package cli

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"adit/internal/device/nvidia/cuda/cudatest"
)

// startOn runs adit on emulated cards, whose driver it hosts as it does the real one.
func startOn(t *testing.T, m cudatest.Machine, line string) *child {
	c := newChild(t, line)
	c.Env = append(c.Env, m.Variable())
	return c.start(t)
}

func (c *child) accepted(t *testing.T) int {
	const pattern = `;ACC=(\d+);`
	n, _ := strconv.Atoi(regexp.MustCompile(pattern).FindStringSubmatch(await(t, ask(c.api, "summary"), pattern))[1])
	return n
}

func awaitTrue(t *testing.T, what string, holds func() bool) {
	t.Helper()
	await(t, func() string { return fmt.Sprint(what, ": ", holds()) }, ": true$")
}

func isRunning(id int) bool {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", id))
	return err == nil && !strings.Contains(string(stat), ") Z ")
}

func TestARigMinesOnThroughTheFaultsOfItsCards(t *testing.T) {
	t.Parallel()
	const healthy, onceBad, alwaysBad, mute = 1, 0, 2, 3
	m := cudatest.NewMachine(t, 4)
	m.Always(t, alwaysBad, "719")
	m.Always(t, mute, cudatest.QueryFails)
	c := startOn(t, m, "-o "+startPool(t, "blake2s", 1024)+" -u worker")
	await(t, c.output, `GPU #3 is out of use: CUDA error 999`)
	await(t, c.output, `GPU #0: Emulator .* passed its self-test`)
	await(t, c.output, `GPU #1: Emulator .* passed its self-test`)
	awaitTrue(t, "shares", func() bool { return c.accepted(t) > 2 })

	before := c.accepted(t)
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		if err := syscall.Kill(m.Processes(healthy)[0], signal); err != nil {
			t.Fatal(err)
		}
	}
	m.Once(t, onceBad, "700")
	await(t, c.output, `(?s)GPU #0 failed, and restarts in 1 s: CUDA error 700.*GPU #0: Emulator [^\n]* passed its self-test`)
	if after := c.accepted(t); after < before {
		t.Errorf("%d shares became %d", before, after)
	}

	await(t, c.output, `GPU #2 failed, and restarts in 8 s`)
	await(t, c.output, `GPU #2 is out of use: measuring the card: CUDA error 719`)
	before = c.accepted(t)
	awaitTrue(t, "more shares", func() bool { return c.accepted(t) > before })
	if log := c.output(); strings.Contains(log, "GPU #1 failed") || strings.Count(log, "GPU #0 failed") != 1 || strings.Count(log, "Starting on") != 1 {
		t.Errorf("a fault has spread:\n%s", log)
	}
	for card, want := range map[int]int{healthy: 1, onceBad: 2, alwaysBad: 4, mute: 0} {
		if got := m.Processes(card); len(got) != want {
			t.Errorf("GPU #%d had processes %v, want %d", card, got, want)
		}
	}
}

func TestTheDriversProcessesEndWithAKilledMinerEvenIfHung(t *testing.T) {
	t.Parallel()
	m := cudatest.NewMachine(t, 2)
	m.Once(t, 0, cudatest.Hang)
	c := startOn(t, m, "--benchmark")
	awaitTrue(t, "one hangs and one mines", func() bool { return !m.Armed(0) && len(m.Processes(1)) > 0 })
	if err := c.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	awaitTrue(t, "both have ended", func() bool { return !slices.ContainsFunc(append(m.Processes(0), m.Processes(1)...), isRunning) })
}

func TestACardThatFailsAQueryIsNoErrorWhenLeftOut(t *testing.T) {
	t.Parallel()
	m := cudatest.NewMachine(t, 2)
	m.Always(t, 0, cudatest.QueryFails)
	c := startOn(t, m, "--benchmark --time-limit 0.1 --exit-on-device-loss -d 1")
	if code := c.exit(); code != 0 || strings.Contains(c.output(), "GPU #0") || !strings.Contains(c.output(), "GPU #1: Emulator") {
		t.Errorf("exit code %d:\n%s", code, c.output())
	}
}
