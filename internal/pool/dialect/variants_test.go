package dialect

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"strings"
	"testing"

	"adit/internal/algo/vectors"
	"adit/internal/work"
)

// realBlocks are the blocks of the vectors, cut up as yiimp sends a job, and as ccminer reads one for sia. LBRY's
// coinbase is not at hand, so its Merkle root is that of the bytes 00 aabb 00000000, by Python's hashlib.
var realBlocks = map[string]struct {
	extranonce, notify string
	root               string
	roll               uint64
	submit             string
	height             uint32
}{
	"lbry": {
		extranonce: `"aabb",4`,
		notify: `{"method":"mining.notify","params":["j","e5f37ca1e11d6d4617d36bef2fa64167d18e224a8ba7c530391ec038e13c26bf",` +
			`"c274b6a59db9514348609c808edac43b7a8c99e27a2179695516d36b3dba16ea","00","",[],"20000000","1a015eab","60fad49c",true]}`,
		root:   "096cadec2d7533296b3fec5068db4820cc7347806ef4474149126db6a3580503",
		submit: `"00000000","60fad49c","04738f31"`,
	},
	"decred": {
		extranonce: `"00000000000000008100249d",12`,
		notify: `{"method":"mining.notify","params":["j","4328e7d001a1ac60dfb24051a5ed343559c90915a3f4e55c000000d200000000","` +
			`224744819e99ed86d5d43370e3e4cd0224edb0d41e0231929956207906cccc1af65219af1a6fba68e81eafe90f7cc11edec6825aab886ec3e2c96be2` +
			`d67cae3701003a5dc9b6b4c105000000c8a10000724c051a1c20703702000000c0d40100680b00006e8ddc580000000000000000",` +
			`"00000000",[],"03000000","1a054c72","58dc8d6e",true]}`,
		roll:   0x90fe010000502e01,
		submit: `"90fe010000502e018100249d","58dc8d6e","96ada4d1"`,
		height: 120000,
	},
	"sia": {
		extranonce: `"0000",2`,
		notify: `{"method":"mining.notify","params":["j","cff9720102c2fdadf12523b8fb37d1c0ae3b9675aed969ce0000064800000000",` +
			`"3838b5d94c18fbe78904a61428354d2494178a9202c7a87a47a22c969002c643","",[],"00000000","1d00ffff","57730729",true]}`,
		submit: `"0000","57730729","3f1aeb07"`,
	},
}

func TestEachDialectRebuildsARealBlock(t *testing.T) {
	for name, c := range realBlocks {
		withPeerOf(t, name, func(p *peer) {
			p.send(`{"id":1,"result":[null,` + c.extranonce + `]}`)
			p.send(`{"id":2,"result":true}`)
			p.send(c.notify)
			p.drain()

			job, want := p.job(), vectors.Blocks(name)[0].Header
			root, _ := hex.DecodeString(c.root)
			copy(want[36:], root)
			nonce := want[p.client.Algorithm.Usual().Info().NonceOffset:][:4]
			got := headerOf(job, c.roll)
			copy(got[p.client.Algorithm.Usual().Info().NonceOffset:], nonce)
			if string(got) != string(want) || job.Facts(0).Height != c.height {
				t.Errorf("%s at height %d:\n%x, want\n%x", name, job.Facts(0).Height, got, want)
			}
			p.submit(job, work.Share{Roll: c.roll, Candidate: work.Candidate{Nonce: binary.LittleEndian.Uint32(nonce)}})
			p.expect(`{"id":4,"method":"mining.submit","params":["rig.1","j",` + c.submit + `]}`)
		})
	}
}

func TestSiaRollsTheUpperHalfOfItsNonce(t *testing.T) {
	withPeerOf(t, "sia", func(p *peer) {
		p.login()
		p.send(realBlocks["sia"].notify)
		job := p.job()
		if got := fmt.Sprintf("%x", headerOf(job, 0x0102)[32:40]); got != "000000000201bbaa" || headerOf(job, 1<<16) != nil {
			t.Errorf("the nonce is %s", got)
		}
		p.submit(job, work.Share{Roll: 0x0102})
		p.expect(`{"id":4,"method":"mining.submit","params":["rig.1","j","0102","57730729","00000000"]}`)
	})
}

func TestAJobOfAnotherDialectIsExplained(t *testing.T) {
	for name, want := range map[string]string{"lbry": "expected 10 items, got 9", "decred": "108 bytes of coinb1", "sia": "34 bytes of coinb1"} {
		withPeerOf(t, name, func(p *peer) {
			p.login()
			p.send(strings.Replace(notifyLine("a", 1, true), `,"extra"`, "", 1))
			p.expectEnd(want)
		})
	}
}

func TestHeavyAndPhi2AddToTheHeader(t *testing.T) {
	const previous, rest = `"j","` + "0000000000000000000000000000000000000000000000000000000000000000" + `",`, `"00","",[],"00000001","1d00ffff","531af038",true`
	const usual, reversed = `"531af038","7d4febcc"`, `"38f01a53","cceb4f7d"`
	roots := func(word string) string { return `"` + strings.Repeat(word, 16) + `",` }
	for _, c := range []struct {
		name                 string
		vote                 int
		params, tail, submit string
	}{
		{"heavy", 0x0102, previous + rest + `,"0400"`, "02010004", reversed + `,"0102"`},
		{"heavy", 0, previous + rest + `,"0400"`, "00000004", reversed},
		{"mjollnir", 7, previous + rest, "", reversed},
		{"phi2", 0, previous + rest, "", usual},
		{"phi2", 0, previous + roots("00000000") + rest, "", usual},
		{"phi2", 0, previous + roots("01020304") + rest, strings.Repeat("04030201", 16), usual},
	} {
		withPeerOf(t, c.name, func(p *peer) {
			p.client.Vote = c.vote
			p.login()
			p.send(`{"method":"mining.notify","params":[` + c.params + `]}`)
			job := p.job()
			if got, want := hex.EncodeToString(headerOf(job, 0)[68:]), "38f01a53ffff001d00000000"+c.tail; got != want {
				t.Errorf("%s: the header ends in %s, want %s", c.name, got, want)
			}
			p.submit(job, work.Share{Candidate: work.Candidate{Nonce: 0x7d4febcc}})
			p.expect(`{"id":4,"method":"mining.submit","params":["rig.1","j","00000000",` + c.submit + `]}`)
		})
	}
}
