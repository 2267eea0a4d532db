package solo

import (
	"bytes"
	"context"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/btcsuite/btcd/chainhash/v2"
	"github.com/btcsuite/btcd/wire/v2"

	"adit/internal/device/devicetest"
	"adit/internal/pool/client"
	"adit/internal/work"
)

const commitment = "6a24aa21a9ede2f61c3f71d1defd3fa999dfa36953755c690689799962b48bebd836974e8cf9"

// templateWith is a current node's template. A key that is given again replaces the first.
func templateWith(members string) json.RawMessage {
	return json.RawMessage(fmt.Sprintf(`{"version":536870912,"rules":["csv","!segwit","taproot"],"previousblockhash":"%064x",`+
		`"transactions":[],"coinbaseaux":{},"coinbasevalue":5000000000,"curtime":1700000000,"bits":"207fffff","height":1000,`+
		`"default_witness_commitment":%q%s}`, 7, commitment, members))
}

// becomeCurrent makes a node that takes every block, and returns where it keeps the last.
func (n *node) becomeCurrent(members string) (submitted *[]byte) {
	submitted = new([]byte)
	n.client.CoinbaseAddress = "address"
	n.methods["validateaddress"] = returning(map[string]any{"isvalid": true, "scriptPubKey": "51"})
	n.methods["getblocktemplate"] = func(params []json.RawMessage) (any, *rpcError) {
		if !bytes.Contains(params[0], []byte(`"rules":["segwit","mweb"]`)) {
			return nil, &rpcError{-8, "getblocktemplate must be called with the segwit and mweb rule sets"}
		}
		return templateWith(members), nil
	}
	n.methods["submitblock"] = func(params []json.RawMessage) (any, *rpcError) {
		*submitted = hexParam(params[0])
		return nil, nil
	}
	return submitted
}

// mineBlock returns the block that the node got, and what follows its transactions.
func (n *node) mineBlock(submitted *[]byte) (block wire.MsgBlock, rest []byte) {
	n.t.Helper()
	n.start()
	job := n.job()
	n.expectSolved(submit(n.t.Context(), job, solve(job, 3, 0)))
	data := bytes.NewBuffer(*submitted)
	if err := block.Deserialize(data); err != nil {
		n.t.Fatal(err)
	}
	return block, data.Bytes()
}

func TestTheHeightIsEncodedAsNodesDemand(t *testing.T) {
	for height, want := range map[int]string{
		1: "51", 16: "60", 17: "0111", 127: "017f", 128: "028000", 255: "02ff00", 256: "020001",
		32767: "02ff7f", 32768: "03008000", 840000: "0340d10c", 8388608: "0400008000",
	} {
		withNode(t, "sha256d", func(n *node) {
			block, _ := n.mineBlock(n.becomeCurrent(fmt.Sprintf(`,"height":%d`, height)))
			if got := hex.EncodeToString(block.Transactions[0].TxIn[0].SignatureScript); !strings.HasPrefix(got, want+"10") {
				t.Errorf("height %d: script %s", height, got)
			}
		})
	}
}

func TestSegwitAndMWEB(t *testing.T) {
	for members, want := range map[string]string{
		"":                                 "2 outputs, witness true, then ",
		`,"rules":null`:                    "2 outputs, witness true, then ",
		`,"rules":["csv"]`:                 "2 outputs, witness false, then ",
		`,"default_witness_commitment":""`: "1 outputs, witness false, then ",
		`,"rules":["!segwit","!mweb"],"mweb":"abcd"`: "2 outputs, witness true, then 01abcd",
	} {
		withNode(t, "sha256d", func(n *node) {
			block, rest := n.mineBlock(n.becomeCurrent(members))
			coinbase := block.Transactions[0]
			if got := fmt.Sprintf("%d outputs, witness %t, then %x", len(coinbase.TxOut), coinbase.HasWitness(), rest); got != want {
				t.Errorf("%s: %s", members, got)
			}
			if block.Header.MerkleRoot != coinbase.TxHash() {
				t.Errorf("%s: the Merkle root is not the coinbase's id", members)
			}
		})
	}
}

