package localpool

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net"
	"strings"
	"testing"
	"time"

	"adit/internal/algo/vectors"
	"adit/internal/device/devicetest"
)

func TestBadZcashSharesAreRefused(t *testing.T) {
	a, block := devicetest.Algorithm(t, "equihash"), vectors.Blocks("equihash")[3]
	p, err := Listen(Config{Algorithm: a, Difficulty: 1, JobInterval: time.Hour})
	if err != nil {
		t.Fatal(err)
	}
	go p.Serve(t.Context())
	conn, err := net.Dial("tcp", p.Address())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	m := &testMiner{t: t, conn: conn, lines: json.NewDecoder(conn)}
	if got := m.call("mining.subscribe", "agent", "a555930a").Result; fmt.Sprint(got) != "[a555930a a555930a]" {
		t.Errorf("the subscription is %v", got)
	}
	m.call("mining.authorize", "worker", "x")
	m.call("mining.ping") // the job comes before its reply

	nonce, solution := hex.EncodeToString(block.Header[112:140]), hex.EncodeToString(block.Header[140:])
	for want, share := range map[string][]any{
		"[20 invalid Equihash solution": {m.job[0], m.job[5], nonce, solution},
		"[20 an equihash header has":    {m.job[0], m.job[5], nonce, solution[6:]},
		"[20 malformed":                 {m.job[0], m.job[5], nonce[2:], solution},
		"[20 ntime":                     {m.job[0], "00000000", nonce, solution},
		"[21 stale":                     {"0", m.job[5], nonce, solution},
	} {
		if r := m.call("mining.submit", append([]any{"worker"}, share...)...); !strings.HasPrefix(fmt.Sprint(r.Error), want) {
			t.Errorf("got %v, want %s", r, want)
		}
	}
}
