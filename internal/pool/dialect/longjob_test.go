package dialect

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"adit/internal/work"
)

const (
	someHash = "000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f"
	// secondSeed is that of Ethash's epoch 1.
	secondSeed = "290decd9548b62a8d60345a988386fc84ba6bc95484008f6362f93160ef3e563"
	someTarget = "00000000ffff0000000000000000000000000000000000000000000000000000"
	authorized = `{"id":2,"result":true}`
)

// A script is a pool's lines up to its first job, as its source has them, and what the client should make of those.
type script struct {
	algorithm string
	login     []string
	job       string

	header, target string // of roll 1
	submit         string // of nonce 5 in that, with the proof ab
}

var scripts = map[string]script{
	"Miningcore's kawpow": {
		algorithm: "kawpow", login: []string{`{"id":1,"result":[[["mining.set_target","s"],["mining.notify","s"]],"aabb"]}`, authorized},
		job:    `{"method":"mining.notify","params":["j","` + someHash + `","` + secondSeed + `","` + someTarget + `",true,7500,"1b00ffff"]}`,
		header: someHash + "000000000100bbaa", target: someTarget,
		submit: `{"id":4,"method":"mining.submit","params":["rig.1","j","0xaabb000100000005","0x` + someHash + `","0xab"]}`,
	},
	"EthereumStratum": {
		algorithm: "etchash", login: []string{
			`{"id":1,"result":[["mining.notify","s","EthereumStratum/1.0.0"],"080c0d"],"error":null}`, authorized,
			`{"id":null,"method":"mining.set_difficulty","params":[0.5]}`,
		},
		job:    `{"id":null,"method":"mining.notify","params":["j","` + secondSeed + `","` + someHash + `",true]}`,
		header: someHash + "00000000010d0c08", target: "00000001fffe" + someTarget[12:],
		submit: `{"id":4,"method":"mining.submit","params":["rig.1","j","0100000005"]}`,
	},
	"ErgoStratumServer": {
		algorithm: "autolykos2", login: []string{
			`{"id":1,"result":[[["mining.notify","s"]],"aabb",6]}`, authorized, `{"method":"mining.set_difficulty","params":[16]}`,
		},
		job:    `{"method":"mining.notify","params":["j",1950000,"` + someHash + `","","","00000002","4096","",true]}`,
		header: someHash + "aabb000100000000", target: fmt.Sprintf("%064x", 0xffff),
		submit: `{"id":4,"method":"mining.submit","params":["rig.1","j","000100000005","undefined","aabb000100000005"]}`,
	},
	"Miningcore's Ergo, to NiceHash": {
		algorithm: "autolykos2", login: []string{
			`{"id":1,"result":[[],"aabb",6]}`, authorized, `{"method":"mining.set_difficulty","params":[4294967296.0]}`,
		},
		job: `{"method":"mining.notify","params":["j",1950000,"` + someHash +
			`","","",2,"26959535291011309493156476344723991336010898738574164086137773096960","",true]}`,
		header: someHash + "aabb000100000000", target: "00000000fffe" + strings.Repeat("f", 52),
		submit: `{"id":4,"method":"mining.submit","params":["rig.1","j","000100000005","undefined","aabb000100000005"]}`,
	},
	"Karlsen's bridge": {
		algorithm: "karlsenhashv2", login: []string{
			`{"id":1,"result":[true,"EthereumStratum/1.0.0"],"error":null}`, authorized,
			`{"id":null,"jsonrpc":"2.0","method":"set_extranonce","params":["0029"]}`,
		},
		job:    `{"id":1,"method":"mining.notify","params":["1",[506097522914230528,1084818905618843912,1663540288323457296,2242261671028070680],258]}`,
		header: someHash + "0201000000000000" + strings.Repeat("00", 32) + "0000000001002900", target: someTarget,
		submit: `{"id":4,"method":"mining.submit","params":["rig.1","1","0x0029000100000005"]}`,
	},
	"NiceHash's Kaspa, with a job in hex": {
		algorithm: "karlsenhashv2", login: []string{`{"id":1,"method":"set_extranonce","params":["0029",6]}`, authorized},
		job:    `{"method":"mining.notify","params":["1","` + someHash + `0201000000000000"]}`,
		header: someHash + "0201000000000000" + strings.Repeat("00", 32) + "0000000001002900", target: someTarget,
		submit: `{"id":4,"method":"mining.submit","params":["rig.1","1","0x0029000100000005"]}`,
	},
	"Zano": {
		algorithm: "progpowz", login: []string{`{"jsonrpc":"2.0","id":1,"result":true}`},
		job:    `{"jsonrpc":"2.0","result":["0x` + someHash + `","0x` + secondSeed + `","0x` + someTarget[8:] + `","0x0000000000007531"]}`,
		target: someTarget,
	},
	"Iron Fish": {
		algorithm: "fishhash", login: []string{
			`{"id":2,"method":"mining.subscribed","body":{"clientId":1,"xn":"64da01"}}`,
			`{"id":3,"method":"mining.set_target","body":{"target":"` + someTarget + `"}}`,
		},
		job:    `{"id":4,"method":"mining.notify","body":{"miningRequestId":7,"header":"` + strings.Repeat("11", 180) + `"}}`,
		header: strings.Repeat("11", 172) + "64da010100000000", target: someTarget,
		submit: `{"id":2,"method":"mining.submit","body":{"miningRequestId":7,"randomness":"64da010100000005"}}`,
	},
}

