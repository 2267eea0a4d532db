package pool

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net"
	"slices"
	"sync"
	"testing"
	"time"

	"adit/internal/algo"
	"adit/internal/pool/localpool"
)

// soakDifficulty makes one hash in 64 a share.
const soakDifficulty = 64.0 / (1 << 32)

const soakTimeout = 2500 * time.Millisecond

// A chaosPool is the embedded pool behind a relay that can be made to misbehave.
type chaosPool struct {
	*localpool.Pool
	relay net.Listener

	flow     sync.RWMutex // locked during a stall
	mu       sync.Mutex
	down     bool
	toShares treatment
	refused  int               // by the relay
	open     map[net.Conn]bool // the miners' ends
}

// A treatment is what the relay does with a share.
type treatment int

const (
	passed treatment = iota
	refused
	ignored
)

func startChaosPool(t *testing.T, a *algo.Algorithm) *chaosPool {
	p := &chaosPool{open: map[net.Conn]bool{}}
	var err error
	if p.Pool, err = localpool.Listen(localpool.Config{Algorithm: a, Difficulty: soakDifficulty, JobInterval: time.Second}); err == nil {
		p.relay, err = net.Listen("tcp", "127.0.0.1:0")
	}
	if err != nil {
		t.Fatal(err)
	}
	context.AfterFunc(t.Context(), func() { p.relay.Close() })
	go p.Serve(t.Context())
	go func() {
		for conn, err := p.relay.Accept(); err == nil; conn, err = p.relay.Accept() {
			go p.pass(conn)
		}
	}()
	return p
}

func (p *chaosPool) pass(near net.Conn) {
	defer near.Close()
	far, err := net.Dial("tcp", p.Address())
	if err != nil {
		return
	}
	defer far.Close()
	p.mu.Lock()
	down := p.down
	p.open[near] = true
	p.mu.Unlock()
	if !down {
		go p.copyLines(near, far)
		p.copyLines(far, near)
	}
	p.mu.Lock()
	delete(p.open, near)
	p.mu.Unlock()
}

func (p *chaosPool) copyLines(to, from net.Conn) {
	defer to.Close()
	for lines := bufio.NewScanner(from); lines.Scan(); {
		if p.intercept(lines.Bytes(), from) {
			continue
		}
		p.flow.RLock()
		_, _ = io.WriteString(to, lines.Text()+"\n") // if this fails, so does the other direction's read
		p.flow.RUnlock()
	}
}

// intercept reports whether the line is a share that must not reach the pool.
func (p *chaosPool) intercept(line []byte, miner net.Conn) bool {
	var r fakeRequest
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.toShares == passed || json.Unmarshal(line, &r) != nil || r.Method != "mining.submit" {
		return false
	}
	if p.toShares == refused {
		p.refused++
		fmt.Fprintf(miner, `{"id":%d,"error":[20,"ntime out of range"]}`+"\n", r.ID)
	}
	return true
}

func (p *chaosPool) treatShares(t treatment, lasting time.Duration) {
	set := func(t treatment) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.toShares = t
	}
	set(t)
	time.Sleep(lasting)
	set(passed)
}

func (p *chaosPool) eachMiner(do func(net.Conn)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for conn := range p.open {
		do(conn)
	}
}

func (p *chaosPool) setDown(down bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.down = down
}

// A valve is an output that can be made to block.
type valve struct{ sync.Mutex }

func (v *valve) Write(line []byte) (int, error) {
	v.Lock()
	defer v.Unlock()
	return len(line), nil
}

func between(r *rand.Rand, least, most time.Duration) time.Duration {
	return least + time.Duration(r.Int64N(int64(most-least)))
}

var garbage = []string{
	"<html>\n", "{ id: null }\n", "\x00\xff\x1b[2J\n", `{"id":7,"res`, `{"id":999999,"result":true}` + "\n", `{"method":"mining.notify","params":[1,2]}` + "\n",
	`{"method":"mining.set_extranonce","params":["00",99]}` + "\n", `{"method":"mining.set_difficulty","params":[-1]}` + "\n",
	`{"method":"client.reconnect","params":[]}` + "\n", `{"method":"what","params":{}}` + "\n", string(make([]byte, 300<<10)),
}

// faults each run to their end before they return.
var faults = map[string]func(*chaosPool, *rand.Rand){
	"close": func(p *chaosPool, _ *rand.Rand) { p.eachMiner(func(c net.Conn) { c.Close() }) },
	"reset": func(p *chaosPool, _ *rand.Rand) {
		p.eachMiner(func(c net.Conn) { _ = c.(*net.TCPConn).SetLinger(0); c.Close() })
	},
	"outage": func(p *chaosPool, r *rand.Rand) {
		p.setDown(true)
		p.eachMiner(func(c net.Conn) { c.Close() })
		time.Sleep(between(r, 0, soakTimeout))
		p.setDown(false)
	},
	"stall": func(p *chaosPool, r *rand.Rand) {
		p.flow.Lock()
		defer p.flow.Unlock()
		time.Sleep(between(r, 0, soakTimeout*3/2))
	},
	"garbage": func(p *chaosPool, r *rand.Rand) {
		text := garbage[r.IntN(len(garbage))]
		p.eachMiner(func(c net.Conn) { _, _ = io.WriteString(c, text) })
	},
	"refuse": func(p *chaosPool, r *rand.Rand) { p.treatShares(refused, between(r, 0, 2*time.Second)) },
	"ignore": func(p *chaosPool, r *rand.Rand) { p.treatShares(ignored, between(r, 0, 2*soakTimeout)) },
	"job flood": func(p *chaosPool, r *rand.Rand) {
		for range r.IntN(2000) {
			p.SetDifficulty(soakDifficulty * (0.5 + r.Float64()))
		}
	},
}

// shuffledFaults has each one once.
func shuffledFaults(r *rand.Rand) []string {
	names := slices.Sorted(maps.Keys(faults))
	r.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
	return names
}