func TestThePayoutAddressIsPaidByItsOwnKindOfScript(t *testing.T) {
	// The vectors of BIP 173 and BIP 350, and two well-known Bitcoin addresses.
	for address, c := range map[string]struct{ draft, want string }{
		"BC1QW508D6QEJXTDG4Y5R3ZARVARY0C5XW7KV8F3T4":                     {want: "0014751e76e8199196d454941c45d1b3a323f1433bd6"},
		"tb1qrp33g0q5c5txsp9arysrx4k6zdkfs4nce4xj0gdcccefvpysxf3q0sl5k7": {want: "00201863143c14c5166804bd19203356da136c985678cd4d27a1b8c6329604903262"},
		"bc1p0xlxvlhemja6c4dqv22uapctqupfhlxm9h8z3k2e72q4k9hcz7vqzk5jj0": {want: "512079be667ef9dcbbac55a06295ce870b07029bfcdb2dce28d959f2815b16f81798"},
		"3P14159f73E4gFr7JterCCQh9QjiTjiZrG":                             {"a914%x87", "a914e9c3dd0c07aac76179ebc76a6c78d4d67c6c160a87"},
		"1A1zP1eP5QGefi2DMPTfTL5SLmv7DivfNa":                             {"76a914%x88ac", "76a91462e907b15cbf27d5425399ebf6f0fb50ebb88f1888ac"},
	} {
		withNode(t, "sha256d", func(n *node) {
			submitted := n.becomeCurrent("")
			n.client.CoinbaseAddress = address
			n.methods["validateaddress"], n.methods["createrawtransaction"] = returning(map[string]bool{"isvalid": true}), draftPaying(c.draft)
			block, _ := n.mineBlock(submitted)
			if paid := block.Transactions[0].TxOut[0]; hex.EncodeToString(paid.PkScript) != c.want || paid.Value != 5000000000 {
				t.Errorf("%s: pays %d to %x", address, paid.Value, paid.PkScript)
			}
		})
	}
}

func TestAPayoutAddressThatCannotBePaidIsRefusedBeforeHashing(t *testing.T) {
	for want, spoil := range map[string]func(n *node){
		"not valid on its chain": func(n *node) { n.client.CoinbaseAddress = strings.Replace(gostAddress, "D2", "D3", 1) },
		"Method not found":       func(n *node) { delete(n.methods, "validateaddress") },
		"not laid out like":      func(n *node) { n.methods["createrawtransaction"] = returning("01000000" + "a0b1c2d3" + "0001") },
		"not a kind of address":  func(n *node) { n.methods["createrawtransaction"] = draftPaying("6a%.2x") },
	} {
		withNode(t, "gostcoin", func(n *node) {
			n.becomeGOSTcoin(0)
			n.client.CoinbaseAddress = gostAddress
			spoil(n)
			n.expectRefusal(want, true)
		})
	}
}

var unbuildable = map[string]string{
	`,"rules":["!segwit","!signet"]`:                                         `the rule "signet"`,
	`,"masternode":[{"payee":"X","amount":1}]`:                               `need "masternode"`,
	`,"masternodes":[{"script":"51","amount":1}]`:                            `need "masternodes"`,
	`,"fluxnode":{"payee": "X","amount":1}`:                                  `need "fluxnode"`,
	`,"coinbase_payload":"0200"`:                                             `need "coinbase_payload"`,
	`,"CommunityAutonomousAddress":"R"`:                                      `need "CommunityAutonomousAddress"`,
	`,"coinbasevalue":null,"coinbasetxn":{"data":"00"}`:                      "no coinbasevalue",
	`,"coinbaseaux":{"f":"` + strings.Repeat("00", 81) + `"}`:                "101 bytes",
	fmt.Sprintf(`,"transactions":[{"data":"0100000001","txid":"%064x"}]`, 1): "does not hash transactions as sha256d does",
}

func TestATemplateThatCannotBeBuiltIsRefusedBeforeHashing(t *testing.T) {
	for members, want := range unbuildable {
		withNode(t, "sha256d", func(n *node) {
			n.becomeCurrent(members)
			n.expectRefusal(want, true)
		})
	}
	withNode(t, "sha256d", func(n *node) { // demands that are empty, and rules that are optional
		n.mineBlock(n.becomeCurrent(`,"masternode":[ ],"superblock":[],"payee":"","founder":{},"fluxnode":{"payee":""},"rules":["new"]`))
	})
}

type roundTripFunc func(*http.Request) (*http.Response, error)

func (f roundTripFunc) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func TestANodesTroubleIsNamed(t *testing.T) {
	template := func(members string) func(*node) { return func(n *node) { n.becomeCurrent(members) } }
	answer := func(name string, m method) func(*node) { return func(n *node) { n.methods[name] = m } }
	getwork := func(m method) func(*node) {
		return func(n *node) { n.client.CoinbaseAddress, n.methods["getwork"] = "", m }
	}
	for want, c := range map[string]struct {
		spoil func(*node)
		final bool
	}{
		"getblocktemplate: needs the rule x (code -8)": {spoil: answer("getblocktemplate", failing(-8, "needs the rule x"))},
		"downloading blocks for ****":                  {spoil: answer("getblocktemplate", failing(-10, "downloading blocks for "+testPassword))},
		"validateaddress: Loading (code -28)":          {spoil: answer("validateaddress", failing(-28, "Loading"))},
		"leave out --coinbase-addr":                    {answer("getblocktemplate", failing(-32601, "Method not found")), true},
		"unimplemented (code -1); give --coinbase":     {getwork(failing(-1, "Command unimplemented")), true},
		"2 bytes of data":                              {spoil: getwork(returning(map[string]string{"data": "0000"}))},
		"refused the user name or the password":        {spoil: func(n *node) { n.client.Password = "wrong" }},
		"a hash has 2 hex digits":                      {spoil: template(`,"previousblockhash":"00"`)},
		"nBits 00000000":                               {spoil: template(`,"bits":"0"`)},
		"height or curtime is missing":                 {spoil: template(`,"height":0`)},
		"lacks its data or its id":                     {spoil: template(`,"transactions":[{}]`)},
		"no answer within 30 s": {spoil: func(n *node) {
			n.client.Transport = roundTripFunc(func(r *http.Request) (*http.Response, error) {
				<-r.Context().Done()
				return nil, context.Cause(r.Context())
			})
		}},
		"HTTP status 302": {spoil: func(n *node) {
			n.client.Transport = roundTripFunc(func(*http.Request) (*http.Response, error) {
				return &http.Response{StatusCode: http.StatusFound, Header: http.Header{"Location": {"/elsewhere"}}, Body: http.NoBody}, nil
			})
		}},
	} {
		withNode(t, "sha256d", func(n *node) {
			n.becomeCurrent("")
			c.spoil(n)
			n.expectRefusal(want, c.final)
		})
	}
}

