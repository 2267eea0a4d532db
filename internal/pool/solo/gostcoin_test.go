package solo

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"adit/internal/algo/vectors"
	"adit/internal/work"
)

// eachProtocol runs a test by getwork and by getblocktemplate.
func eachProtocol(t *testing.T, transactions int, test func(n *node, g *gostNode, submission string)) {
	for address, submission := range map[string]string{"": "getwork", gostAddress: "submitblock"} {
		t.Run(submission, func(t *testing.T) {
			withNode(t, "gostcoin", func(n *node) {
				n.client.CoinbaseAddress = address
				g := n.becomeGOSTcoin(transactions)
				n.start()
				test(n, g, submission)
			})
		})
	}
}

func TestGOSTcoinsNodeAcceptsEveryBlock(t *testing.T) {
	for _, transactions := range []int{0, 1, 2, 4} {
		eachProtocol(t, transactions, func(n *node, g *gostNode, submission string) {
			for roll := range uint64(5) {
				job := n.job()
				if facts := job.Facts(0); facts.Height != uint32(127+roll) || facts.NetworkRate != 5000 {
					n.t.Errorf("facts %+v", facts)
				}
				n.expectSolved(submit(n.t.Context(), job, solve(job, roll*150, 0)))
			}
			for _, block := range g.blocks {
				paid := block.Transactions[0].TxOut[0]
				if len(block.Transactions) != 1+transactions || submission == "submitblock" && fmt.Sprintf("%d %x", paid.Value, paid.PkScript) != "1000000000 76a914be77c92ab74cb42b38be220d4b9e05b5d46c834c88ac" {
					n.t.Errorf("a block of %d transactions pays %d to %x", len(block.Transactions), paid.Value, paid.PkScript)
				}
			}
		})
	}
}

func TestGetworkSolvesGOSTcoinsGenesisBlock(t *testing.T) {
	const unsolved = "000000010000000000000000000000000000000000000000000000000000000000000000" +
		"7b9f4d58a81d6854c849fdc180c4fd1bc48c4bc418b5b8691650ba521cf1e52158e13e451e0ffff0"
	const padding = "00000080" + "00000000000000000000000000000000000000000000000000000000000000000000000000000000" + "80020000"
	withNode(t, "gostcoin", func(n *node) {
		n.methods["getwork"] = func(params []json.RawMessage) (any, *rpcError) {
			if len(params) > 0 {
				return string(params[0]) == `"`+unsolved+"1edbdddb"+padding+`"`, nil
			}
			return map[string]string{"data": unsolved + "00000000" + padding, "target": fmt.Sprintf("%054xf0ff0f0000", 0)}, nil
		}
		n.start()
		job := n.job()
		share := solve(job, 0, 517725659-3)
		if share.Hash != vectors.Blocks("gostcoin")[0].Hash {
			t.Fatalf("nonce %d in %s", share.Nonce, hex.EncodeToString(headerOf(job, 0)))
		}

		// This node repeats its work, which must not be hashed anew.
		time.Sleep(time.Minute)
		if n.count("getwork") != 7 || len(n.jobs) > 0 {
			t.Errorf("%d polls brought %d jobs", n.count("getwork"), len(n.jobs))
		}
		n.expectSolved(submit(n.t.Context(), job, share))
	})
}

func TestGostdIsRefusedOnGOSTcoinsTemplates(t *testing.T) {
	withNode(t, "gostd", func(n *node) {
		n.becomeGOSTcoin(0)
		n.client.CoinbaseAddress = gostAddress
		n.expectRefusal("need -a gostcoin", true)
	})
}

func TestPollingFollowsTheChain(t *testing.T) {
	eachProtocol(t, 1, func(n *node, g *gostNode, _ string) {
		first := n.job()
		time.Sleep(defaultScanTime)
		if second := n.job(); first.Void() || string(headerOf(first, 0)[36:68]) == string(headerOf(second, 0)[36:68]) {
			n.t.Errorf("after a poll the first job is void (%t), or the second has its Merkle root", first.Void())
		}

		n.with(func() { g.advance([32]byte{1}) })
		if got := <-submit(n.t.Context(), first, solve(first, 0, 0)); got != (work.Verdict{Outcome: work.Late, Reason: lostRace}) {
			n.t.Errorf("a block on the old tip: %+v", got)
		}
		if third := n.job(); !first.Void() || headerOf(third, 0)[4] != 1 {
			n.t.Error("a lost race did not bring new work at once")
		}
	})
}

