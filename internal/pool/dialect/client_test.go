package dialect

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"strings"
	"testing"
	"time"

	"adit/internal/pool/stratum"
	"adit/internal/work"
)

// The lines of foundation-stratum over litecoind, and the header of the block that the node made of the share.
const (
	realSubscription = `{"id":1,"result":[[["mining.set_difficulty","deadbeefcafebabe0100000000000000"],["mining.notify","deadbeefcafebabe0100000000000000"]],"652280c4",4],"error":null}`
	realDifficulty   = `{"id":null,"method":"mining.set_difficulty","params":[0.05]}`
	realJob          = `{"id":null,"method":"mining.notify","params":["1","5bd237ce79828291e88fd6d532a1a53f0f4f6a7793e5acaa8759586a40e696e6","01000000010000000000000000000000000000000000000000000000000000000000000000ffffffff10016604de93386b08","000000000238b9062a010000001976a914c7cf5a29cc400a45482f17649385acd3dcb03a8b88ac0000000000000000266a24aa21a9ed4e3dd76e15acf21fc7956e8f7a456adf1d4ddd0af737b0f14f3f346db42d2b3800000000",["e51f6577a3e8b62bb3f04cd4b27c0a23d0bfa7b0445b6638f2234d2a702a2d81","75c4fa30361454eaf76d350e7fb89c26b0ad8ebc08f08473e8a11e6cd4877db3"],"20000000","207fffff","6b3893de",true]}`
	realHeader       = "00000020ce37d25b91828279d5d68fe83fa5a132776a4f0faaace5936a585987e696e64045c5d6ea3c69762ef8e23e2d6a6a366f147934d124cd654cf7eb2cac4e7e340dde93386bffff7f2000004b47"
)

func TestARealExchange(t *testing.T) {
	withPeer(t, func(p *peer) {
		p.expect(`{"id":1,"method":"mining.subscribe","params":["adit/test"]}`)
		p.send(realSubscription)
		p.expect(`{"id":2,"method":"mining.authorize","params":["rig.1","d=0.05,\"s3cret\"\u0026"]}`)
		p.send(realDifficulty)
		p.send(realJob)
		if len(p.jobs) > 0 {
			t.Error("a job was offered before the login was accepted")
		}
		p.send(`{"id":2,"result":true,"error":null}`)

		job, share := p.job(), work.Share{Candidate: work.Candidate{Nonce: 0x474b0000}}
		header := headerOf(job, 0)
		binary.LittleEndian.PutUint32(header[76:], share.Nonce)
		if got := hex.EncodeToString(header); got != realHeader {
			t.Errorf("header\n%s, want\n%s", got, realHeader)
		}

		verdict := p.submit(job, share)
		p.expect(
			`{"id":3,"method":"mining.extranonce.subscribe","params":[]}`,
			`{"id":4,"method":"mining.submit","params":["rig.1","1","00000000","6b3893de","474b0000"]}`,
		)
		p.send(`{"id":3,"result":false,"error":[20,"Not supported.",null]}`)
		p.send(`{"id":4,"result":true,"error":null}`)
		if got := <-verdict; got != (work.Verdict{Outcome: work.Accepted, Solved: true}) {
			t.Errorf("verdict %+v", got)
		}
		p.expectLog("Stratum difficulty set to 0.05\n")
		const facts = "{ID:1 Height:102 Difficulty:0.05 Scaled:true NetworkDifficulty:4.6565423739069247e-10 NetworkRate:0 Extranonce2:[0 0 0 0]}"
		if got := fmt.Sprintf("%+v", job.Facts(0)); got != facts {
			t.Errorf("facts %s", got)
		}
	})
}

func TestVerdictsInEveryForm(t *testing.T) {
	rejected := func(reason string) work.Verdict { return work.Verdict{Outcome: work.Rejected, Reason: reason} }
	late := func(reason string) work.Verdict { return work.Verdict{Outcome: work.Late, Reason: reason} }
	for reply, want := range map[string]work.Verdict{
		`"id":4,"result":true`:                                 {Outcome: work.Accepted},
		`"id":"4","method":null,"result":true,"error":null`:    {Outcome: work.Accepted},
		`"id":4,"result":null,"error":[22,"duplicate share"]`:  rejected("duplicate share"),
		`"id":4,"result":null,"error":[21,"gone",null]`:        late("gone"),
		`"id":4,"error":{"code":23,"message":"low","data":1}`:  rejected("low"),
		`"id":4,"result":false,"error":"Job not found"`:        late("Job not found"),
		`"id":4,"result":false,"reject-reason":"Stale"`:        late("Stale"),
		`"id":4,"result":false,"reject-reason":"Above target"`: rejected("Above target"),
		`"id":4,"result":true,"error":[25]`:                    rejected("error [25]"),
		`"id":4,"result":false,"error":null`:                   rejected("no reason given"),
		`"id":4,"error":"\u001b[2Jno\nway"`:                    rejected("[2Jno way"),
	} {
		withPeer(t, func(p *peer) {
			p.login()
			p.send(`{"method":"mining.set_difficulty","params":[0.5]}`)
			verdict := p.submit(p.notify("a", 1, true), work.Share{Hash: [32]byte{28: 1}}) // no block
			p.send("{" + reply + "}")
			if got := <-verdict; got != want {
				t.Errorf("%s: got %+v, want %+v", reply, got, want)
			}
		})
	}
}

