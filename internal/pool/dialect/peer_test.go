package dialect

import (
	"bufio"
	"context"
	"fmt"
	"log/slog"
	"net"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"adit/internal/device/devicetest"
	"adit/internal/pool/client"
	"adit/internal/pool/stratum"
	"adit/internal/report"
	"adit/internal/work"
)

const testPassword = `d=0.05,"s3cret"&`

type fixedMultiplier float64

func (m fixedMultiplier) Present() float64  { return float64(m) }
func (m fixedMultiplier) Searched() float64 { return float64(m) }

// A peer plays the pool, line by line, to a client in a synctest bubble.
type peer struct {
	t        *testing.T
	client   *stratum.Client
	conn     net.Conn
	dialed   []string
	lastDial time.Time
	lines    chan string
	jobs     chan work.SourceJob
	log      strings.Builder
	err      chan error
}

// withPeer mines an algorithm that has Bitcoin's Merkle rule but no version rolling.
func withPeer(t *testing.T, test func(p *peer)) {
	t.Helper()
	withPeerOf(t, "skein", test)
}

func withPeerOf(t *testing.T, algorithm string, test func(p *peer)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		p := &peer{t: t}
		a := devicetest.Algorithm(t, algorithm)
		options := client.Options{UserAgent: "adit/test", Timeout: 300 * time.Second, ProtocolDump: true, Log: report.NewLog(&p.log, slog.LevelDebug)}
		p.client = &stratum.Client{
			Config:  client.Config{User: "rig.1", Password: testPassword, Algorithm: a, Options: options},
			Address: "pool.example:3333", Dial: p.accept, Dialect: All(startingPad())[a.Dialect](), Multiplier: fixedMultiplier(1),
		}
		p.connect()
		test(p)
		if strings.Contains(p.logged(), "s3cret") || strings.Contains(p.logged(), "\x1b") {
			t.Errorf("the log has the password or an escape:\n%q", p.logged())
		}
	})
}

func (p *peer) connect() {
	jobs, errs := make(chan work.SourceJob, 100), make(chan error, 1)
	p.jobs, p.err = jobs, errs
	go func() {
		err := p.client.Mine(p.t.Context(), func(j work.SourceJob) { jobs <- j })
		p.client.Log.Errorf("%v", err)
		errs <- err
	}()
	synctest.Wait()
}

// hangUp returns once the client has reacted.
func (p *peer) hangUp() {
	p.conn.Close()
	synctest.Wait()
}

func (p *peer) accept(_ context.Context, address string) (net.Conn, error) {
	near, far := net.Pipe()
	lines := make(chan string, 100)
	p.conn, p.lines, p.dialed = far, lines, append(p.dialed, address)
	p.lastDial = time.Now()
	go func() {
		for scanner := bufio.NewScanner(far); scanner.Scan(); {
			lines <- scanner.Text()
		}
	}()
	return near, nil
}

func (p *peer) logged() string {
	synctest.Wait()
	return p.log.String()
}

// send returns once the client has dealt with the line.
func (p *peer) send(line string) {
	fmt.Fprintln(p.conn, line) // fails if the client has hung up, which the test then checks
	synctest.Wait()
}

// expect checks all that the client has sent since the last call.
func (p *peer) expect(want ...string) {
	p.t.Helper()
	if got := p.drain(); strings.Join(got, "\n") != strings.Join(want, "\n") {
		p.t.Fatalf("the client sent\n%q, want\n%q", got, want)
	}
}

func (p *peer) drain() (lines []string) {
	for synctest.Wait(); len(p.lines) > 0; {
		lines = append(lines, <-p.lines)
	}
	return lines
}

func (p *peer) subscribe(extranonce2Size int) {
	p.send(fmt.Sprintf(`{"id":1,"result":[null,"aabb",%d]}`, extranonce2Size))
}

// login runs the handshake. The next request has the id 4.
func (p *peer) login() {
	p.subscribe(4)
	p.send(`{"id":2,"result":true}`)
	p.send(`{"id":3,"result":true}`)
	p.drain()
}

func notifyLine(id string, time int, clean bool) string {
	return fmt.Sprintf(`{"method":"mining.notify","params":[%q,"%064x","01","02",[],"20000000","1d00ffff","%08x",%t,"extra"]}`, id, 7, time, clean)
}

func (p *peer) notify(id string, time int, clean bool) work.SourceJob {
	p.t.Helper()
	p.send(notifyLine(id, time, clean))
	return p.job()
}

func (p *peer) job() work.SourceJob {
	p.t.Helper()
	if len(p.jobs) != 1 {
		p.t.Fatalf("the client offered %d jobs:\n%s", len(p.jobs), p.logged())
	}
	return <-p.jobs
}

// submit starts a submission, and returns once it has got as far as it can.
func (p *peer) submit(j work.Job, share work.Share) <-chan work.Verdict {
	verdict := make(chan work.Verdict, 1)
	go func() { verdict <- j.Submit(context.Background(), share) }()
	synctest.Wait()
	return verdict
}

func (p *peer) expectLog(want string) {
	p.t.Helper()
	if !strings.Contains(p.logged(), want) {
		p.t.Errorf("the log lacks %q:\n%s", want, p.logged())
	}
}

func (p *peer) expectEnd(want string) {
	p.t.Helper()
	if err := <-p.err; !strings.Contains(err.Error(), want) {
		p.t.Errorf("the connection ended with %q, want %q", err, want)
	}
}

// headerOf is nil if the job has no such header.
func headerOf(j work.Job, roll uint64) []byte {
	if h, ok := j.Header(roll); ok {
		return h.Bytes
	}
	return nil
}

func datasetOf(j work.Job) work.Dataset {
	h, _ := j.Header(0)
	return h.Dataset
}

// The limits that docs/stratum.md states.
const maxRedirects, maxBadJobs, badJobPatience, maxDiscardedPieces = 3, 3, 5 * time.Second, 16
