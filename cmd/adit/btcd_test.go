package main

import (
	"bytes"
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

	for want, options := range map[string][]string{
		"not valid on its chain": {"--coinbase-addr", "1A1zP1eP5QGefi2DMPTfTL5SLmv7DivfNa"},
		"give --coinbase-addr":   nil,
	} {
		cmd := command(t, "adit", append(options, "-a", "sha256d", "-o", n.url(), "-d", "cpu", "-b", "0")...)
		cmd.Stderr = nil
		if output, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != 1 || !bytes.Contains(output, []byte(want)) {
			t.Errorf("exit code %d, and no %q in:\n%s", cmd.ProcessState.ExitCode(), want, output)
		}
	}
}