func TestOnlyOneBlockIsSentForAHeight(t *testing.T) {
	eachProtocol(t, 0, func(n *node, g *gostNode, _ string) {
		job := n.job()
		n.expectSolved(submit(n.t.Context(), job, solve(job, 0, 0)))
		if got := <-submit(n.t.Context(), job, solve(job, 1, 0)); got.Outcome != work.Withheld || len(g.blocks) != 1 {
			n.t.Errorf("the second: %+v", got)
		}
	})
}

func TestWorkThatOurOwnBlockHasOvertakenIsNotMined(t *testing.T) {
	eachProtocol(t, 0, func(n *node, _ *gostNode, _ string) {
		job := n.job()
		n.with(func() { n.latency = time.Second })
		time.Sleep(defaultScanTime + time.Second/2) // a poll's reply is on its way
		n.with(func() { n.latency = 0 })
		n.expectSolved(submit(n.t.Context(), job, solve(job, 0, 0)))
		time.Sleep(time.Second)
		if synctest.Wait(); len(n.jobs) != 1 || n.job().Facts(0).Height != 128 {
			n.t.Error("a job was offered for the height that is taken")
		}
	})
}

func TestAFoundBlockIsRetriedUntilTheNodeAnswers(t *testing.T) {
	for name, breakNode := range map[string]func(n *node, submission string) (mend func()){
		"down": func(n *node, _ string) func() {
			n.down = true
			return func() { n.down = false }
		},
		"without peers": func(n *node, submission string) func() {
			working := n.methods[submission]
			n.methods[submission] = failing(-9, "Gostcoin is not connected!")
			return func() { n.methods[submission] = working }
		},
		"its answer lost": func(n *node, submission string) func() {
			n.losesAnswer = submission
			return func() {}
		},
	} {
		t.Run(name, func(t *testing.T) {
			eachProtocol(t, 1, func(n *node, g *gostNode, submission string) {
				job := n.job()
				var mend func()
				n.with(func() { mend = breakNode(n, submission) })
				verdict := submit(n.t.Context(), job, solve(job, 0, 0))
				time.Sleep(10 * time.Minute)
				n.with(mend)
				n.expectSolved(verdict)
				synctest.Wait()
				warnings := strings.Count(n.log.String(), "trying until it does")
				if len(g.blocks) != 1 || warnings > 1 || (warnings == 0) != (name == "its answer lost") {
					t.Errorf("the node has %d blocks, after %d warnings", len(g.blocks), warnings)
				}
			})
		})
	}
}

func TestALostNodeVoidsItsJobs(t *testing.T) {
	eachProtocol(t, 0, func(n *node, _ *gostNode, _ string) {
		job := n.job()
		n.with(func() { n.down = true })
		if err := <-n.ended; !work.IsLost(err) || !job.Void() {
			n.t.Errorf("%v; void: %t", err, job.Void())
		}
		ctx, cancel := context.WithTimeout(n.t.Context(), time.Minute)
		defer cancel()
		if got := job.Submit(ctx, solve(job, 0, 0)); got.Outcome != work.Unanswered {
			n.t.Errorf("a block that mining did not outlast: %+v", got)
		}
	})
}

func TestGetworkLongPollsOnlyTheNodeItself(t *testing.T) {
	for path, prompt := range map[string]bool{"/lp": true, "http://node.example:9376/lp": true, "http://thief.example/lp": false} {
		withNode(t, "gostcoin", func(n *node) {
			g := n.becomeGOSTcoin(0)
			n.header.Set("X-Long-Polling", path)
			n.start()
			job := n.job()
			n.with(func() { g.advance([32]byte{1}); n.endLongPolls() })
			if job.Void() != prompt {
				t.Errorf("%s: void is %t", path, job.Void())
			}
		})
	}
}
