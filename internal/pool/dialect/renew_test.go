package dialect

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"adit/internal/work"
)

func TestAJobWithoutNoncesLeftBringsANewPrefix(t *testing.T) {
	s := scripts["ErgoStratumServer"]
	withPeerOf(t, s.algorithm, func(p *peer) {
		connect := func(prefix string) work.SourceJob {
			for _, line := range append(s.login, s.job) {
				p.send(strings.Replace(line, `"aabb",6`, `"`+prefix+`",4`, 1))
			}
			return <-p.jobs
		}
		expectDials := func(after time.Duration, want int, why string) {
			t.Helper()
			time.Sleep(after)
			if synctest.Wait(); len(p.dialed) != want {
				t.Fatalf("%s: %d connections, want %d", why, len(p.dialed), want)
			}
		}

		first := connect("00000001")
		time.Sleep(25 * time.Second)
		if !first.Renew() {
			t.Error("it does not promise new nonces")
		}
		last := p.submit(first, work.Share{Candidate: work.Candidate{Nonce: 5}})
		expectDials(time.Second, 1, "while a share has no verdict")
		p.send(`{"id":4,"result":true}`)
		expectDials(20*time.Millisecond, 2, "after the verdict")
		if v := <-last; v.Outcome != work.Accepted {
			t.Errorf("the last share: %+v", v)
		}

		second := connect("00000002")
		if h, _ := second.Header(0); h.Bytes[35] != 2 || !first.Void() || len(p.err) > 0 {
			t.Errorf("the new header is %x, or the old job or the client is in the wrong state", h.Bytes)
		}
		second.Renew()
		expectDials(2*time.Second, 2, "so soon after connecting")
		p.send(strings.Replace(s.job, `"j"`, `"k"`, 1))
		expectDials(time.Minute, 2, "after a new job")
	})
}
