package host

import (
	"bytes"
	"sync"
	"sync/atomic"
	"time"

	"adit/internal/device/nvidia/cuda"
)

// A context is a cuda.Context in a child. Calls that only queue work are batched with the next call of another kind, and
// their errors come with the next reply. A range of nonces ends in a Fetch, so it reaches the child in one message.
type context struct {
	card    *card
	child   *child
	failed  atomic.Bool
	fetched map[cuda.Stream][]uint32

	mu     sync.Mutex
	queued []Call
}

func (c *context) queue(call Call) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.queued = append(c.queued, call)
	return nil
}

func (c *context) takeQueued() (calls []Call) {
	c.mu.Lock()
	defer c.mu.Unlock()
	calls, c.queued = c.queued, nil
	return calls
}

// send passes on the queued calls and some more. Both happen under one lock, or a goroutine could overtake its own
// earlier calls while another is about to send them.
func (c *context) send(id uint64, calls ...Call) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	calls, c.queued = append(c.queued, calls...), nil
	return c.child.send(id, calls...)
}

func (c *context) do(calls ...Call) (Reply, error) {
	c.card.unanswered.Add(1)
	defer c.card.unanswered.Add(-1)
	reply, err := c.child.do(c.send, calls...)
	c.card.answered.Store(true)
	if err != nil {
		c.failed.Store(true)
	}
	if len(reply.Fetched) > 0 {
		copy(bytesOf(c.fetched[calls[len(calls)-1].Stream]), reply.Fetched)
	}
	return reply, err
}

// post sends a call, and waits for no reply.
func (c *context) post(call Call) error {
	c.card.unanswered.Add(1) // the pipe may be full
	defer c.card.unanswered.Add(-1)
	return c.send(0, call)
}

func (c *context) run(call Call) error {
	_, err := c.do(call)
	return err
}

func (c *context) Compile(ptx string) ([]byte, error) {
	reply, err := c.do(Call{Method: compile, Text: ptx})
	return reply.Bytes, err
}

func (c *context) Load(image []byte, entry string, threads, sharedBytes int) (cuda.Function, error) {
	reply, err := c.do(Call{Method: load, Bytes: image, Text: entry, Function: cuda.Function{Threads: threads, SharedBytes: sharedBytes}})
	return reply.Function, err
}

func (c *context) PreferShared(f cuda.Function) error {
	return c.run(Call{Method: preferShared, Function: f})
}

func (c *context) Unload(f cuda.Function) error { return c.run(Call{Method: unload, Function: f}) }

func (c *context) FreeBytes() (uint64, error) {
	reply, err := c.do(Call{Method: freeBytes})
	return reply.Free, err
}

func (c *context) Allocate(words int) (cuda.Address, error) {
	reply, err := c.do(Call{Method: allocate, Count: words})
	return reply.Address, err
}

func (c *context) Free(address cuda.Address) error {
	return c.run(Call{Method: free, Address: address})
}

// chunkWords are written at a time, so that neither process holds a second copy of a dataset.
const chunkWords = 1 << 18

func (c *context) Write(to cuda.Address, words []uint32) error {
	for ; len(words) > chunkWords; words, to = words[chunkWords:], to+4*chunkWords {
		if err := c.post(Call{Method: write, Address: to, Bytes: bytesOf(words[:chunkWords])}); err != nil {
			return err
		}
	}
	return c.run(Call{Method: write, Address: to, Bytes: bytesOf(words)})
}

func (c *context) Read(words []uint32, from cuda.Address) error {
	reply, err := c.do(Call{Method: read, Address: from, Count: len(words)})
	copy(bytesOf(words), reply.Bytes)
	return err
}

func (c *context) NewStream() (cuda.Stream, error) {
	reply, err := c.do(Call{Method: newStream})
	c.fetched[reply.Stream] = make([]uint32, cuda.FetchWords)
	return reply.Stream, err
}

func (c *context) Zero(s cuda.Stream, at cuda.Address, words int) error {
	return c.queue(Call{Method: zero, Stream: s, Address: at, Count: words})
}

func (c *context) Launch(s cuda.Stream, f cuda.Function, blocks int, parameter []byte) error {
	return c.queue(Call{Method: launch, Stream: s, Function: f, Count: blocks, Bytes: bytes.Clone(parameter)})
}

func (c *context) LaunchHighPriority(s cuda.Stream, f cuda.Function, blocks int, parameter []byte) error {
	return c.queue(Call{Method: launchHighPriority, Stream: s, Function: f, Count: blocks, Bytes: bytes.Clone(parameter)})
}

func (c *context) Fetch(s cuda.Stream, from cuda.Address, words int) ([]uint32, error) {
	return c.fetched[s][:words], c.post(Call{Method: fetch, Stream: s, Address: from, Count: words})
}

func (c *context) Wait(s cuda.Stream) error { return c.run(Call{Method: wait, Stream: s}) }

func (c *context) Poll(s cuda.Stream) error { return c.run(Call{Method: poll, Stream: s}) }

func (c *context) Time(s cuda.Stream, queue func() error) (time.Duration, error) {
	before := c.takeQueued()
	if err := queue(); err != nil {
		return 0, err
	}
	reply, err := c.do(append(before, Call{Method: timeQueued, Stream: s, Timed: c.takeQueued()})...)
	return reply.Took, err
}

// Close makes no call to a driver that has failed: killing its process frees everything.
func (c *context) Close() (err error) {
	c.takeQueued()
	if !c.failed.Load() {
		err = c.run(Call{Method: closeContext})
	}
	c.card.release(c.child, !c.failed.Load())
	return err
}