func TestRepliesAreMatchedByID(t *testing.T) {
	withPeer(t, func(p *peer) {
		p.login()
		job := p.notify("a", 1, true)
		first, second, third := p.submit(job, work.Share{Candidate: work.Candidate{Nonce: 1}}), p.submit(job, work.Share{Candidate: work.Candidate{Nonce: 2}}), p.submit(job, work.Share{Candidate: work.Candidate{Nonce: 3}})
		p.send(`{"id":99,"result":true}`)
		p.send(`{"id":5,"result":true}`)
		p.send(`{"id":4,"result":false}`)
		p.conn.Close()
		got := [3]work.Outcome{(<-first).Outcome, (<-second).Outcome, (<-third).Outcome}
		if got != [3]work.Outcome{work.Rejected, work.Accepted, work.Unanswered} || !job.Void() {
			t.Errorf("outcomes %v; void: %t", got, job.Void())
		}
	})
}

func TestADifficultyCutWaitsForTheNextJobButARiseHoldsSharesBack(t *testing.T) {
	target := func(digits string) work.Target {
		parsed, err := work.ParseTarget(digits + strings.Repeat("0", 64-len(digits)))
		if err != nil {
			t.Fatal(err)
		}
		return parsed
	}
	one, half, four := target("00000000ffff"), target("00000001fffe"), target("000000003fffc")
	withPeer(t, func(p *peer) {
		p.login()
		first := p.notify("a", 1, true)
		p.send(`{"method":"mining.set_difficulty","params":[0.5]}`)
		if second := p.notify("b", 2, false); first.Target() != one || second.Target() != half {
			t.Errorf("targets %v and %v", first.Target(), second.Target())
		}

		p.send(`{"method":"mining.set_difficulty","params":["4"]}`)
		if got := <-p.submit(first, work.Share{Hash: one}); got.Outcome != work.Withheld {
			t.Errorf("a share under the new difficulty: %+v", got)
		}
		p.submit(first, work.Share{Roll: 0x0102, Candidate: work.Candidate{Nonce: 5}, Hash: four})
		p.expect(`{"id":4,"method":"mining.submit","params":["rig.1","a","00000102","00000001","00000005"]}`)

		p.client.Multiplier = fixedMultiplier(1.0 / 256)
		p.send(`{"method":"mining.set_difficulty","params":[256]}`)
		if got := p.notify("c", 3, false).Target(); got != one || !strings.Contains(p.logged(), "set to 256 (1.00000)") {
			t.Errorf("scaled target %v\n%s", got, p.logged())
		}
	})
}

func TestWhichJobsAreVoided(t *testing.T) {
	withPeer(t, func(p *peer) {
		p.login()
		check := func(when string, job work.Job, void bool) {
			t.Helper()
			if job.Void() != void {
				t.Errorf("%s: void is %t", when, job.Void())
			}
		}
		a := p.notify("a", 1, true)
		b := p.notify("b", 1, false)
		check("after a job that is not clean", a, false)
		p.notify("b", 1, true)
		check("after a clean job", a, true)
		check("after its own repeat", b, false)
		reused := p.notify("b", 2, false)
		check("after its id was reused", b, true)

		p.send(`{"method":"mining.set_extranonce","params":["cc",1]}`)
		check("before the new extranonce has a job", reused, false)
		moved := p.notify("b", 2, false)
		check("after the extranonce changed", reused, true)
		if string(headerOf(moved, 0)) == string(headerOf(reused, 0)) || headerOf(moved, 255) == nil || headerOf(moved, 256) != nil {
			t.Error("the new extranonce did not take effect")
		}

		p.drain()
		if got := <-p.submit(a, work.Share{}); got.Outcome != work.Withheld {
			t.Errorf("a share of a void job: %+v", got)
		}
		p.expect()
	})
}

func TestExtranonce2Sizes(t *testing.T) {
	for size, lastRoll := range map[int]uint64{0: 0, 2: 0xffff, 8: 1<<64 - 1, 32: 1<<64 - 1} {
		withPeer(t, func(p *peer) {
			p.send(notifyLine("early", 1, true)) // before the subscription's reply
			p.subscribe(size)
			p.send(`{"id":2,"result":true}`)
			p.drain()
			job := p.job()
			if headerOf(job, lastRoll) == nil || size < 8 && headerOf(job, lastRoll+1) != nil {
				t.Errorf("size %d: the last header is not number %d", size, lastRoll)
			}
			p.submit(job, work.Share{Roll: lastRoll})
			extranonce2 := strings.Repeat("00", max(size-8, 0)) + strings.Repeat("ff", min(size, 8))
			if got := p.drain(); !strings.HasSuffix(got[0], fmt.Sprintf(`["rig.1","early",%q,"00000001","00000000"]}`, extranonce2)) {
				t.Errorf("size %d: sent %s", size, got)
			}
		})
	}
}

