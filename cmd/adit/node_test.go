package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"
)

// payoutAddress is a test-net address that nobody needs to own.
const payoutAddress = "myjTAK2teSpYKwunmjbJm84We6NDTgeDyh"

// overtaken matches a proposal that a found block came before, in Bitcoin Core's spelling and in btcd's.
var overtaken = regexp.MustCompile(`did not judge .*pre?vblk`)

// A node runs a regtest chain on loopback, with the RPC login u:p.
type node struct {
	t    *testing.T
	port string
}

func (n node) url() string { return "http://u:p@127.0.0.1:" + n.port }

func (n node) try(method string, params ...any) (json.RawMessage, error) {
	body, err := json.Marshal(map[string]any{"jsonrpc": "1.0", "id": 1, "method": method, "params": append([]any{}, params...)})
	if err != nil {
		return nil, err
	}
	response, err := http.Post(n.url(), "application/json", bytes.NewReader(body))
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

func (n node) call(method string, params ...any) json.RawMessage {
	n.t.Helper()
	result, err := n.try(method, params...)
	if err != nil {
		n.t.Fatal(err)
	}
	return result
}

// await repeats a call until it succeeds.
func (n node) await(method string, params ...any) json.RawMessage {
	n.t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
		if result, err := n.try(method, params...); err == nil {
			return result
		} else if time.Now().After(deadline) {
			n.t.Fatal(err)
		}
	}
}

// read decodes the result of a call.
func read[Result any](n node, method string, params ...any) (result Result) {
	n.t.Helper()
	if err := json.Unmarshal(n.call(method, params...), &result); err != nil {
		n.t.Fatal(err)
	}
	return result
}

// mineSolo runs adit until the node has taken some blocks, and checks that the chain is longer by those that adit counts.
func (n node) mineSolo(blocks int, algorithm, address string) (first, last int) {
	n.t.Helper()
	before := read[int](n, "getblockcount")
	log := mineUntil(n.t, blocks, "(yay!!!)", "-a", algorithm, "-o", n.url(), "--coinbase-addr", address, "-b", "0", "-r", "0", "-D")
	after := read[int](n, "getblockcount")
	found := fmt.Sprintf("Found block %d, hash %s", after, read[string](n, "getblockhash", after))
	if !strings.Contains(log, found) || strings.Count(log, "did not judge") > len(overtaken.FindAllString(log, -1)) {
		n.t.Errorf("the log lacks %q, or the node judged no proposal:\n%s", found, log)
	}
	if !strings.Contains(log, fmt.Sprintf("Shares: %d accepted, 0 rejected, 0 invalid", after-before)) || strings.Contains(log, "booooo") {
		n.t.Errorf("the chain grew by %d blocks:\n%s", after-before, log)
	}
	n.t.Logf("%d blocks were accepted", after-before)
	return before + 1, after
}

// expectRefusal checks that adit gives up on the node, and why.
func (n node) expectRefusal(want string, options ...string) {
	n.t.Helper()
	cmd := command(n.t, "adit", append(options, "-o", n.url(), "-d", "cpu", "-b", "0")...)
	cmd.Stderr = nil
	if output, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != 1 || !bytes.Contains(output, []byte(want)) {
		n.t.Errorf("exit code %d, and no %q in:\n%s", cmd.ProcessState.ExitCode(), want, output)
	}
}

// checkPayout checks whom a block pays, in the node's own words.
func (n node) checkPayout(height int, address string) {
	n.t.Helper()
	if block := n.call("getblock", n.call("getblockhash", height), 2); !bytes.Contains(block, []byte(`"`+address+`"`)) {
		n.t.Errorf("block %d does not pay %s: %s", height, address, block)
	}
}