func TestTheNodesVerdictOnABlock(t *testing.T) {
	for reason, want := range map[string]work.Outcome{"high-hash": work.Rejected, "duplicate": work.Rejected, "inconclusive": work.Late} {
		withNode(t, "sha256d", func(n *node) {
			n.becomeCurrent("")
			n.methods["submitblock"] = returning(reason)
			n.start()
			job := n.job()
			if got := <-submit(n.t.Context(), job, solve(job, 0, 0)); got != (work.Verdict{Outcome: want, Reason: reason}) || job.Void() != (want == work.Late) {
				t.Errorf("got %+v; void: %t", got, job.Void())
			}
		})
	}
}

func TestALongPollBringsANewBlockAtOnce(t *testing.T) {
	for noLongPoll, polls := range map[bool]int{false: 4, true: 10} {
		withNode(t, "sha256d", func(n *node) {
			n.client.NoLongPoll = noLongPoll
			n.becomeCurrent(`,"longpollid":"a"`)
			n.start()
			time.Sleep(95 * time.Second)
			if got := n.count("getblocktemplate"); got != polls {
				t.Errorf("%d polls, not %d", got, polls)
			}
			job := n.job()
			n.with(func() {
				n.methods["getblocktemplate"] = returning(templateWith(fmt.Sprintf(`,"longpollid":"b","previousblockhash":"%064x"`, 8)))
				n.endLongPolls()
			})
			if job.Void() == noLongPoll {
				t.Errorf("void is %t", job.Void())
			}
		})
	}
}

func FuzzNodeReplies(f *testing.F) {
	f.Add(fmt.Appendf(nil, `{"result":{"data":"%0256x","target":"%064x"}}`, 0, 1))
	f.Add([]byte(`{"result":null,"error":{"code":-9,"message":"no peers"}}`))
	f.Add(fmt.Appendf(nil, `{"result":%s}`, templateWith("")))
	for members := range unbuildable {
		f.Add(fmt.Appendf(nil, `{"result":%s}`, templateWith(members)))
	}
	c := &Client{Config: client.Config{Algorithm: devicetest.Algorithm(f, "sha256d")}}
	f.Fuzz(func(t *testing.T, body []byte) {
		check := func(w *blockWork, err error) {
			if err == nil && (len(w.header(0)) != headerSize || bytes.Equal(w.header(0), w.header(1))) {
				t.Errorf("headers %x and %x", w.header(0), w.header(1))
			}
		}
		if template := new(json.RawMessage); c.decode(http.StatusOK, body, template) == nil {
			check(c.fromTemplate(*template, []byte{0x51}))
		}
		if b := new(chainBlock); c.decode(http.StatusOK, body, b) == nil && b.Previous != nil && len(b.header()) != headerSize {
			t.Errorf("header %x", b.header())
		}
		if reply := new(getworkReply); c.decode(http.StatusOK, body, reply) == nil {
			check(c.fromGetwork(*reply))
		}
	})
}

func TestTheMerkleRootCoversAnyNumberOfTransactions(t *testing.T) {
	var listed []string
	for count := range 14 {
		withNode(t, "sha256d", func(n *node) {
			block, _ := n.mineBlock(n.becomeCurrent(`,"transactions":[` + strings.Join(listed, ",") + "]"))
			level, _ := block.TxHashes()
			for len(level) > 1 {
				var above []chainhash.Hash
				for i := 0; i < len(level); i += 2 {
					above = append(above, chainhash.DoubleHashH(append(level[i].CloneBytes(), level[min(i+1, len(level)-1)][:]...)))
				}
				level = above
			}
			if len(block.Transactions) != 1+count || block.Header.MerkleRoot != level[0] {
				t.Errorf("with %d transactions the block has %d, and the root %v for %v", count, len(block.Transactions), block.Header.MerkleRoot, level[0])
			}
		})
		tx := spending(wire.OutPoint{Index: uint32(count)}, nil)
		listed = append(listed, fmt.Sprintf(`{"data":"%x","txid":"%v","hash":"%064x"}`, serialized(tx), tx.TxHash(), 1))
	}
}
