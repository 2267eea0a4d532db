package localpool

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"adit/internal/device/devicetest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// testMiner mines with crypto/sha256, from the lines on the wire alone.
type testMiner struct {
	t           *testing.T
	conn        net.Conn
	lines       *json.Decoder
	extranonce1 string
	job         []any
}

// call sends a request and returns its reply, noting any job that comes first.
func (m *testMiner) call(method string, params ...any) reply {
	m.t.Helper()
	if err := json.NewEncoder(m.conn).Encode(request{ID: json.RawMessage("1"), Method: method, Params: params}); err != nil {
		m.t.Fatal(err)
	}
	for {
		var line struct {
			reply
			Method string
			Params []any
		}
		if err := m.lines.Decode(&line); err != nil {
			m.t.Fatal(err)
		}
		switch line.Method {
		case "":
			return line.reply
		case "mining.notify":
			m.job = line.Params
		}
	}
}

func bytesOf(value any) []byte {
	data, _ := hex.DecodeString(value.(string))
	return data
}

func sha256d(parts ...[]byte) []byte {
	hash := sha256.Sum256(slices.Concat(parts...))
	hash = sha256.Sum256(hash[:])
	return hash[:]
}

// find returns a share whose hash has the given top byte.
func (m *testMiner) find(top byte) []any {
	const extranonce2 = "00000007"
	root := sha256d(bytesOf(m.job[2]), bytesOf(m.extranonce1+extranonce2), bytesOf(m.job[3]))
	for _, branch := range m.job[4].([]any) {
		root = sha256d(root, bytesOf(branch))
	}
	for n := 0; ; n++ {
		nonce := fmt.Sprintf("%08x", n)
		header := slices.Concat(bytesOf(m.job[5]), bytesOf(m.job[1]), root, bytesOf(m.job[7]), bytesOf(m.job[6]), bytesOf(nonce))
		for word := range slices.Chunk(header, 4) {
			slices.Reverse(word)
		}
		copy(header[36:], root)
		if sha256d(header)[31] == top {
			return []any{"worker", m.job[0], extranonce2, m.job[7], nonce}
		}
	}
}

func TestSharesAreJudged(t *testing.T) {
	const difficulty = 0xffff / float64(1<<40) // a target of 2^248
	p, err := Listen(Config{Algorithm: devicetest.Algorithm(t, "sha256d"), Difficulty: difficulty, JobInterval: time.Hour})
	if err != nil {
		t.Fatal(err)
	}
	go p.Serve(t.Context())
	conn, err := net.Dial("tcp", p.Address())
	if err != nil || !strings.HasPrefix(p.Address(), "127.0.0.1:") {
		t.Fatalf("dialling %s: %v", p.Address(), err)
	}
	defer conn.Close()
	m := &testMiner{t: t, conn: conn, lines: json.NewDecoder(conn)}
	submit := func(share []any, want string) {
		t.Helper()
		if r := m.call("mining.submit", share...); !strings.HasPrefix(fmt.Sprint(r.Result, r.Error), want) {
			t.Errorf("%v: got %v, want %s", share, r, want)
		}
	}

	m.extranonce1 = m.call("mining.subscribe").Result.([]any)[1].(string)
	submit(nil, "<nil> [24 unauthorized")
	m.call("mining.authorize", "worker", "x")
	submit([]any{"worker", 1}, "<nil> [20 malformed")

	good := m.find(0)
	submit(m.find(1), "<nil> [23 low difficulty")
	submit([]any{good[0], good[1], good[2], "00000001", good[4]}, "<nil> [20 ntime")
	submit([]any{good[0], good[1], "07", good[3], good[4]}, "<nil> [20 malformed")
	submit(good, "true []")
	submit(good, "<nil> [22 duplicate")

	p.SetDifficulty(difficulty / 2)
	submit(good, "<nil> [21 stale")
	submit(m.find(1), "true []")
	submit(m.find(2), "<nil> [23 low difficulty")
	if got := p.Verdicts(); got != (Verdicts{Accepted: 2, Stale: 1, Duplicate: 1, Invalid: 6}) {
		t.Errorf("the pool counts %+v", got)
	}
}
