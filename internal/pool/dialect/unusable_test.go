package dialect

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"adit/internal/pool/stratum"
	"adit/internal/work"
)

var badJobs = map[string]string{
	`{"method":"mining.notify"}`:                                                 "bad mining.notify from the pool: expected a list",
	`{"method":"mining.notify","params":["a"]}`:                                  "expected 9 items, got 1",
	strings.Replace(realJob, `"1"`, `null`, 1):                                   "job id",
	strings.Replace(realJob, "5bd237ce", "", 1):                                  "prevhash has 28 bytes, not 32",
	strings.Replace(realJob, "0238b906", "zz", 1):                                "coinb2 is not a hex string",
	strings.Replace(realJob, "e51f", "e51f00", 1):                                "a Merkle branch has 33 bytes",
	strings.Replace(realJob, `["e51f`, "["+strings.Repeat(`"",`, 40)+`"e51f`, 1): "Merkle branches",
	strings.Replace(realJob, `"207fffff"`, "5", 1):                               "nbits is not a hex string",
}

var badLines = map[string]string{
	"\x1b[2J<html>":                          "not a JSON-RPC object: [2J<html>",
	`{ id: null }`:                           "not a JSON-RPC object: { id: null }",
	`{"method":7}`:                           "bad line",
	`{"id":7,"res`:                           "bad line",
	strings.Repeat("x", 3*stratum.MaxLine+1): "longer than 262144 bytes",
	`{"method":"mining.set_difficulty","params":[0.000]}`:         "difficulty must be from",
	`{"method":"mining.set_difficulty","params":["NaN"]}`:         "difficulty must be from",
	`{"method":"mining.set_difficulty","params":[1e999]}`:         "difficulty must be from",
	`{"method":"mining.set_target","params":["ffff"]}`:            "the target has 2 bytes",
	`{"method":"mining.set_version_mask","params":["123456789"]}`: "version mask",
	`{"method":"client.reconnect","params":["a b\r\nc"]}`:         "is not a host",
	`{"method":"client.reconnect","params":["",70000]}`:           "is not a port",
	`{"method":"client.reconnect","params":["",1,-1]}`:            "is not a wait",
	`{"method":"client.reconnect","params":{}}`:                   "bad client.reconnect",
}

// No header could be built after one of these.
var fatalLines = map[string]string{
	`{"id":1,"result":[null,"abc",4]}`:                              "extranonce1 is not a hex string",
	`{"id":1,"result":[null,"00",1e9]}`:                             "extranonce2 size must be",
	`{"id":1,"result":[null,"00",2.5]}`:                             "extranonce2 size must be",
	`{"method":"mining.set_extranonce","params":["00",-1]}`:         "extranonce2 size must be from 0 to 32, not -1",
	`{"id":1,"result":[null,"` + strings.Repeat("00", 65) + `",4]}`: "extranonce1 has 65 bytes",
	`{"id":1,"result":true}`:                                        "bad reply to mining.subscribe",
	strings.Repeat("x", (maxDiscardedPieces+2)*stratum.MaxLine):     "longer than 262144 bytes",
}

func TestALineThatCannotBeUsedIsLoggedAndPassedOver(t *testing.T) {
	for _, lines := range []map[string]string{badLines, badJobs} {
		for line, want := range lines {
			withPeer(t, func(p *peer) {
				p.login()
				p.send(`{"method":"mining.set_difficulty","params":[8]}`)
				for i := range 2 * maxBadJobs {
					job := p.notify("a", i, true)
					p.send(line)
					if job.Void() || job.Facts(0).Difficulty != 8 {
						t.Fatalf("after %.80s the job is void: %t; %+v", line, job.Void(), job.Facts(0))
					}
				}
				p.expectLog(want)
			})
		}
	}
}

func TestAPoolIsLeftWhenNoWorkCanBeHad(t *testing.T) {
	for line, want := range fatalLines {
		withPeer(t, func(p *peer) {
			p.send(line)
			p.expectEnd(want)
		})
	}
	for line, want := range badJobs {
		withPeer(t, func(p *peer) {
			p.login()
			p.send(line)
			began := time.Now()
			p.expectEnd(want)
			if took := time.Since(began); took != badJobPatience {
				t.Errorf("it took %v with no other job", took)
			}
		})
		withPeer(t, func(p *peer) {
			p.login()
			p.notify("a", 1, true)
			p.send(strings.Repeat(line+"\n", maxBadJobs))
			p.expectEnd(want)
		})
	}
	withPeer(t, func(p *peer) {
		p.send("HTTP/1.1 400 Bad Request")
		p.hangUp()
		p.expectEnd("not a JSON-RPC object: HTTP/1.1 400")
	})
}

func TestGarbageKeepsNoConnectionAlive(t *testing.T) {
	withPeer(t, func(p *peer) {
		p.login()
		p.notify("a", 1, true)
		for began := time.Now(); time.Since(began) <= p.client.Timeout; time.Sleep(time.Second) {
			p.send("<html>")
		}
		if len(p.err) == 0 {
			t.Error("it is still open")
		}
	})
}

func TestEveryPlainYesIsALogin(t *testing.T) {
	for _, reply := range []string{
		`"result":null,"error":null`, `"error":null`, `"result":"true"`, `"result":1`, `"result":{"status":"OK"}`, `"result":true,"error":[]`, `"result":true,"error":0`,
	} {
		withPeer(t, func(p *peer) {
			p.subscribe(4)
			p.send(`{"id":2,` + reply + `}`)
			p.notify("a", 1, true)
		})
	}
}

func TestAValueWhoseMeaningIsPlainIsTaken(t *testing.T) {
	plain := notifyLine("a", 1, true)
	with := func(old, replacement string) string { return strings.Replace(plain, old, replacement, 1) }
	for _, line := range []string{
		with("true", "1"), with("true", `"true"`), with("true", "null"), with(`,true,"extra"`, ""), with("[]", "null"),
		with(`"00000001"`, `"1"`), with(`"20000000"`, `"0x20000000"`), with("1d00ffff", "1D00FFFF"),
		"\ufeff" + plain + "\x00", `{"method":"mining.set_difficulty","params":1}` + plain,
	} {
		withPeer(t, func(p *peer) {
			p.send(`{"id":"1","result":[[],"0xaabb",4.0]}`)
			p.send(`{"id":2,"result":true}`)
			want := p.notify("older", 1, true)
			p.send(line)
			if got := p.job(); !bytes.Equal(headerOf(got, 0), headerOf(want, 0)) || !want.Void() || strings.Contains(p.logged(), "Ignoring") {
				t.Errorf("%s gives %x, and the older job is void: %t\n%s", line, headerOf(got, 0), want.Void(), p.logged())
			}
		})
	}
	withPeer(t, func(p *peer) {
		p.login()
		verdict := p.submit(p.notify("a", 1, true), work.Share{})
		p.send(`{"id":4,"result":"OK","error":false}`)
		if got := <-verdict; got.Outcome != work.Accepted {
			t.Errorf("%+v", got)
		}
	})
}

func TestASmallDifficultyIsLoggedWithItsDigits(t *testing.T) {
	withPeerOf(t, "scrypt", func(p *peer) {
		p.send(`{"method":"mining.set_difficulty","params":[0.1]}`)
		p.expectLog("Stratum difficulty set to 0.1 (1.53e-06)\n")
	})
}
