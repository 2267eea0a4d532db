package dialect

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"adit/internal/pool/stratum"
	"adit/internal/work"
)

func TestClientReconnect(t *testing.T) {
	for _, c := range []struct {
		params, want string
		allowed      bool
		wait         time.Duration
	}{
		{params: `["pool.example",4444,0]`, want: "pool.example:4444"},
		{params: `["POOL.example","4444",7]`, want: "POOL.example:4444", wait: 7 * time.Second},
		{params: `["",4444,1e9]`, want: "pool.example:4444", wait: time.Minute},
		{params: `[]`, want: "pool.example:3333"},
		{params: `null`, want: "pool.example:3333"},
		{params: `["thief.example",3333]`},
		{params: `["pool.example.thief.example",3333]`},
		{params: `["192.0.2.1"]`},
		{params: `["rental.example",1]`, allowed: true, want: "rental.example:1"},
		{params: `["2001:db8::1",1]`, allowed: true, want: "[2001:db8::1]:1"},
	} {
		withPeer(t, func(p *peer) {
			p.client.AllowRedirect = c.allowed
			p.login()
			job := p.notify("a", 1, true)
			p.send(`{"id":null,"method":"client.reconnect","params":` + c.params + `}`)
			asked := time.Now()
			time.Sleep(c.wait)
			if synctest.Wait(); p.lastDial.Sub(asked) != c.wait {
				t.Errorf("%s: it waited for %v", c.params, p.lastDial.Sub(asked))
			}
			if got := strings.Join(p.dialed[1:], " "); got != c.want || job.Void() != (c.want != "") {
				t.Errorf("%s: dialed %q, want %q; void: %t", c.params, got, c.want, job.Void())
			}
			if c.want == "" {
				p.expectLog("Not following the pool to another host")
			}
		})
	}
}

func TestClientReconnectCannotLoopOrStick(t *testing.T) {
	withPeer(t, func(p *peer) {
		for range maxRedirects + 1 {
			p.send(`{"method":"client.reconnect","params":["",4444]}`)
		}
		p.expectEnd("redirected 4 times in a row")
		p.connect()
		if got := p.dialed[len(p.dialed)-1]; got != "pool.example:3333" {
			t.Errorf("the next try went to %s", got)
		}
	})
}

func TestAShareOutlivesAShortReconnectWhereThePoolAllows(t *testing.T) {
	otherBlock := strings.Replace(notifyLine("b", 2, true), "0007", "0008", 1)
	for name, c := range map[string]struct {
		extranonce, notify string
		after              time.Duration
		want               work.Outcome
	}{
		"the same job":       {"aabb", notifyLine("a", 1, true), time.Second, work.Accepted},
		"the same block":     {"aabb", notifyLine("b", 2, true), time.Second, work.Accepted},
		"another extranonce": {"cccc", notifyLine("a", 1, true), time.Second, work.Withheld},
		"another block":      {"aabb", otherBlock, time.Second, work.Withheld},
		"its id reused":      {"aabb", notifyLine("a", 2, true), time.Second, work.Withheld},
		"too late":           {"aabb", notifyLine("a", 1, true), time.Minute, work.Withheld},
	} {
		withPeer(t, func(p *peer) {
			p.send(`{"id":1,"result":[[["mining.set_difficulty","1"],["mining.notify","session"]],"aabb",4]}`)
			p.send(`{"id":2,"result":true}`)
			p.send(`{"id":3,"result":true}`)
			job := p.notify("a", 1, true)
			sent := p.submit(job, work.Share{Candidate: work.Candidate{Nonce: 1}})
			p.hangUp()
			held := p.submit(job, work.Share{Candidate: work.Candidate{Nonce: 2}})

			time.Sleep(c.after)
			p.connect()
			p.expect(`{"id":1,"method":"mining.subscribe","params":["adit/test","session"]}`)
			p.send(fmt.Sprintf(`{"id":1,"result":[null,%q,4]}`, c.extranonce))
			p.send(`{"id":2,"result":true}`)
			p.drain()
			if p.send(c.notify); c.want == work.Accepted {
				p.expect(`{"id":4,"method":"mining.submit","params":["rig.1","a","00000000","00000001","00000002"]}`)
				p.send(`{"id":4,"result":true}`)
			}
			p.expect()
			if first, second := <-sent, <-held; first.Outcome != work.Unanswered || second.Outcome != c.want {
				t.Errorf("%s: %+v and %+v", name, first, second)
			}
			if p.send(notifyLine("c", 3, true)); !job.Void() {
				t.Errorf("%s: the old job outlived a clean one", name)
			}
		})
	}
}

func TestSubscriptionIDsInEveryForm(t *testing.T) {
	for result, want := range map[string]string{
		`[[["mining.set_difficulty","1"],["mining.notify","yiimp"]],"00",4]`: "yiimp",
		`[[["mining.notify","ckpool"]],"00",8]`:                              "ckpool",
		`[["mining.notify","flat"],"00",4]`:                                  "flat",
		`[null,"00",4]`:                                                      "",
		`[[["mining.notify",7]],"00",4]`:                                     "",
	} {
		items, _ := stratum.ParseList([]byte(result), 1)
		if got := parseSubscription(items[0]); got != want {
			t.Errorf("%s: got %q", result, got)
		}
	}
}

func TestAPoolThatHasForgottenTheLoginIsLeft(t *testing.T) {
	withPeer(t, func(p *peer) {
		p.login()
		job := p.notify("a", 1, true)
		p.submit(job, work.Share{})
		p.send(`{"id":4,"result":false,"error":[24,"Invalid extranonce2 size",null]}`) // yiimp's use of the code
		verdict := p.submit(job, work.Share{Candidate: work.Candidate{Nonce: 1}})
		p.send(`{"id":5,"result":null,"error":[24,"unauthorized worker",null]}`)
		p.expectEnd("forgotten the login: unauthorized worker")
		if got := <-verdict; got.Outcome != work.Rejected {
			t.Errorf("verdict %+v", got)
		}
	})
}

func TestSubmitStaleSendsWhatThePoolCouldStillCheck(t *testing.T) {
	withPeer(t, func(p *peer) {
		p.client.SubmitStale = true
		p.login()
		first := p.notify("a", 1, true)
		second := p.notify("b", 1, true)
		p.submit(first, work.Share{})
		p.expect(`{"id":4,"method":"mining.submit","params":["rig.1","a","00000000","00000001","00000000"]}`)

		p.send(`{"method":"mining.set_extranonce","params":["cc",4]}`)
		p.notify("c", 1, true)
		if got := <-p.submit(second, work.Share{}); got.Outcome != work.Withheld || !first.Void() {
			t.Errorf("a share of another extranonce: %+v", got)
		}
	})
}