func withScript(t *testing.T, name string, test func(*peer, script)) {
	t.Helper()
	s := scripts[name]
	withPeerOf(t, s.algorithm, func(p *peer) {
		for _, line := range s.login {
			p.send(line)
		}
		p.drain()
		test(p, s)
	})
}

var scriptedShare = work.Share{Roll: 1, Candidate: work.Candidate{Nonce: 5, Proof: []byte{0xab}}}

func TestEachPoolsJobAndShare(t *testing.T) {
	for name := range scripts {
		withScript(t, name, func(p *peer, s script) {
			p.send(s.job)
			job := p.job()
			if job.Target().String() != s.target {
				t.Errorf("%s: the target is %v", name, job.Target())
			}
			if s.header == "" { // its nonces start at random: see TestEthProxy
				return
			}
			if got := hex.EncodeToString(headerOf(job, 1)); got != s.header {
				t.Errorf("%s: the header is %s", name, got)
			}
			p.submit(job, scriptedShare)
			p.expect(s.submit)
		})
	}
}

func TestAPrefixOfFourBytesLeavesOneHeader(t *testing.T) {
	withScript(t, "Miningcore's kawpow", func(p *peer, s script) {
		p.send(s.job)
		older := p.job()
		p.send(`{"method":"mining.set_extranonce","params":["01020304"]}`)
		p.send(s.job)
		if job := p.job(); !bytes.HasSuffix(headerOf(job, 0), []byte{4, 3, 2, 1}) || headerOf(job, 1) != nil || job.FixedBits() != 0 || !older.Void() {
			t.Errorf("headers %x and %x", headerOf(job, 0), headerOf(job, 1))
		}
		p.send(`{"method":"mining.set_extranonce","params":["01020304050607"]}`)
		p.expectEnd("prefix has 7 bytes, more than 6")
	})
}