func TestRequestsFromThePool(t *testing.T) {
	withPeer(t, func(p *peer) {
		p.login()
		for _, line := range []string{
			`{"id":42,"method":"mining.ping"}`,
			`{"id":"v","method":"client.get_version","params":[]}`,
			`{"id":4,"method":"client.show_message","params":["hello\u001b[31m d=0.05,\"s3cret\"&"]}`,
			`{"id":0,"method":"client.get_stats","params":[]}`,
			`{"id":null,"method":"mining.ping"}`,
			`{"method":"something.new","params":{}}`,
			" \r",
		} {
			p.send(line)
		}
		p.expect(
			`{"id":42,"result":"pong","error":null}`,
			`{"id":"v","result":"adit/test","error":null}`,
			`{"id":4,"result":true,"error":null}`,
			`{"id":0,"result":null,"error":[38,"unknown method",null]}`,
		)
		if !strings.Contains(p.logged(), "MESSAGE FROM SERVER: hello[31m ****\n") || len(p.err) > 0 {
			t.Errorf("log:\n%s", p.logged())
		}
	})
}

func TestARefusedSubscriptionIsTriedWithoutTheAgent(t *testing.T) {
	withPeer(t, func(p *peer) {
		p.drain()
		p.send(`{"id":1,"error":[20,"what"]}`)
		p.expect(`{"id":2,"method":"mining.subscribe","params":[]}`)
		p.send(`{"id":2,"error":[20,"full"]}`)
		p.expectEnd("refused mining.subscribe: full")
	})
}

func TestARefusedLogin(t *testing.T) {
	for reply, want := range map[string]string{
		`{"id":2,"result":false,"error":null}`:           "Stratum authentication failed: no reason given",
		`{"id":2,"error":[24,"bad d=0.05,\"s3cret\"&"]}`: "Stratum authentication failed: bad ****",
		"": "Stratum authentication failed: the pool closed",
	} {
		withPeer(t, func(p *peer) {
			p.subscribe(4)
			p.send(notifyLine("a", 1, true))
			p.send(reply)
			p.hangUp()
			p.expectEnd(want)
			if len(p.jobs) > 0 {
				t.Error("its job was offered")
			}
		})
	}
}

func TestEveryStepHasADeadline(t *testing.T) {
	for _, c := range []struct {
		awaited string
		after   time.Duration
		reach   func(*peer)
	}{
		{"reply to mining.subscribe", 30 * time.Second, func(*peer) {}},
		{"reply to mining.authorize", 30 * time.Second, func(p *peer) { p.subscribe(4) }},
		{"job", 300 * time.Second, (*peer).login},
		{"further message", 320 * time.Second, func(p *peer) { p.login(); p.notify("a", 1, true) }},
	} {
		withPeer(t, func(p *peer) {
			began := time.Now()
			c.reach(p)
			time.Sleep(20 * time.Second)
			p.send(`{"method":"mining.ping"}`)
			p.expectEnd("timed out with no " + c.awaited)
			if took := time.Since(began); took != c.after {
				t.Errorf("waited %v for the %s", took, c.awaited)
			}
		})
	}
}

func FuzzPoolLines(f *testing.F) {
	const accepted = `{"id":2,"result":true}`
	for dialect, job := range []string{realJob, realBlocks["lbry"].notify, realBlocks["decred"].notify, realBlocks["sia"].notify} {
		f.Add(uint8(dialect), strings.Join([]string{realSubscription, realDifficulty, job, accepted}, "\n"))
	}
	f.Add(uint8(0), strings.Join([]string{`{"id":1,"result":[null,"",0]}`, accepted, realJob, versionGrant(4, "1fffe000")}, "\n"))
	f.Add(uint8(4), strings.Join([]string{`{"id":1,"result":["s","0102"]}`, accepted, zcashNotify(`,"200_9",null`)}, "\n"))
	for _, lines := range []map[string]string{badLines, badJobs, fatalLines} {
		for line := range lines {
			if len(line) < stratum.MaxLine {
				f.Add(uint8(0), realSubscription+"\n"+line)
			}
		}
	}
	f.Fuzz(func(t *testing.T, dialect uint8, lines string) {
		if strings.Contains(lines, "s3cret") || strings.Count(lines, "\n") > 50 {
			t.Skip("would trip the peer's own check of the log, or fill its buffers")
		}
		withPeerOf(t, []string{"skein", "lbry", "decred", "sia", "equihash"}[dialect%5], func(p *peer) {
			p.send(lines)
			for len(p.jobs) > 0 {
				job := <-p.jobs
				if first := headerOf(job, 0); len(first) != p.client.Algorithm.Usual().Info().HeaderSize || bytes.Equal(first, headerOf(job, 1)) {
					t.Errorf("headers %x and %x", first, headerOf(job, 1))
				}
			}
		})
	})
}
