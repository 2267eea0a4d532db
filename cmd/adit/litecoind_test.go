package main

import (
	"bytes"
	"testing"

	"adit/internal/testenv"
)

// startLitecoind returns a node whose block template has transactions, and so Merkle branches.
func startLitecoind(t *testing.T) node {
	n := node{t, testenv.FreePort(t)}
	startReading(t, command(t, testenv.Program(t, "litecoind"),
		"-regtest", "-datadir="+t.TempDir(), "-printtoconsole=0",
		"-connect=0", "-listen=0", "-dnsseed=0", "-dns=0", "-discover=0", "-listenonion=0",
		"-server", "-rpcbind=127.0.0.1", "-rpcallowip=127.0.0.1", "-rpcport="+n.port, "-rpcuser=u", "-rpcpassword=p",
		"-peertimeout=999999", "-fallbackfee=0.001", "-keypool=1",
	))
	n.await("getblockcount")

	n.call("createwallet", "test")
	const maturity = 100
	n.call("generatetoaddress", maturity+3, n.call("getnewaddress"))
	for range 3 {
		n.call("sendtoaddress", payoutAddress, 1)
	}

	// It makes no template without a peer, and a listener that says nothing counts as one.
	n.call("addnode", testenv.Listen(t).Addr().String(), "onetry")
	template := n.await("getblocktemplate", map[string][]string{"rules": {"segwit", "mweb"}})
	if !bytes.Contains(template, []byte(`"txid"`)) {
		t.Fatalf("the template has no transactions: %s", template)
	}
	return n
}

func TestLitecoindAcceptsSoloBlocks(t *testing.T) {
	n := startLitecoind(t)
	type block struct {
		Tx   []string
		MWEB map[string]any
	}
	blockAt := func(height int) block { return read[block](n, "getblock", n.call("getblockhash", height)) }

	// Every second hash is a block here, so it takes many to show that the hash is right.
	first, _ := n.mineSolo(20, "scrypt", payoutAddress)
	n.checkPayout(first, payoutAddress)
	if got := len(blockAt(first).Tx); got != 4 {
		t.Errorf("the first block has %d transactions", got)
	}

	// Blocks with a nonce of 0, half of the chain here, say nothing of the algorithm.
	n.call("generatetoaddress", 60, payoutAddress)
	n.expectRefusal("its chain is not mined with sha256d", "-a", "sha256d", "--coinbase-addr", payoutAddress)

	// MWEB begins with block 432, which must move coins into it.
	const lastPlain = 431
	n.call("generatetoaddress", lastPlain-read[int](n, "getblockcount"), payoutAddress)
	n.call("sendtoaddress", n.call("getnewaddress", "", "mweb"), 1)
	segwit := read[string](n, "getnewaddress", "", "bech32")
	first, last := n.mineSolo(2, "scrypt", segwit)
	n.checkPayout(last, segwit)
	if blockAt(first).MWEB == nil || blockAt(last).MWEB == nil {
		t.Errorf("blocks %d and %d lack MWEB data", first, last)
	}
}
