package solo

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/btcsuite/btcd/wire/v2"

	"adit/internal/algo/vectors"
	"adit/internal/work"
)

// expectEnd checks that Mine ends within a minute, with an error that is no reason to connect again at once.
func (n *node) expectEnd(want string) {
	n.t.Helper()
	select {
	case err := <-n.ended:
		if !strings.Contains(err.Error(), want) || work.IsLost(err) || errors.Is(err, work.ErrUnusable) {
			n.t.Errorf("got %q, want %q", err, want)
		}
	case <-time.After(time.Minute):
		n.t.Fatalf("mining goes on, in place of the error %q", want)
	}
}

// freeze makes the node give the same work from now on.
func (n *node) freeze() {
	for _, name := range []string{"getwork", "getblocktemplate"} {
		serve := n.methods[name]
		frozen, _ := serve(nil)
		n.methods[name] = func(params []json.RawMessage) (any, *rpcError) {
			if name == "getwork" && len(params) > 0 {
				return serve(params)
			}
			return frozen, nil
		}
	}
}

func TestANodeThatGivesStaleWorkIsLeft(t *testing.T) {
	eachProtocol(t, 0, func(n *node, g *gostNode, _ string) {
		job := n.job()
		n.with(func() { n.freeze(); g.advance([32]byte{1}) })
		time.Sleep(defaultScanTime)
		if synctest.Wait(); !job.Void() || len(n.jobs) > 0 {
			n.t.Error("the stale work is still hashed")
		}
		n.expectEnd("already has its block")
		n.start()
		if n.expectEnd("already has its block"); len(n.jobs) > 0 {
			n.t.Error("the next connection offered it")
		}
	})
	eachProtocol(t, 0, func(n *node, _ *gostNode, _ string) { // and one that shows no chain
		job := n.job()
		n.with(func() { n.freeze(); delete(n.methods, "getblock") })
		n.expectSolved(submit(n.t.Context(), job, solve(job, 0, 0)))
		if n.expectEnd("already has its block"); len(n.jobs) > 0 || !strings.Contains(n.log.String(), "Found block 127, proof of work 0") {
			n.t.Errorf("%d jobs, and the log:\n%s", len(n.jobs), n.log.String())
		}
	})
}

func TestAHeightIsMinedAgainIfTheChainDropsItsBlock(t *testing.T) {
	eachProtocol(t, 0, func(n *node, g *gostNode, _ string) {
		job := n.job()
		n.with(n.freeze)
		n.expectSolved(submit(n.t.Context(), job, solve(job, 0, 0)))
		n.with(func() { g.chain = g.chain[:1] })
		time.Sleep(2 * retryPause)
		if n.job().Void() {
			n.t.Error("the job is void")
		}
	})
}

func TestAnExhaustedJobIsReplacedAtOnceOrEndsTheSession(t *testing.T) {
	withNode(t, "gostcoin", func(n *node) {
		n.becomeGOSTcoin(0)
		n.start()
		first := n.job()
		n.with(n.freeze)
		if headerOf(first, maxTimeRoll) == nil || headerOf(first, maxTimeRoll+1) != nil {
			t.Fatal("the job does not end with its last second")
		}
		headerOf(n.job(), maxTimeRoll+1)
		n.expectEnd("every nonce has been tried")
	})
}

func TestANodeThatIgnoresBlocksIsLeftUntilItTakesThem(t *testing.T) {
	eachProtocol(t, 0, func(n *node, _ *gostNode, submission string) {
		job := n.job()
		n.with(func() { n.ignores = submission + `","params":["` })
		verdict := submit(n.t.Context(), job, solve(job, 0, 0))
		n.expectEnd("does not take the block")
		n.start()
		if n.expectEnd("does not take the block"); len(n.jobs) > 0 {
			n.t.Error("the next connection offered work")
		}
		n.with(func() { n.ignores = "" })
		n.expectSolved(verdict)
		n.start()
		n.job()
	})
}

