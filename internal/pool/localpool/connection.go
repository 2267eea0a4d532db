package localpool

import (
	"bufio"
	"context"
	"encoding/binary"
	"encoding/json"
	"net"
	"time"
)

// sendTimeout drops a miner that has stopped reading, since it holds up the others.
const sendTimeout = 5 * time.Second

type request struct {
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
	Params any             `json:"params"`
	Body   object          `json:"body,omitempty"` // in place of Params, for Iron Fish
}

// A connection is one miner.
type connection struct {
	conn       net.Conn
	pool       *Pool
	session    []byte  // its id, which the extranonce1 is made of
	subscribed bool    // by Stratum V1; guarded by the pool's lock
	difficulty float64 // the last one sent; guarded likewise
	height     uint32  // of the last block that the miner has; guarded likewise
}

func (p *Pool) serveMiner(ctx context.Context, conn net.Conn) {
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()

	p.mu.Lock()
	p.connections++
	c := &connection{conn: conn, pool: p, session: binary.BigEndian.AppendUint32(nil, p.connections)}
	p.mu.Unlock()
	defer func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.miners, c)
	}()

	for lines := bufio.NewScanner(conn); lines.Scan(); {
		var r request
		if json.Unmarshal(lines.Bytes(), &r) != nil {
			return
		}
		p.dialect.answer(c, r)
	}
}

// send writes the line in one call, so lines from different goroutines do not mix.
func (c *connection) send(message any) {
	if c.conn.SetWriteDeadline(time.Now().Add(sendTimeout)) != nil || json.NewEncoder(c.conn).Encode(message) != nil {
		c.conn.Close()
	}
}
