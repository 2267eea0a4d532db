package stratum

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"sync"
	"time"

	"adit/internal/pool/source"
)

// wire sends lines to the pool and remembers who waits for each reply. It is safe for concurrent use.
type wire struct {
	*Client
	conn net.Conn

	writing chan struct{} // holds a token while a line is written

	mu      sync.Mutex
	lastID  uint64
	waiting map[uint64]replyHandler
}

// A replyHandler runs on the reading goroutine, and its error ends the connection.
type replyHandler func(message) error

type request struct {
	ID      uint64 `json:"id"`
	Method  string `json:"method"`
	Params  any    `json:"params"` // a list, or in the login dialect an object
	Version string `json:"jsonrpc,omitempty"`
}

type response struct {
	ID     json.RawMessage `json:"id"`
	Result any             `json:"result"`
	Error  any             `json:"error"`
}

func (w *wire) call(method string, params any, handle replyHandler) error {
	_, err := w.callIf(context.Background(), func() error { return nil }, method, params, handle)
	return err
}

// callIf sends a request unless allowed, which is asked at the last moment, returns an error.
func (w *wire) callIf(ctx context.Context, allowed func() error, method string, params any, handle replyHandler) (uint64, error) {
	w.writing <- struct{}{}
	defer func() { <-w.writing }()
	if err := allowed(); err != nil {
		return 0, err
	}
	w.mu.Lock()
	w.lastID++
	id := w.lastID
	w.waiting[id] = handle
	w.mu.Unlock()

	// Only closing the connection frees a write to a pool that has stopped reading.
	defer context.AfterFunc(ctx, func() { w.conn.Close() })()
	version := ""
	if w.speaksLogin() {
		version = "2.0"
	}
	return id, w.write(request{id, method, params, version}, request{id, method, masked(params), version})
}

func masked(params any) any {
	switch p := params.(type) {
	case source.Secret:
		return source.Mask
	case loginParams:
		p.Password = source.Mask
		return p
	case []any:
		shown := make([]any, len(p))
		for i, param := range p {
			shown[i] = masked(param)
		}
		return shown
	}
	return params
}

// forget stops waiting for a reply, and returns who was waiting, if anyone.
func (w *wire) forget(id uint64) replyHandler {
	w.mu.Lock()
	defer w.mu.Unlock()
	handle := w.waiting[id]
	delete(w.waiting, id)
	return handle
}

// respond answers a request if it has an id. Some pools hang up on a reply that they did not ask for.
func (w *wire) respond(r response) error {
	if isNull(r.ID) {
		return nil
	}
	w.writing <- struct{}{}
	defer func() { <-w.writing }()
	return w.write(r, r)
}

// write sends one line, and dumps shown in its place. A failure closes the connection, since half a line may be out.
func (w *wire) write(sent, shown any) error {
	if w.Dump {
		line, _ := json.Marshal(shown) // if this fails, so does the next
		w.Log.Infof("> %s", line)
	}
	err := w.conn.SetWriteDeadline(time.Now().Add(w.Timeout))
	if err == nil {
		err = json.NewEncoder(w.conn).Encode(sent)
	}
	if err != nil {
		w.conn.Close()
		return fmt.Errorf("%w: %w", errInterrupted, err)
	}
	return nil
}
