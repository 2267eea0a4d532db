package solo

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"adit/internal/compiler/scalar"
	"adit/internal/device/devicetest"
	"adit/internal/pool/client"
	"adit/internal/report"
	"adit/internal/work"
)

const testPassword = "s3cret"

// A method answers one call. It runs under the node's lock.
type method func(params []json.RawMessage) (any, *rpcError)

func returning(result any) method {
	return func([]json.RawMessage) (any, *rpcError) { return result, nil }
}

func failing(code int, message string) method {
	return func([]json.RawMessage) (any, *rpcError) { return nil, &rpcError{code, message} }
}

// A node is Bitcoin's RPC server with a client on it, on synctest's clock and without sockets.
type node struct {
	t      *testing.T
	client *Client
	jobs   chan work.SourceJob
	ended  chan error
	log    strings.Builder

	mu          sync.Mutex
	methods     map[string]method
	header      http.Header
	calls       []string
	down        bool
	latency     time.Duration // of a reply
	losesAnswer string        // to this method, once
	ignores     string        // requests that hold this get no answer
	changed     chan struct{} // ends long polls
}

func withNode(t *testing.T, algorithm string, test func(n *node)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		n := &node{t: t, methods: map[string]method{}, header: http.Header{}, changed: make(chan struct{})}
		n.client = &Client{
			URL: "http://node.example:9376", Transport: n,
			Config: client.Config{
				User: "u", Password: testPassword, Algorithm: devicetest.Algorithm(t, algorithm),
				Options: client.Options{Timeout: time.Minute, ProtocolDump: true, Log: report.NewLog(&n.log, slog.LevelDebug)},
			},
		}
		test(n)
		if synctest.Wait(); strings.Contains(n.log.String(), testPassword) {
			t.Errorf("the log has the password:\n%s", n.log.String())
		}
	})
}

// with changes the node while it runs, and returns once the client has reacted.
func (n *node) with(change func()) {
	n.mu.Lock()
	change()
	n.mu.Unlock()
	synctest.Wait()
}

func (n *node) endLongPolls() {
	close(n.changed)
	n.changed = make(chan struct{})
}

func (n *node) RoundTrip(r *http.Request) (*http.Response, error) {
	body, _ := io.ReadAll(r.Body)
	var request struct {
		Method string
		Params []json.RawMessage
	}
	if err := json.Unmarshal(body, &request); err != nil || request.Params == nil || r.URL.Host != "node.example:9376" {
		n.t.Errorf("%s got %s", r.URL, body)
	}
	n.mu.Lock()
	defer time.Sleep(n.latency)
	defer n.mu.Unlock()
	if changed := n.changed; strings.Contains(string(body), "longpollid") || r.URL.Path == "/lp" {
		n.mu.Unlock()
		select {
		case <-changed:
		case <-r.Context().Done():
		}
		n.mu.Lock()
	}
	if n.ignores != "" && strings.Contains(string(body), n.ignores) {
		n.mu.Unlock()
		<-r.Context().Done()
		n.mu.Lock()
		return nil, context.Cause(r.Context())
	}
	if n.down || r.Context().Err() != nil {
		return nil, errors.New("connection refused")
	}

	w := httptest.NewRecorder()
	if user, password, _ := r.BasicAuth(); user != "u" || password != testPassword {
		w.WriteHeader(http.StatusUnauthorized)
		return w.Result(), nil
	}
	n.calls = append(n.calls, request.Method)
	result, refusal := any(nil), &rpcError{-32601, "Method not found"}
	if serve, known := n.methods[request.Method]; !known {
		w.WriteHeader(http.StatusNotFound)
	} else if result, refusal = serve(request.Params); refusal != nil {
		w.WriteHeader(http.StatusInternalServerError)
	}
	if n.losesAnswer == request.Method {
		n.losesAnswer = ""
		return nil, io.ErrUnexpectedEOF
	}
	err := json.NewEncoder(w).Encode(map[string]any{"result": result, "error": refusal, "id": 1})
	response := w.Result()
	response.Header = n.header.Clone()
	return response, err
}

func (n *node) start() {
	jobs, ended := make(chan work.SourceJob, 1000), make(chan error, 1)
	n.jobs, n.ended = jobs, ended
	go func() { ended <- n.client.Mine(n.t.Context(), func(j work.SourceJob) { jobs <- j }) }()
	synctest.Wait()
}

// job returns the latest of the jobs that have come since the last call.
func (n *node) job() (j work.SourceJob) {
	n.t.Helper()
	for synctest.Wait(); len(n.jobs) > 0; {
		j = <-n.jobs
	}
	if j == nil && len(n.ended) > 0 {
		n.t.Fatal(<-n.ended)
	} else if j == nil {
		n.t.Fatal("no job has come")
	}
	return j
}

// expectRefusal checks that the client gives up before it offers a job.
func (n *node) expectRefusal(want string, final bool) {
	n.t.Helper()
	if n.start(); len(n.jobs) > 0 {
		n.t.Fatalf("a job was offered, in place of the error %q", want)
	}
	if err := <-n.ended; !strings.Contains(err.Error(), want) || errors.Is(err, work.ErrUnusable) != final || strings.Contains(err.Error(), testPassword) {
		n.t.Errorf("got %q, want %q; final: %t", err, want, final)
	}
}

func (n *node) count(method string) (calls int) {
	synctest.Wait()
	n.with(func() { calls = strings.Count(strings.Join(n.calls, " ")+" ", method+" ") })
	return calls
}

// solve finds the first share from a nonce on.
func solve(j work.SourceJob, roll uint64, nonce uint32) work.Share {
	for header := headerOf(j, roll); ; nonce++ {
		binary.LittleEndian.PutUint32(header[76:], nonce)
		if hash, _ := j.(*job).session.Algorithm.Hash(scalar.Native, work.Header{Bytes: header}); j.Target().MetBy(hash) {
			return work.Share{Roll: roll, Candidate: work.Candidate{Nonce: nonce}, Hash: hash}
		}
	}
}

func submit(ctx context.Context, j work.SourceJob, share work.Share) <-chan work.Verdict {
	verdict := make(chan work.Verdict, 1)
	go func() { verdict <- j.Submit(ctx, share) }()
	synctest.Wait()
	return verdict
}

func (n *node) expectSolved(verdict <-chan work.Verdict) {
	n.t.Helper()
	if got := <-verdict; got != (work.Verdict{Outcome: work.Accepted, Solved: true}) {
		n.t.Fatalf("the verdict is %+v", got)
	}
}

// headerOf is nil if the job has no such header.
func headerOf(j work.Job, roll uint64) []byte {
	if h, ok := j.Header(roll); ok {
		return h.Bytes
	}
	return nil
}
