package solo

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"adit/internal/compiler/scalar"
	"adit/internal/device/devicetest"
	"adit/internal/work"
)

// ethereumBlock1 is the first block that was mined on Ethereum's main net.
func ethereumBlock1() map[string]string {
	const emptyTrie = "0x56e81f171bcc55a6ff8345e692c0f86e5b48e01b996cadc001622fb5e363b421"
	return map[string]string{
		"hash":       "0x88e96d4537bea4d9c05d12549907b32561d3bf31f45aae734cdc119f13406cb6",
		"parentHash": "0xd4e56740f876aef8c010b86a40d5f56745a118d0906a34e69aec8c0db1cb8fa3",
		"sha3Uncles": "0x1dcc4de8dec75d7aab85b567b6ccd41ad312451b948a7413f0a142fd40d49347",
		"stateRoot":  "0xd67e4d450343046425ae4271474353857ab860dbc0a1dde64b41b5cd3a532bf3",
		"mixHash":    "0x969b900de27b6ac6a67742365dd65f55a0526c41fd18e1b16f1a1215c2e66f59",
		"extraData":  "0x476574682f76312e302e302f6c696e75782f676f312e342e32",
		"miner":      "0x05a56e2d52c817161883f50c441c3228cfe54d9f", "nonce": "0x539bd4979fef1ec4",
		"transactionsRoot": emptyTrie, "receiptsRoot": emptyTrie, "logsBloom": "0x" + strings.Repeat("00", 256),
		"difficulty": "0x3ff800000", "number": "0x1", "gasLimit": "0x1388", "gasUsed": "0x0", "timestamp": "0x55ba4224",
	}
}

func ethWork(header, height int) method {
	return returning([]string{fmt.Sprintf("0x%064x", header), fmt.Sprintf("0x%064x", 0), "0x40000000", fmt.Sprintf("%#x", height)})
}

func withEthNode(t *testing.T, test func(n *node, first work.SourceJob)) {
	t.Helper()
	withNode(t, "etchash", func(n *node) {
		n.methods["eth_getWork"], n.methods["eth_submitWork"], n.methods["eth_syncing"] = ethWork(1, 7), returning(true), returning(false)
		n.start()
		test(n, n.job())
	})
}

func (n *node) change(name string, m method) {
	n.with(func() { n.methods[name] = m })
	time.Sleep(ethScanTime)
}

func TestGoEthereumsTranscript(t *testing.T) {
	transcript, err := os.ReadFile("testdata/go-ethereum.txt")
	if err != nil {
		t.Fatal(err)
	}
	given := regexp.MustCompile(`"result":(\[.*\])`).FindSubmatch(transcript)[1]
	good := regexp.MustCompile(`# good\n.*"params":(.*)}`).FindSubmatch(transcript)[1]
	withNode(t, "ethash", func(n *node) {
		n.methods["eth_getWork"] = returning(json.RawMessage(given))
		n.methods["eth_submitWork"] = func(params []json.RawMessage) (any, *rpcError) {
			sent, _ := json.Marshal(params)
			return string(sent) == string(good), nil
		}
		n.start()
		job := n.job()
		share := work.Share{Roll: uint64(-binary.LittleEndian.Uint32(headerOf(job, 0)[36:])), Candidate: work.Candidate{Nonce: 3}}
		header, _ := job.Header(share.Roll)
		program := n.client.Algorithm.Usual()
		share.Hash, share.Proof, err = program.Verify(scalar.Native, program.Info().Complete(header, share.Candidate))
		if err != nil || !job.Target().MetBy(share.Hash) || job.Facts(0).Height != 30001 {
			t.Errorf("hash %x, error %v, %+v", share.Hash, err, job.Facts(0))
		}
		n.expectSolved(submit(n.t.Context(), job, share))
		if got := job.Submit(n.t.Context(), share); got.Outcome != work.Withheld || !job.Void() {
			t.Errorf("a second block at the height: %+v", got)
		}
	})
}

func TestEthWorkIsOfferedOnceAndEndsWithItsHeight(t *testing.T) {
	withEthNode(t, func(n *node, first work.SourceJob) {
		if time.Sleep(time.Minute); len(n.jobs) > 0 {
			t.Error("the same work was offered again")
		}
		n.change("eth_getWork", ethWork(2, 7))
		if second := n.job(); first.Void() || second.Void() {
			t.Error("new transactions have voided a job")
		}
		n.change("eth_getWork", ethWork(3, 8))
		if third := n.job(); !first.Void() || third.Void() {
			t.Error("a new height has not voided just the older jobs")
		}
		n.change("eth_submitWork", returning(false))
		if got := first.Submit(n.t.Context(), work.Share{}); got.Outcome != work.Late {
			t.Errorf("%+v", got)
		}
	})
}

