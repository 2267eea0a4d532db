package main

import (
	"strings"
	"sync"
	"testing"

	"adit/internal/testenv"
)

func startBtcd(t *testing.T) node {
	n, dir := node{t, testenv.FreePort(t)}, t.TempDir()
	cmd := command(t, testenv.Program(t, "btcd"),
		"--regtest", "--nolisten", "--nodnsseed", "--notls", "--rpclisten=127.0.0.1:"+n.port, "--rpcuser=u", "--rpcpass=p",
		"--datadir="+dir, "--logdir="+dir, "--debuglevel=warn",
	)
	cmd.Env = []string{"HOME=" + dir}
	startReading(t, cmd)
	n.await("getblockcount")
	return n
}

func TestBtcdAcceptsSoloBlocks(t *testing.T) {
	n := startBtcd(t)

	// btcd gives no script for an address, so each kind takes its own path. Blocks 1 to 16 have a height of their own form.
	for address, blocks := range map[string]int{
		payoutAddress:                                  20,
		"2MzQwSSnBHWHqSAqtTVQ6v47XtaisrJa1Vc":          2,
		"bcrt1qw508d6qejxtdg4y5r3zarvary0c5xw7kygt080": 2,
	} {
		first, _ := n.mineSolo(blocks, "sha256d", address)
		n.checkPayout(first, address)
	}

	n.expectRefusal("not valid on its chain", "-a", "sha256d", "--coinbase-addr", "1A1zP1eP5QGefi2DMPTfTL5SLmv7DivfNa")
	n.expectRefusal("give --coinbase-addr", "-a", "sha256d")
}

func TestTwoRigsOnOneNodeCountEachBlockOnce(t *testing.T) {
	n := startBtcd(t)
	var logs [2]string
	var mining sync.WaitGroup
	for i := range logs {
		mining.Go(func() {
			logs[i] = mineUntil(t, 15, "(yay!!!)", "-a", "sha256d", "-o", n.url(), "--coinbase-addr", payoutAddress, "-b", "0")
		})
	}
	mining.Wait()
	log := logs[0] + logs[1]
	if grown := read[int](n, "getblockcount"); strings.Count(log, "(yay!!!)") != grown || strings.Count(log, " 0 rejected") != 2 {
		t.Errorf("the chain grew by %d blocks:\n%s", grown, log)
	}
}
