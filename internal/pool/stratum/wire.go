package stratum

import (
	"encoding/json"
	"fmt"
	"net"
	"sync"
	"time"
)

// wire sends lines to the pool and remembers who waits for each reply. It is safe for concurrent use.
type wire struct {
	*Client
	conn net.Conn

	writing chan struct{} // holds a token while a line is written

	mu      sync.Mutex
	lastID  uint64
	waiting map[uint64]ReplyHandler
}

// A ReplyHandler runs on the reading goroutine. Its error is treated as one of Dialect.Handle.
type ReplyHandler func(Message) error

// A Request is a call to the pool, in the usual frame. The session sets the id.
type Request struct {
	ID     uint64 `json:"id"`
	Method string `json:"method"`
	Params any    `json:"params"`
}

type response struct {
	ID     json.RawMessage `json:"id"`
	Result any             `json:"result"`
	Error  any             `json:"error"`
}

// lockWriting uses a channel, since a write may block for as long as the timeout.
func (w *wire) lockWriting() (unlock func()) {
	w.writing <- struct{}{}
	return func() { <-w.writing }
}

// Call sends a request, and returns without waiting for the reply.
func (w *wire) Call(method string, params any, handle ReplyHandler) error {
	defer w.lockWriting()()
	_, err := w.request(Request{Method: method, Params: params}, params, handle)
	return err
}

// request numbers and sends r, and dumps it with shownParams. The caller holds the lock for writing.
func (w *wire) request(r Request, shownParams any, handle ReplyHandler) (id uint64, err error) {
	w.mu.Lock()
	w.lastID++
	r.ID = w.lastID
	w.waiting[r.ID] = handle
	w.mu.Unlock()
	return r.ID, w.write(w.Dialect.Frame(r), w.Dialect.Frame(Request{r.ID, r.Method, shownParams}))
}

// forget stops waiting for a reply, and returns who was waiting, if anyone.
func (w *wire) forget(id uint64) ReplyHandler {
	w.mu.Lock()
	defer w.mu.Unlock()
	handle := w.waiting[id]
	delete(w.waiting, id)
	return handle
}

// respond answers a request if it has an id. Some pools hang up on a reply that they did not ask for.
func (w *wire) respond(r response) error {
	if IsNull(r.ID) {
		return nil
	}
	defer w.lockWriting()()
	return w.write(r, r)
}

// write sends one line, and dumps shown in its place. A failure closes the connection, since half a line may be out.
func (w *wire) write(sent, shown any) error {
	if w.ProtocolDump {
		line, _ := json.Marshal(shown) // if this fails, so does the next
		w.Log.Infof("> %s", line)
	}
	err := w.conn.SetWriteDeadline(time.Now().Add(w.Timeout))
	if err == nil {
		err = json.NewEncoder(w.conn).Encode(sent)
	}
	if err != nil {
		w.conn.Close()
		return fmt.Errorf("%w: %w", ErrInterrupted, err)
	}
	return nil
}
