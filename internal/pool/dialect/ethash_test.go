package dialect

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"adit/internal/work"
)

const (
	ethSubscribe = `{"id":1,"method":"mining.subscribe","params":["adit/test","EthereumStratum/1.0.0"]}`
	// openETCJob has a target without its leading zeros, and no height.
	openETCJob = `{"id":0,"jsonrpc":"2.0","result":["0x` + someHash + `","0x` + secondSeed + `","0x0112e0be826d694b2e62d01511f12a6061fbaec8bc02357593e70e52ba"]}`
)

func (p *peer) expectProxyLogin() {
	p.t.Helper()
	if got := p.drain(); len(got) != 1 || !strings.HasPrefix(got[0], `{"id":1,"method":"eth_submitLogin","params":["rig","d=0.05`) ||
		!strings.HasSuffix(got[0], `"jsonrpc":"2.0","worker":"1"}`) {
		p.t.Fatalf("the client sent %q", got)
	}
}

func (p *peer) loginToProxy() work.SourceJob {
	p.t.Helper()
	p.expectProxyLogin()
	p.send(`{"id":1,"jsonrpc":"2.0","result":true}`)
	p.expect(`{"id":2,"method":"eth_getWork","params":[],"jsonrpc":"2.0","worker":"1"}`)
	p.send(strings.Replace(openETCJob, `"id":0`, `"id":2`, 1))
	return p.job()
}

func TestEthProxy(t *testing.T) {
	withPeerOf(t, "etchash", func(p *peer) {
		p.hangUp()
		job := p.loginToProxy()
		// The pool's difficulty is 4 × 10^9 hashes.
		if hashes := job.Target().ExpectedHashes(); hashes < 3.999e9 || hashes > 4.001e9 {
			t.Errorf("a share takes %g hashes", hashes)
		}
		p.send(strings.Replace(openETCJob, "0x0001", "0xff01", 1))
		if p.job(); job.Void() {
			t.Error("a job that may be of the same block has voided the first")
		}
		for id, c := range []struct {
			reply string
			want  work.Outcome
		}{{`"result":true`, work.Accepted}, {`"result":false`, work.Rejected}, {`"error":{"code":22,"message":"Duplicate share"}`, work.Rejected}} {
			verdict := p.submit(job, scriptedShare)
			p.expect(fmt.Sprintf(`{"id":%d,"method":"eth_submitWork","params":["0x%016x","0x%s","0xab"],"jsonrpc":"2.0","worker":"1"}`,
				id+3, binary.LittleEndian.Uint64(headerOf(job, 1)[32:])+5, someHash))
			p.send(fmt.Sprintf(`{"id":%d,%s}`, id+3, c.reply))
			if got := <-verdict; got.Outcome != c.want {
				t.Errorf("%s: %+v", c.reply, got)
			}
		}
	})
}

func TestZanosJobsEndWithTheirHeightOrItsSync(t *testing.T) {
	withScript(t, "Zano", func(p *peer, s script) {
		p.send(s.job)
		first := p.job()
		p.send(strings.NewReplacer("7531", "7532", "0x0001", "0xff01").Replace(s.job))
		second := p.job()
		if header, _ := second.Header(0); !first.Void() || second.Void() || header.Height != 30002 {
			t.Errorf("at height %d the first job is void: %t", header.Height, first.Void())
		}
		if p.send(`{"jsonrpc":"2.0","result":[]}`); !second.Void() {
			t.Error("hashing goes on while the node catches up")
		}
	})
}

func TestAPoolOfEthProxyIsFoundOutAndRemembered(t *testing.T) {
	for name, refuse := range map[string]func(*peer){
		"an error": func(p *peer) { p.send(`{"id":1,"result":null,"error":{"code":-3,"message":"Method not found"}}`) },
		"a yes":    func(p *peer) { p.send(`{"id":1,"result":true}`) },
		"hang-up":  (*peer).hangUp,
		"silence":  func(*peer) { time.Sleep(firstPatience); synctest.Wait() },
	} {
		t.Run(name, func(t *testing.T) {
			withPeerOf(t, "ethash", func(p *peer) {
				refuse(p)
				p.loginToProxy()
				for range 2 { // the second is as a pool that restarts
					p.hangUp()
					p.expectEnd("closed the connection")
					p.connect()
				}
				p.loginToProxy()
			})
		})
	}
}

func TestAWrongLoginDoesNotChangeTheDialect(t *testing.T) {
	withPeerOf(t, "ethash", func(p *peer) {
		p.hangUp()
		for range 3 {
			p.expectProxyLogin()
			p.send(`{"id":1,"error":{"code":-1,"message":"Invalid login"}}`)
			if err := <-p.err; !errors.Is(err, work.ErrLoginRefused) {
				t.Fatal(err)
			}
			p.connect()
		}
	})
}

func TestEthereumStratumIsTriedAgainAfterABadStart(t *testing.T) {
	withPeerOf(t, "ethash", func(p *peer) {
		p.hangUp()
		p.send(`{"id":1,"error":[20,"Unsupported request eth_submitLogin",null]}`)
		p.expectEnd("does not know eth_submitLogin")
		p.connect()
		p.expect(ethSubscribe)
		time.Sleep(2 * firstPatience) // a slow link now gets longer
		p.send(scripts["EthereumStratum"].lines())
		p.job()
	})
}

func TestAConnectionThatFailoverCutsShortCountsAsATry(t *testing.T) {
	withPeerOf(t, "ethash", func(p *peer) {
		p.hangUp()
		p.hangUp()
		<-p.err
		ctx, cancel := context.WithTimeout(p.t.Context(), time.Second)
		defer cancel()
		_ = p.client.Mine(ctx, nil) // it ends with ctx
		p.expect(ethSubscribe)
		p.connect()
		p.loginToProxy()
	})
}
