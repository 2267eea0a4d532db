package localpool

import (
	"bufio"
	"context"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"net"
	"time"

	"adit/internal/algo"
)

// sendTimeout drops a miner that has stopped reading, since it holds up the others.
const sendTimeout = 5 * time.Second

type request struct {
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
	Params []any           `json:"params"`
}

type reply struct {
	ID     json.RawMessage `json:"id"`
	Result any             `json:"result"`
	Error  []any           `json:"error"`
}

// A connection is one miner.
type connection struct {
	conn       net.Conn
	algorithm  *algo.Algorithm
	dialect    dialect
	session    []byte  // its id, which the extranonce1 is made of
	difficulty float64 // the last one sent; guarded by the pool's lock
	height     uint32  // of the miner's scratchpad; guarded likewise
}

func (p *Pool) serveMiner(ctx context.Context, conn net.Conn) {
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()

	p.mu.Lock()
	p.connections++
	c := &connection{conn: conn, algorithm: p.config.Algorithm, dialect: dialects[p.config.Algorithm.Dialect], session: binary.BigEndian.AppendUint32(nil, p.connections)}
	p.mu.Unlock()
	defer func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.miners, c)
	}()

	for lines := bufio.NewScanner(conn); lines.Scan(); {
		if c.algorithm.Dialect.LogsIn() {
			if !p.answerLogin(c, lines.Bytes()) {
				return
			}
			continue
		}
		var r request
		if json.Unmarshal(lines.Bytes(), &r) != nil {
			return
		}
		p.answer(c, r)
	}
}

func (p *Pool) answer(c *connection, r request) {
	var refused *refusal
	switch r.Method {
	case "mining.subscribe":
		c.subscribe(r)
		return
	case "mining.authorize":
		defer p.admit(c)
	case "mining.submit":
		refused = p.judge(c, r.Params)
		p.count(refused)
	default:
		refused = &refusal{codeOther, "not supported"}
	}
	if refused != nil {
		c.send(reply{ID: r.ID, Error: []any{refused.code, refused.text, nil}})
	} else {
		c.send(reply{ID: r.ID, Result: true})
	}
}

// subscribe lets a miner take up the session that it names.
func (c *connection) subscribe(r request) {
	if earlier := hexParam(r.Params, 1); len(earlier) == sessionSize {
		c.session = earlier
	}
	if c.algorithm.Dialect == algo.DialectZcash {
		c.send(reply{ID: r.ID, Result: []string{hex.EncodeToString(c.session), hex.EncodeToString(c.session)}})
		return
	}
	extranonce1, size := c.dialect.extranonces(c.session)
	subscriptions := [][]string{{"mining.notify", hex.EncodeToString(c.session)}}
	c.send(reply{ID: r.ID, Result: []any{subscriptions, hex.EncodeToString(extranonce1), size}})
}

func (p *Pool) admit(c *connection) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.miners[c] = struct{}{}
	c.sendJob(p.job)
}

// hexParam returns nil unless parameter i is a hex string.
func hexParam(params []any, i int) []byte {
	if i >= len(params) {
		return nil
	}
	text, _ := params[i].(string)
	data, err := hex.DecodeString(text)
	if err != nil {
		return nil
	}
	return data
}

func (c *connection) sendJob(j *job) {
	if c.algorithm.Dialect.LogsIn() {
		c.send(loginMessage{Method: "job", Params: c.blobJob(j)})
		return
	}
	if c.algorithm.Dialect == algo.DialectZcash {
		c.sendZcashJob(j)
		return
	}
	if c.difficulty != j.difficulty {
		c.difficulty = j.difficulty
		c.send(request{Method: "mining.set_difficulty", Params: []any{j.difficulty}})
	}
	c.send(request{Method: "mining.notify", Params: notifyParams(j, c.dialect.notice(c.algorithm, j))})
}

// send writes the line in one call, so lines from different goroutines do not mix.
func (c *connection) send(message any) {
	if c.conn.SetWriteDeadline(time.Now().Add(sendTimeout)) != nil || json.NewEncoder(c.conn).Encode(message) != nil {
		c.conn.Close()
	}
}