func TestAnEthBlockIsSentUntilTheNodeAnswers(t *testing.T) {
	withEthNode(t, func(n *node, job work.SourceJob) {
		n.with(func() { n.down = true })
		verdict := submit(n.t.Context(), job, work.Share{})
		time.Sleep(time.Minute)
		n.with(func() { n.down = false })
		n.expectSolved(verdict)
		if err := <-n.ended; !work.IsLost(err) {
			t.Errorf("the connection ended with %v", err)
		}
	})
}

func TestAnEthNodeThatCannotPayIsLeft(t *testing.T) {
	for want, cause := range map[string]func(*node, work.SourceJob){
		"catching up": func(n *node, _ work.SourceJob) {
			n.change("eth_syncing", returning(map[string]string{"currentBlock": "0x1"}))
		},
		"no mining work": func(n *node, _ work.SourceJob) {
			n.change("eth_getWork", failing(-32000, "no mining work available yet"))
		},
		"already has its block": func(n *node, j work.SourceJob) { n.expectSolved(submit(n.t.Context(), j, work.Share{})) },
		"refused 3 blocks in a row": func(n *node, j work.SourceJob) {
			n.change("eth_submitWork", returning(false))
			for range 3 {
				j.Submit(n.t.Context(), work.Share{})
			}
		},
	} {
		withEthNode(t, func(n *node, job work.SourceJob) {
			began := time.Now()
			cause(n, job)
			if err := <-n.ended; !strings.Contains(err.Error(), want) || time.Since(began) > 11*time.Second || !job.Void() {
				t.Errorf("after %v: %v, want %s", time.Since(began), err, want)
			}
		})
	}
}

func TestBadEthWorkIsRefused(t *testing.T) {
	zero := fmt.Sprintf("0x%064x", 0)
	for want, result := range map[string][]any{
		"is of no progpowz epoch":    {zero, fmt.Sprintf("0x%064x", 1), "0x10", "0x1"},
		"chain has a block":          {zero, zero, "0x10", "0xffffffffff"},
		"no height, which progpowz":  {zero, zero, "0x10"},
		"the target is zero":         {zero, zero, "0x0", "0x1"},
		"the header hash has 1 byte": {"0x01", zero, "0x10", "0x1"},
	} {
		withNode(t, "progpowz", func(n *node) {
			n.methods["eth_getWork"] = returning(result)
			n.expectRefusal(want, false)
		})
	}
	withNode(t, "ethash", func(n *node) {
		n.expectRefusal("its eth API", true)
		n.client.CoinbaseAddress = "0x01"
		if err := n.client.Check(); err == nil || !strings.Contains(err.Error(), "leave out --coinbase-addr") {
			t.Errorf("an address that would not be paid: %v", err)
		}
	})
}

func TestAnEthChainOfAnotherAlgorithmIsRefused(t *testing.T) {
	withNode(t, "ethash", func(n *node) {
		block := ethereumBlock1()
		n.methods["eth_getWork"], n.methods["eth_getBlockByNumber"] = ethWork(1, 2), returning(block)
		n.start()
		n.job()
	})
	withNode(t, "progpowz", func(n *node) {
		n.client.Algorithm = devicetest.Small(n.client.Algorithm)
		block := ethereumBlock1()
		n.methods["eth_getWork"], n.methods["eth_getBlockByNumber"] = ethWork(1, 2), returning(block)
		n.start()
		if err := <-n.ended; !errors.Is(err, work.ErrUnusable) || !strings.Contains(err.Error(), "block 1 was not mined with progpowz") {
			t.Errorf("got %v", err)
		}
		block["gasUsed"] = "0x1" // a header that is not understood is no evidence
		n.start()
		n.job()
	})
}

func FuzzEthBlock(f *testing.F) {
	block, _ := json.Marshal(ethereumBlock1())
	f.Add(block)
	f.Add([]byte(`{"number":"0x","baseFeePerGas":"0x007"}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		var b ethBlock
		if json.Unmarshal(text, &b) == nil && (strings.HasPrefix(string(b.Number), "\x00") || len(b.hashWith(b.MixHash, b.Nonce)) != 32) {
			t.Errorf("%+v", b)
		}
	})
}