func TestASilentNodeIsLeftWithinAMinute(t *testing.T) {
	withNode(t, "sha256d", func(n *node) {
		n.becomeCurrent(`,"longpollid":"a"`)
		n.client.Timeout = 300 * time.Second
		n.start()
		n.with(func() { n.ignores = "method" })
		began := time.Now()
		if err := <-n.ended; time.Since(began) > time.Minute || !strings.HasSuffix(err.Error(), "no answer within 30 s") {
			t.Errorf("after %v: %v", time.Since(began), err)
		}
	})
}

func TestANodeThatRefusesEveryBlockIsLeft(t *testing.T) {
	withNode(t, "sha256d", func(n *node) {
		n.becomeCurrent("")
		n.methods["submitblock"] = returning("bad-cb-payee")
		n.start()
		for range maxRefusals {
			job := n.job()
			<-submit(n.t.Context(), job, solve(job, 0, 0))
		}
		n.expectEnd("refused 3 blocks in a row: bad-cb-payee")
	})
}

func TestAFoundBlockIsLoggedWithItsHeightAndHash(t *testing.T) {
	eachProtocol(t, 1, func(n *node, g *gostNode, _ string) {
		job := n.job()
		n.expectSolved(submit(n.t.Context(), job, solve(job, 0, 0)))
		if synctest.Wait(); !strings.Contains(n.log.String(), fmt.Sprintf("Found block 127, hash %v\n", g.best)) {
			n.t.Error(n.log.String())
		}
	})
}

// judging makes a node that gives each proposal the answer that the test has set.
func (n *node) judging(answer *method) (proposals *int) {
	const capable = `,"capabilities":["proposal"],"previousblockhash":"%064x"`
	proposals = new(int)
	n.becomeCurrent("")
	n.methods["getblocktemplate"] = func(params []json.RawMessage) (any, *rpcError) {
		var request struct {
			Mode string
			Data json.RawMessage
		}
		if _ = json.Unmarshal(params[0], &request); request.Mode != "proposal" {
			return templateWith(fmt.Sprintf(capable, time.Now().Unix()/60)), nil
		}
		if err := new(wire.MsgBlock).Deserialize(bytes.NewReader(hexParam(request.Data))); err != nil {
			n.t.Error(err)
		}
		*proposals++
		return (*answer)(params)
	}
	return proposals
}

func TestTheNodeJudgesABlockBeforeItIsHashed(t *testing.T) {
	for want, answer := range map[string]method{"(bad-cb-payee)": returning("bad-cb-payee"), "decode failed": failing(-22, "Block decode failed")} {
		withNode(t, "sha256d", func(n *node) {
			n.judging(&answer)
			n.expectRefusal(want, true)
		})
	}
	for _, answer := range []method{
		returning(nil), returning(true), returning("inconclusive-not-best-prevblk"), returning("high-hash"), returning(templateWith("")),
		failing(-8, "Invalid mode"),
	} {
		withNode(t, "sha256d", func(n *node) {
			n.judging(&answer)
			n.start()
			n.job()
		})
	}
}

func TestEachNewHeightIsProposedOnce(t *testing.T) {
	withNode(t, "sha256d", func(n *node) {
		answer := returning(nil)
		proposals := n.judging(&answer)
		n.start()
		time.Sleep(150 * time.Second)
		synctest.Wait()
		n.with(func() {
			if answer = returning("bad-cb-payee"); *proposals != 3 {
				t.Errorf("%d proposals for three heights", *proposals)
			}
		})
		n.expectEnd("bad-cb-payee")
	})
}

func TestNeoScryptsGetworkIsTheBareHeader(t *testing.T) {
	header := vectors.Blocks("neoscrypt")[0].Header
	withNode(t, "neoscrypt", func(n *node) {
		n.methods["getwork"] = func(params []json.RawMessage) (any, *rpcError) {
			if len(params) > 0 {
				return bytes.Equal(hexParam(params[0]), header), nil
			}
			return map[string]string{"data": fmt.Sprintf("%x00000000", header[:76]), "target": fmt.Sprintf("%060xff00", 0)}, nil
		}
		n.start()
		job := n.job()
		share := solve(job, 0, binary.LittleEndian.Uint32(header[76:]))
		if got := <-submit(n.t.Context(), job, share); got.Outcome != work.Accepted || !got.Solved {
			t.Errorf("%+v", got)
		}
	})
}
