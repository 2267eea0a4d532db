package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"adit/internal/testenv"
)

// verdicts is foundation-stratum's own count of the shares that it got.
type verdicts struct{ Valid, Stale, Invalid int }

// easyDifficulty gives one CPU thread about 40 shares a second, whether it runs AVX-512 or the interpreter.
func easyDifficulty(t *testing.T, algorithm string) float64 {
	var bench struct {
		Rate float64 `json:"hashes_per_second"`
	}
	line, err := command(t, "adit", "bench", "-a", algorithm, "-d", "cpu", "--cpu-threads", "1", "--time-limit", "0.2", "--json").Output()
	if err != nil || json.Unmarshal(line, &bench) != nil {
		t.Fatalf("bench printed %q, error %v", line, err)
	}
	return bench.Rate / 40 / (1 << 32)
}

// startFoundation returns the URL of a foundation-stratum pool, and a function that stops it.
func startFoundation(t *testing.T, node litecoind, algorithm string) (url string, stop func() verdicts) {
	port := freePort(t)
	cmd := command(t, testenv.Program(t, "foundation-node"), "testdata/foundation-pool.js",
		algorithm, fmt.Sprint(easyDifficulty(t, algorithm)), port, node.port, payoutAddress)
	stdin, err := cmd.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	lines := startReading(t, cmd)
	if !lines.Scan() || lines.Text() != "started" {
		t.Fatalf("the pool did not start: %q", lines.Text())
	}
	return "stratum+tcp://127.0.0.1:" + port, func() (v verdicts) {
		stdin.Close()
		if !lines.Scan() || json.Unmarshal(lines.Bytes(), &v) != nil {
			t.Fatalf("the pool gave no count: %q", lines.Text())
		}
		return v
	}
}

func TestFoundationStratum(t *testing.T) {
	testenv.Program(t, "foundation-node")
	node := startLitecoind(t)

	for _, algorithm := range []string{"sha256d", "skein"} {
		t.Run("accepts every share of "+algorithm, func(t *testing.T) {
			url, stop := startFoundation(t, node, algorithm)
			log := mineUntil(t, 50, "(yes!)", "-a", algorithm, "-o", url, "-u", "rig.1", "-p", "x", "-b", "0", "-r", "0")
			got := stop()
			t.Logf("the pool's count: %+v", got)
			summary := fmt.Sprintf("Shares: %d accepted, 0 rejected, 0 invalid, 0 stale, 0 unanswered", got.Valid)
			if got.Valid < 50 || got.Stale+got.Invalid > 0 || !strings.Contains(log, summary) {
				t.Errorf("the miner's log:\n%s", log)
			}
		})
	}

	t.Run("refuses shares that are too easy", func(t *testing.T) {
		url, stop := startFoundation(t, node, "sha256d")
		mineUntil(t, 5, "reject reason: low difficulty share", "-a", "sha256d", "-o", url, "-u", "rig.1", "-f", "4", "-r", "0")
		if got := stop(); got.Invalid < 5 {
			t.Errorf("the pool's count: %+v", got)
		}
	})
}
