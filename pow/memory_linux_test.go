package pow_test

import (
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"adit/pow"
)

func peakMiB(t *testing.T) int {
	status, err := os.ReadFile("/proc/self/status")
	peak := regexp.MustCompile(`VmHWM:\s*(\d+) kB`).FindSubmatch(status)
	if peak == nil {
		t.Skip("no peak of memory is kept:", err)
	}
	kiB, _ := strconv.Atoi(string(peak[1]))
	return kiB >> 10
}

// It runs in a process of its own, whose peak no other test has raised.
func TestAFewHeadersTakeTheMemoryOfOne(t *testing.T) {
	if os.Getenv("POW_TEST_ALONE") == "" {
		alone := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		alone.Env = append(os.Environ(), "POW_TEST_ALONE=1")
		if output, err := alone.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
		return
	}
	const name, hashMiB = "scrypt:17", 32
	if err := pow.Prepare(name); err != nil {
		t.Fatal(err)
	}
	before := peakMiB(t)
	for _, count := range []int{1, 3} {
		if _, err := pow.SumAll(name, slices.Repeat([][]byte{genesis}, count)); err != nil {
			t.Fatal(err)
		}
		if grown := peakMiB(t) - before; grown > 2*hashMiB {
			t.Errorf("%d headers took %d MiB", count, grown)
		}
	}
}
