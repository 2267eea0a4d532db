package dialect

import (
	"encoding/hex"
	"fmt"
	"strings"
	"testing"

	"adit/internal/work"
)

func blobParams(id, parent, target string) string {
	return fmt.Sprintf(`{"job_id":%q,"blob":"07070102030405%s%s","target":%q}`, id, strings.Repeat(parent, 32), strings.Repeat("00", 37), target)
}

func (p *peer) loginForBlobs() {
	p.expect(`{"id":1,"method":"login","params":{"login":"rig.1","pass":"d=0.05,\"s3cret\"\u0026","agent":"adit/test"},"jsonrpc":"2.0"}`)
	p.send(`{"id":1,"jsonrpc":"2.0","error":null,"result":{"id":"me","status":"OK","job":` + blobParams("a", "11", "b88d0600") + `}}`)
}

func TestLoginDialect(t *testing.T) {
	withPeerOf(t, "monero", func(p *peer) {
		p.loginForBlobs()
		job := p.job()
		p.expectLog("Stratum difficulty set to 10000")
		if got := hex.EncodeToString(headerOf(job, 0)); len(got) != 152 || !strings.HasPrefix(got, "0707010203040511") || headerOf(job, 1) != nil {
			t.Errorf("the header is %s", got)
		}
		for i, c := range []struct {
			reply string
			want  work.Outcome
		}{
			{`"error":null,"result":{"status":"OK"}`, work.Accepted},
			{`"error":{"code":-1,"message":"Low difficulty share"}`, work.Rejected},
			{`"error":{"code":-1,"message":"Block expired"}`, work.Late},
		} {
			verdict := p.submit(job, work.Share{Candidate: work.Candidate{Nonce: 0x01020304}, Hash: [32]byte{0xab}})
			p.expect(fmt.Sprintf(`{"id":%d,"method":"submit","params":{"id":"me","job_id":"a","nonce":"04030201","result":"ab%062d"},"jsonrpc":"2.0"}`, i+2, 0))
			p.send(fmt.Sprintf(`{"id":%d,%s}`, i+2, c.reply))
			if got := <-verdict; got.Outcome != c.want || got.Solved {
				t.Errorf("%s: got %+v", c.reply, got)
			}
		}
		for i, parent := range []string{"11", "22"} {
			p.send(`{"jsonrpc":"2.0","method":"job","params":` + blobParams(parent, parent, "0000000000000100") + `}`)
			if top := p.job().Target().Top(); top != 1<<16 || job.Void() != (i == 1) {
				t.Errorf("on block %s the target is %#x, and the first job is void: %t", parent, top, job.Void())
			}
		}
	})
}

func TestLoginDialectExplainsWhatIsWrong(t *testing.T) {
	for job, want := range map[string]string{
		`[]`:                                           "it needs a job_id",
		`{"job_id":"b","blob":"zz"}`:                   "the blob is not a hex string",
		`{"job_id":1,"blob":"07","target":""}`:         "the blob has only 1 bytes",
		blobParams("b", "11", "00000000"):              "not be zero",
		blobParams("b", "11", "ffff"):                  "4, 8 or 32 bytes",
		blobParams("b", "11", strings.Repeat("f", 80)): "more than 32",
	} {
		withPeerOf(t, "monero", func(p *peer) {
			p.loginForBlobs()
			p.send(`{"method":"job","params":` + job + `}`)
			p.expectLog(want)
		})
	}
	withPeerOf(t, "monero", func(p *peer) {
		p.drain()
		p.send(`{"id":1,"error":{"code":-1,"message":"Invalid address"}}`)
		p.expectEnd("authentication failed: Invalid address")
	})
}
