package main

import (
	"bufio"
	"context"
	"encoding/hex"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"adit/internal/algo"
	"adit/internal/algo/vectors"
)

// TestMain puts adit on PATH, so these tests run it as a user does.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"adit": main})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{Dir: "testdata/script", RequireExplicitExec: true})
}

// command is killed if it outlasts the test, or a time that only a hang reaches.
func command(t *testing.T, program string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stderr = t.Output()
	return cmd
}

// startReading starts cmd and returns its standard output.
func startReading(t *testing.T, cmd *exec.Cmd) *bufio.Scanner {
	t.Helper()
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() }) // the end of the test has killed it
	return bufio.NewScanner(stdout)
}

// mineUntil runs adit until its log has had n lines with the text, interrupts it, and returns the whole log.
func mineUntil(t *testing.T, n int, text string, args ...string) string {
	t.Helper()
	cmd := command(t, "adit", append(args, "-d", "cpu", "--cpu-threads", "1")...)
	var log strings.Builder
	for lines := startReading(t, cmd); lines.Scan(); {
		fmt.Fprintln(&log, lines.Text())
		if strings.Contains(lines.Text(), text) {
			if n--; n == 0 {
				if err := cmd.Process.Signal(os.Interrupt); err != nil {
					t.Fatal(err)
				}
			}
		}
	}
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 7 {
		t.Fatalf("adit ended with %v, not with the code of a signal:\n%s", err, log.String())
	}
	return log.String()
}

func TestDemoMinesAndSumsUpAfterASignal(t *testing.T) {
	log := mineUntil(t, 8, "(yes!)", "demo", "--time-limit", "0")
	for _, want := range []string{
		`1 miner thread started, using 'gostcoin' algorithm\.`,
		`Starting on stratum\+tcp://127\.0\.0\.1:\d+`,
		`gostcoin block [2-9], diff 65536\.000`,
		`accepted: 1/\d+ \(diff \d+\.\d+\), \d+\.\d\d [kM]?H/s \(yes!\)`,
		`Mean rate: .*`,
		`Shares: ([89]|\d\d+) accepted, 0 rejected, 0 invalid, \d+ stale, 0 unanswered`,
		`Clean job takeover: longest .*`,
		`Hashing began \d+\.\d\d s after launch`,
	} {
		if !regexp.MustCompile(`(?m)^\[\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\] ` + want + `$`).MatchString(log) {
			t.Errorf("the log lacks %s:\n%s", want, log)
		}
	}
}

func checkOutput(t *testing.T, want string, args ...string) {
	t.Helper()
	if got, err := command(t, "adit", args...).Output(); err != nil || string(got) != want {
		t.Errorf("adit %s: error %v, output\n%swant\n%s", args[:3], err, got, want)
	}
}

func checkFailure(t *testing.T, want string, args ...string) {
	t.Helper()
	cmd := command(t, "adit", args...)
	cmd.Stderr = nil
	if got, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != 1 || !strings.Contains(string(got), want) {
		t.Errorf("adit %s: %v, output\n%swant %s", args[:3], cmd.ProcessState, got, want)
	}
}

func TestHashPrintsTheKnownAnswers(t *testing.T) {
	for _, a := range algo.All() {
		if a.Sample().Dataset != nil {
			continue // see TestHashReadsAScratchpadFromAnywhere
		}
		if a.IsGenerated() {
			continue // see TestHashTakesAHeightAndPrintsTheMixDigest
		}
		rows := vectors.Pows(a.Name)
		for _, block := range vectors.Blocks(a.Name) {
			rows = append(rows, block.Pow)
		}
		if a.Usual().Info().Slow {
			rows = rows[:1]
		}
		args := []string{"hash", "-a", a.Name}
		var want strings.Builder
		for _, row := range rows {
			args = append(args, hex.EncodeToString(row.Header))
			fmt.Fprintf(&want, "%x\n", row.Hash)
		}
		checkOutput(t, want.String(), args...)
	}
}

// Each algorithm's cache takes a second or more, so these stand for the others.
func TestHashTakesAHeightAndPrintsTheMixDigest(t *testing.T) {
	for _, name := range []string{"kawpow", "ethash", "autolykos2"} {
		row := vectors.DatasetPows(name)[0]
		want := strings.TrimSpace(fmt.Sprintf("%x %x", row.Hash, row.Mix)) + "\n"
		checkOutput(t, want, "hash", "-a", name, "--height", fmt.Sprint(row.Height), hex.EncodeToString(row.Header))
	}
}

func TestScanPrintsTheKnownNonces(t *testing.T) {
	for _, row := range vectors.Scans("sha256d") {
		var want strings.Builder
		for _, nonce := range row.Nonces {
			fmt.Fprintln(&want, nonce)
		}
		checkOutput(t, want.String(), "scan", "-a", "sha256d", "-d", "cpu", "--header", hex.EncodeToString(row.Header),
			"--target", row.Target, "--first", fmt.Sprint(row.First), "--count", fmt.Sprint(row.Count))
	}
}
