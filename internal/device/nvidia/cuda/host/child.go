package host

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// exitTimeout is how long to wait for a killed child. One that is stuck in the kernel may never exit.
const exitTimeout = 3 * time.Second

// A child is a process that runs Serve.
type child struct {
	cmd    *exec.Cmd
	in     io.WriteCloser
	out    io.ReadCloser
	stderr stderrHead
	exited chan struct{}
	cause  atomic.Pointer[Failure] // why it was killed

	sending  sync.Mutex
	requests *gob.Encoder
	lastID   atomic.Uint64
	waiting  sync.Map          // the channel for each ID's reply
	replies  chan *gob.Decoder // whoever takes it reads the next reply
}

// startChild adds variables to the command's environment.
func startChild(command Command, variables ...string) (*child, error) {
	cmd, err := command()
	if err != nil {
		return nil, err
	}
	c := &child{cmd: cmd, exited: make(chan struct{}), replies: make(chan *gob.Decoder, 1)}
	cmd.Env, cmd.Stderr = append(cmd.Environ(), variables...), &c.stderr
	c.in, err = cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	c.out, err = cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("starting the driver's process: %w", err)
	}
	c.requests = gob.NewEncoder(c.in)
	c.replies <- gob.NewDecoder(c.out)
	go func() {
		_ = cmd.Wait() // ProcessState has the outcome
		close(c.exited)
	}()
	return c, nil
}

func (c *child) send(id uint64, calls ...Call) error {
	c.sending.Lock()
	defer c.sending.Unlock()
	if err := c.requests.Encode(&Request{id, calls}); err != nil {
		return c.kill(c.explain(err))
	}
	return nil
}

// receive reads replies, and hands each to its caller, until this caller has its own.
func (c *child) receive(own chan Reply) (Reply, error) {
	for {
		select {
		case reply := <-own:
			return reply, nil
		case replies := <-c.replies:
			var err error
			if len(own) == 0 {
				err = c.deliver(replies)
			}
			c.replies <- replies
			if err != nil {
				return Reply{}, c.kill(c.explain(err))
			}
		}
	}
}

func (c *child) deliver(replies *gob.Decoder) error {
	var reply Reply
	if err := replies.Decode(&reply); err != nil {
		return err
	}
	if caller, ok := c.waiting.LoadAndDelete(reply.ID); ok {
		caller.(chan Reply) <- reply
	}
	return nil
}

// do makes calls in one round trip. A fatal error ends the child, and is the error of every call from then on.
func (c *child) do(send func(id uint64, calls ...Call) error, calls ...Call) (Reply, error) {
	id, own := c.lastID.Add(1), make(chan Reply, 1)
	c.waiting.Store(id, own)
	if err := send(id, calls...); err != nil {
		return Reply{}, err
	}
	reply, err := c.receive(own)
	switch {
	case err != nil:
		return Reply{}, err
	case reply.Failure == nil:
		return reply, nil
	case reply.Failure.IsFatal:
		return Reply{}, c.kill(reply.Failure.Text)
	}
	return Reply{}, reply.Failure
}

// explain says why the connection broke.
func (c *child) explain(err error) string {
	if c.cause.Load() != nil || !c.awaitExit() {
		return "the driver's process does not answer: " + err.Error()
	}
	words, _, _ := strings.Cut(string(c.stderr), "\n")
	return strings.TrimSpace(fmt.Sprintf("the driver's process ended (%v) %s", c.cmd.ProcessState, words))
}

// kill fails the calls under way at once, and returns their error: the first cause that was given.
func (c *child) kill(cause string) error {
	if c.cause.CompareAndSwap(nil, &Failure{Text: cause, IsFatal: true}) {
		_ = c.cmd.Process.Kill() // it may have ended already
		_, _ = c.in.Close(), c.out.Close()
	}
	return c.cause.Load()
}

func (c *child) awaitExit() bool {
	select {
	case <-c.exited:
		return true
	case <-time.After(exitTimeout):
		return false
	}
}

// A stderrHead keeps the start of a child's stderr, where a crash names its cause. It skips the empty lines of Serve.
type stderrHead []byte

func (h *stderrHead) Write(p []byte) (int, error) {
	const maxBytes = 200
	*h = bytes.TrimLeft(append(*h, p[:min(len(p), maxBytes-len(*h))]...), "\n")
	return len(p), nil
}