func TestAJobThatNoChainHasIsRefusedQuickly(t *testing.T) {
	for _, c := range []struct{ script, old, new, want string }{
		{"Miningcore's kawpow", "7500", "4294967296", "no chain has the height 4294967296"},
		{"Miningcore's kawpow", "7500", "-1", "no chain has the height -1"},
		{"Miningcore's kawpow", secondSeed, someHash, "is of no kawpow epoch"},
		{"Miningcore's kawpow", someTarget, "00", "the target is zero"},
		{"EthereumStratum", secondSeed, someHash, "is of no etchash epoch"},
		{"ErgoStratumServer", "1950000", "3000000000", "no autolykos2 chain has a block 3000000000"},
		{"ErgoStratumServer", "4096", "0", "out of range"},
		{"ErgoStratumServer", "4096", "-4096", "out of range"},
		{"ErgoStratumServer", "4096", "1e9", "not a decimal number"},
		{"ErgoStratumServer", "4096", strings.Repeat("9", 100_000), "more than 256 bits"},
		{"Karlsen's bridge", "506097522914230528", "5.06e17", "four words and a time"},
		{"Karlsen's bridge", "506097522914230528,", "", "four words and a time"},
		{"Zano", "0x0000000000007531", "0xffffffffff", "no progpowz chain has a block"},
		{"Zano", `,"0x0000000000007531"`, "", "no height, which progpowz needs"},
		{"Iron Fish", `"1111`, `"`, "the header has 178 bytes"},
	} {
		withScript(t, c.script, func(p *peer, s script) {
			began := time.Now()
			p.send(strings.Replace(s.job, c.old, c.new, 1))
			if p.expectEnd(c.want); time.Since(began) > badJobPatience || len(p.jobs) > 0 {
				t.Errorf("%s: %d jobs in %v", c.want, len(p.jobs), time.Since(began))
			}
		})
	}
}

func TestKaspasJobsDoNotEndEachOther(t *testing.T) {
	withScript(t, "Karlsen's bridge", func(p *peer, s script) {
		p.send(s.job)
		first := p.job()
		p.send(strings.NewReplacer(`["1"`, `["2"`, "258]", "259]").Replace(s.job))
		if p.job(); first.Void() {
			t.Error("the first job is void")
		}
	})
}

// checkJobs requires of every job that the algorithm can hash it.
func checkJobs(p *peer) {
	for len(p.jobs) > 0 {
		job := <-p.jobs
		first, ok := job.Header(0)
		if _, err := p.client.Algorithm.Program(first); err != nil || !ok || bytes.Equal(first.Bytes, headerOf(job, 1)) || job.Target() == (work.Target{}) {
			p.t.Errorf("header %x, target %v, error %v", first.Bytes, job.Target(), err)
		}
	}
}

var longAlgorithms = []string{"kawpow", "etchash", "autolykos2", "karlsenhashv2", "progpowz", "fishhash"}

func (s script) lines() string { return strings.Join(s.login, "\n") + "\n" + s.job }

func TestDamagedLinesGiveNoBadJob(t *testing.T) {
	pieces := []string{"", "null", "[]", "{}", `""`, "0", "-1", "1e99", "true", `"0x"`, `"ff"`, "[[]]"}
	for _, s := range scripts {
		random := rand.New(rand.NewPCG(1, 2))
		values := strings.FieldsFunc(s.lines(), func(r rune) bool { return strings.ContainsRune("[]{},:\n", r) })
		for range 60 {
			withPeerOf(t, s.algorithm, func(p *peer) {
				p.send(strings.Replace(s.lines(), values[random.IntN(len(values))], pieces[random.IntN(len(pieces))], 1))
				checkJobs(p)
			})
		}
	}
}

func FuzzLongJobLines(f *testing.F) {
	for i, algorithm := range longAlgorithms {
		for _, s := range scripts {
			if s.algorithm == algorithm {
				f.Add(uint8(i), s.lines())
			}
		}
	}
	f.Fuzz(func(t *testing.T, dialect uint8, lines string) {
		if strings.Contains(lines, "s3cret") || strings.Count(lines, "{") > 50 {
			t.Skip("would trip the peer's own check of the log, or fill its buffers")
		}
		withPeerOf(t, longAlgorithms[int(dialect)%len(longAlgorithms)], func(p *peer) {
			p.send(lines)
			checkJobs(p)
		})
	})
}
