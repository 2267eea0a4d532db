package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"testing"
	"time"

	"adit/internal/testenv"
)

// payoutAddress is a test-net address that nobody needs to own.
const payoutAddress = "myjTAK2teSpYKwunmjbJm84We6NDTgeDyh"

// A litecoind is a regtest node on loopback, with the RPC login u:p.
type litecoind struct {
	t    *testing.T
	port string
}

func listenOnLoopback(t *testing.T) net.Listener {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	return listener
}

func freePort(t *testing.T) string {
	listener := listenOnLoopback(t)
	defer listener.Close()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

// startLitecoind returns a node whose block template has transactions, and so Merkle branches.
func startLitecoind(t *testing.T) litecoind {
	node := litecoind{t, freePort(t)}
	startReading(t, command(t, testenv.Program(t, "litecoind"),
		"-regtest", "-datadir="+t.TempDir(), "-printtoconsole=0",
		"-connect=0", "-listen=0", "-dnsseed=0", "-dns=0", "-discover=0", "-listenonion=0",
		"-server", "-rpcbind=127.0.0.1", "-rpcallowip=127.0.0.1", "-rpcport="+node.port, "-rpcuser=u", "-rpcpassword=p",
		"-peertimeout=999999", "-vbparams=mweb:0:0", "-fallbackfee=0.001", "-keypool=1",
	))
	node.await("getblockcount")

	node.call("createwallet", "test")
	const maturity = 100
	node.call("generatetoaddress", maturity+3, node.call("getnewaddress"))
	for range 3 {
		node.call("sendtoaddress", payoutAddress, 1)
	}

	// It makes no template without a peer, and a listener that says nothing counts as one.
	node.call("addnode", listenOnLoopback(t).Addr().String(), "onetry")
	template := node.await("getblocktemplate", map[string][]string{"rules": {"segwit", "mweb"}})
	if !bytes.Contains(template, []byte(`"txid"`)) {
		t.Fatalf("the template has no transactions: %s", template)
	}
	return node
}

func (n litecoind) try(method string, params ...any) (json.RawMessage, error) {
	body, err := json.Marshal(map[string]any{"jsonrpc": "1.0", "id": 1, "method": method, "params": params})
	if err != nil {
		return nil, err
	}
	response, err := http.Post("http://u:p@127.0.0.1:"+n.port, "application/json", bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var reply struct{ Result, Error json.RawMessage }
	if err := json.NewDecoder(response.Body).Decode(&reply); err != nil || string(reply.Error) != "null" {
		return nil, fmt.Errorf("%s: %s %s", method, response.Status, reply.Error)
	}
	return reply.Result, nil
}

func (n litecoind) call(method string, params ...any) json.RawMessage {
	n.t.Helper()
	result, err := n.try(method, params...)
	if err != nil {
		n.t.Fatal(err)
	}
	return result
}

// await repeats a call until it succeeds.
func (n litecoind) await(method string, params ...any) json.RawMessage {
	n.t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
		if result, err := n.try(method, params...); err == nil {
			return result
		} else if time.Now().After(deadline) {
			n.t.Fatal(err)
		}
	}
}
