package main

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"adit/internal/algo/vectors"
	"adit/internal/testenv"
	"adit/internal/work"
)

// The longer extranonce1 leaves the miner only two bytes.
func TestZcashsVerifierAcceptsEveryShare(t *testing.T) {
	for _, extranonce1 := range []string{"0a0b0c0d", strings.Repeat("ab", 30)} {
		port := testenv.FreePort(t)
		stop := startJudge(t, command(t, testenv.Program(t, "foundation-node"), "testdata/zcash-pool.js", port, extranonce1))
		log := mineUntil(t, 3, "Sol/s (yes!)", "-a", "equi", "-o", "stratum+tcp://127.0.0.1:"+port, "-u", "rig.1", "-b", "0", "-r", "0")
		checkNoneRefused(t, stop(), log)
	}
}

func TestDemoSolvesEquihash(t *testing.T) {
	log := mineUntil(t, 2, "(yes!)", "demo", "-a", "equihash", "--time-limit", "0")
	if !regexp.MustCompile(`Mean rate: [\d.]+ Sol/s \(\d+ Sol/s\).*\n.*Shares: \d+ accepted, 0 rejected, 0 invalid`).MatchString(log) {
		t.Errorf("the log:\n%s", log)
	}
}

func TestScanPrintsARealBlocksSolution(t *testing.T) {
	block := vectors.Blocks("equihash")[3]
	nonce := binary.LittleEndian.Uint32(block.Header[136:])
	checkOutput(t, fmt.Sprintf("%d %x\n", nonce, block.Header[140:]), "scan", "-a", "equihash", "-d", "cpu",
		"--header", hex.EncodeToString(block.Header), "--target", work.Target(block.Hash).String(), "--first", fmt.Sprint(nonce), "--count", "1")
}

func TestHashSaysWhyAnEquihashHeaderIsBad(t *testing.T) {
	solved := vectors.Blocks("equihash")[3].Header
	for want, header := range map[string][]byte{
		"invalid Equihash solution: no collision":   slices.Concat([]byte{5}, solved[1:]),
		"has 1487 bytes with its solution, not 140": solved[:140],
	} {
		checkFailure(t, want, "hash", "-a", "equihash", hex.EncodeToString(header))
	}
}
