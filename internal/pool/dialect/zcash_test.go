package dialect

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"adit/internal/algo/vectors"
	"adit/internal/work"
)

// zcashBlock is Zcash's block 1000.
var zcashBlock = vectors.Blocks("equihash")[3]

func zcashNotify(extra string) string {
	h := zcashBlock.Header
	return fmt.Sprintf(`{"id":null,"method":"mining.notify","params":["j","%x","%x","%x","%x","%x","%x",true%s]}`,
		h[:4], h[4:36], h[36:68], h[68:100], h[100:104], h[104:108], extra)
}

func (p *peer) loginToZcash(extranonce1 []byte) {
	p.expect(`{"id":1,"method":"mining.subscribe","params":["adit/test",null,"pool.example",3333]}`)
	p.send(fmt.Sprintf(`{"id":1,"result":["mine","%x"],"error":null}`, extranonce1))
	p.send(`{"id":2,"result":true,"error":null}`)
	p.send(`{"id":3,"result":true,"error":null}`)
	p.drain()
}

func TestZcashJobsRebuildARealBlock(t *testing.T) {
	header, solution := zcashBlock.Header[:140], zcashBlock.Header[140:]
	nonce := binary.LittleEndian.Uint32(header[136:])
	// The block's nonce is 6 bytes, zeros, and a last byte of 2.
	for size, c := range map[int]struct{ roll, nonces, headers uint64 }{
		8: {0, 1 << 32, math.MaxUint64}, 27: {0, 1 << 32, 256}, 28: {0, 1 << 32, 1}, 29: {2, 1, 1 << 24}, 31: {2, 1, 256},
	} {
		withPeerOf(t, "equihash", func(p *peer) {
			p.loginToZcash(header[108:][:size])
			p.send(zcashNotify(`,"200_9","ZcashPoW"`))
			job := p.job()
			got := headerOf(job, c.roll)
			count := uint64(1) << (32 - job.FixedBits())
			if first := binary.LittleEndian.Uint32(got[136:]); count != c.nonces || uint64(nonce-first) >= count {
				t.Errorf("extranonce1 of %d bytes: %d nonces from %#x", size, count, first)
			}
			if binary.LittleEndian.PutUint32(got[136:], nonce); !bytes.Equal(got, header) {
				t.Errorf("extranonce1 of %d bytes: the header is %x", size, got)
			}
			if headerOf(job, c.headers-1) == nil || c.headers < math.MaxUint64 && headerOf(job, c.headers) != nil {
				t.Errorf("extranonce1 of %d bytes: there are not %d headers", size, c.headers)
			}
			verdict := p.submit(job, work.Share{Roll: c.roll, Candidate: work.Candidate{Nonce: nonce, Proof: solution}, Hash: zcashBlock.Hash})
			p.expect(fmt.Sprintf(`{"id":4,"method":"mining.submit","params":["rig.1","j","b1af1458","%x","%x"]}`, header[108+size:], solution))
			p.send(`{"id":4,"result":true,"error":null}`)
			if got := <-verdict; got.Outcome != work.Accepted || !got.Solved {
				t.Errorf("the verdict is %+v", got)
			}
		})
	}
}

func TestZcashNonceTakesAnyExtranonce(t *testing.T) {
	withPeerOf(t, "equihash", func(p *peer) {
		p.loginToZcash(nil)
		p.send(zcashNotify(""))
		if got := headerOf(p.job(), 0x0102)[108:]; !bytes.Equal(got, slices.Concat(make([]byte, 26), []byte{1, 2, 0, 0, 0, 0})) {
			t.Errorf("the nonce is %x", got)
		}
		p.send(`{"method":"mining.set_extranonce","params":["aabbcc"]}`)
		p.send(zcashNotify(",null,null"))
		if got := headerOf(p.job(), 0)[108:]; len(got) != 32 || !bytes.HasPrefix(got, []byte{0xaa, 0xbb, 0xcc, 0}) {
			t.Errorf("the nonce is %x", got)
		}
		p.hangUp()
		p.connect()
		p.expect(`{"id":1,"method":"mining.subscribe","params":["adit/test","mine","pool.example",3333]}`)
	})
}

// The pairs are those that ccminer's source gives.
func TestZcashDifficultyIsOnCcminersScale(t *testing.T) {
	for difficulty, top := range map[int]string{1: "00ffff00", 4: "003fffc0", 32: "0007fff8"} {
		target := top + strings.Repeat("0", 56)
		for _, call := range []string{`"mining.set_target","params":["` + target + `"]`, fmt.Sprintf(`"mining.set_difficulty","params":[%d]`, difficulty)} {
			withPeerOf(t, "equihash", func(p *peer) {
				p.loginToZcash([]byte{1})
				p.send(`{"method":` + call + `}`)
				p.send(zcashNotify(""))
				job := p.job()
				// The block's nBits is 1d0fe28d.
				if facts := job.Facts(0); job.Target().String() != target || facts.Difficulty != float64(difficulty) || int(facts.NetworkDifficulty) != 0xffff<<24/0x0fe28d {
					t.Errorf("%s: target %v, %+v", call, job.Target(), facts)
				}
			})
		}
	}
}

func TestZcashDialectExplainsWhatIsWrong(t *testing.T) {
	for line, want := range map[string]string{
		notifyLine("a", 1, true):                                                           "version has 32 bytes, more than 4",
		`{"method":"mining.notify","params":["j"]}`:                                        "expected 8 items, got 1",
		zcashNotify(`,"144_5","BgoldPoW"`):                                                 "it is for Equihash 144_5 with BgoldPoW",
		zcashNotify(`,"200_9","EquivPoW"`):                                                 "only 200_9 with ZcashPoW",
		`{"method":"mining.set_extranonce","params":["` + strings.Repeat("00", 32) + `"]}`: "extranonce1 has 32 bytes, more than 31",
	} {
		withPeerOf(t, "equihash", func(p *peer) {
			p.loginToZcash([]byte{1})
			p.send(line)
			p.expectEnd(want)
		})
	}
}
