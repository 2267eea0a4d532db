package pool

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net"
	"strings"
	"sync"
	"time"
)

// A mood is how a fakePool treats a connection.
type mood string

const (
	healthy        mood = ""
	unresolvable   mood = "does not resolve"
	refusing       mood = "refuses the connection"
	unreachable    mood = "drops packets"
	mute           mood = "accepts and never answers"
	loginless      mood = "never answers the login"
	jobless        mood = "sends no job"
	badLogin       mood = "refuses the login"
	garbling       mood = "sends a job and then only bad ones"
	deaf           mood = "sends jobs and reads nothing"
	flapping       mood = "sends a job and hangs up"
	hugeExtranonce mood = "sends an absurd extranonce2 size"
)

// A fakePool speaks Stratum over pipes, and takes any share unless told otherwise.
type fakePool struct {
	mu          sync.Mutex
	mood        mood
	difficulty  float64
	size        int                   // of extranonce2
	bits        string                // the network's
	extensions  map[string]string     // the members of the reply to each optional method; none is silence
	judge       func([]string) string // the members of the reply to a share
	job         int
	miners      []*fakeConn
	dials       int
	secureDials int
	logins      []string
	shares      []string // job, extranonce2, ntime, nonce and any version
}

type fakeConn struct {
	net.Conn
	lines chan string // so that the pool never waits for the client
}

func newFakePool() *fakePool {
	return &fakePool{
		difficulty: 1, size: 4, bits: "1d00ffff", job: 1,
		extensions: map[string]string{"mining.extranonce.subscribe": `"result":true`},
		judge:      func([]string) string { return `"result":true` },
	}
}

// with reads or changes the pool while it runs.
func (p *fakePool) with(f func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	f()
}

// become changes the pool's mood and cuts its connections.
func (p *fakePool) become(m mood) {
	p.with(func() {
		p.mood = m
		for _, c := range p.miners {
			c.Close()
		}
		p.miners = nil
	})
}

// recover leaves connections that are stuck as they are.
func (p *fakePool) recover() { p.with(func() { p.mood = healthy }) }

func (p *fakePool) broadcast(line string) {
	p.with(func() {
		for _, c := range p.miners {
			c.send(line)
		}
	})
}

func (p *fakePool) newJob(clean bool) {
	var line string
	p.with(func() { p.job++; line = p.notify(clean) })
	p.broadcast(line)
}

// notify has the job's number as its height, and always the same ntime.
func (p *fakePool) notify(clean bool) string {
	coinbase := fmt.Sprintf("0100000001%064xffffffff0a02%02x%02x", 0, p.job&0xff, p.job>>8)
	return fmt.Sprintf(`{"id":null,"method":"mining.notify","params":["%d","%064x",%q,"",[],"20000000",%q,"00000001",%t]}`, p.job, 7, coinbase, p.bits, clean)
}

func (c *fakeConn) send(line string) {
	select {
	case c.lines <- line:
	default:
		c.Close()
	}
}

func (p *fakePool) serve(conn net.Conn, m mood) {
	c, ended := &fakeConn{conn, make(chan string, 4096)}, make(chan struct{})
	defer close(ended)
	closed := make(chan struct{})
	var poke <-chan time.Time // only a write tells a pool that does not read of the close
	if m == deaf {
		poke = time.Tick(time.Second)
	}
	go func() {
		defer close(closed)
		for {
			select {
			case line := <-c.lines:
				if line == "" {
					conn.Close()
				}
				if _, err := fmt.Fprintln(conn, line); err != nil && m == deaf {
					return
				}
			case <-poke:
				if _, err := fmt.Fprintln(conn); err != nil {
					return
				}
			case <-ended:
				return
			}
		}
	}()
	for lines := bufio.NewScanner(conn); lines.Scan(); {
		var r fakeRequest
		_ = json.Unmarshal(lines.Bytes(), &r) // parameters that are not strings stay empty
		if m != mute {
			p.with(func() { p.answer(c, m, r) })
		}
		if m == deaf && r.Method == "mining.extranonce.subscribe" {
			<-closed
		}
	}
}

type fakeRequest struct {
	ID     int
	Method string
	Params []string
}

func (p *fakePool) answer(c *fakeConn, m mood, r fakeRequest) {
	reply := func(members string) {
		if members != "" {
			c.send(fmt.Sprintf(`{"id":%d,%s}`, r.ID, members))
		}
	}
	switch {
	case r.Method == "mining.subscribe" && m == hugeExtranonce:
		reply(`"result":[null,"aabb",4000000000]`)
	case r.Method == "mining.subscribe":
		reply(fmt.Sprintf(`"result":[null,"aabb",%d]`, p.size))
	case r.Method == "mining.authorize" && m == badLogin:
		reply(`"error":[24,"no such user with ` + r.Params[1] + `"]`)
	case r.Method == "mining.authorize" && m != loginless:
		p.logins = append(p.logins, strings.Join(r.Params, ":"))
		reply(`"result":true`)
		if m != jobless {
			p.miners = append(p.miners, c)
			c.send(fmt.Sprintf(`{"method":"mining.set_difficulty","params":[%g]}`, p.difficulty))
			c.send(p.notify(true))
		}
	case r.Method == "mining.submit":
		p.shares = append(p.shares, strings.Join(r.Params[1:], " "))
		reply(p.judge(r.Params))
	default:
		reply(p.extensions[r.Method])
		if last, ok := map[mood]string{garbling: strings.Repeat(`{"method":"mining.notify"}`, 3), flapping: ""}[m]; ok {
			c.send(last)
		}
	}
}
