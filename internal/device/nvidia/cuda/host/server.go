package host

import (
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"runtime"
	"sync"
	"time"

	"adit/internal/device/nvidia/cuda"
)

// Serve is the child's side, on its standard input and output. It returns when the parent is gone, even if a call is
// stuck in the driver, and the process should then end.
func Serve(cards func() ([]cuda.Card, error)) {
	growPipe(os.Stdin)
	growPipe(os.Stdout)
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		(&driver{list: cards, replies: gob.NewEncoder(os.Stdout)}).serve(gob.NewDecoder(os.Stdin))
	}()
	for tick := time.Tick(time.Second); ; {
		select {
		case <-ended:
			return
		case <-tick:
			// A stuck call hides the end of the input, so probe for the parent: a write to a closed pipe fails on any system.
			if _, err := fmt.Fprintln(os.Stderr); err != nil {
				return
			}
		}
	}
}

// A driver has one context at a time, on the first card that its process can see.
type driver struct {
	list    func() ([]cuda.Card, error)
	cards   []cuda.Card
	ctx     cuda.Context
	fetched map[cuda.Stream][]uint32

	replying sync.Mutex
	replies  *gob.Encoder
}

func (d *driver) serve(requests *gob.Decoder) {
	var failed error // the first error that no reply has carried yet
	for {
		var request Request
		if requests.Decode(&request) != nil {
			return
		}
		runtime.Gosched() // or the runtime's sysmon retakes this P during the call, and then polls hard for a while
		reply := Reply{ID: request.ID}
		if failed == nil && len(request.Calls) == 1 && request.Calls[0].Method == compile {
			go func() { d.send(&reply, d.call(request.Calls[0], &reply)) }()
			continue
		}
		if failed == nil {
			failed = d.callAll(request.Calls, &reply)
		}
		if request.ID != 0 {
			d.send(&reply, failed)
			failed = nil
		}
	}
}

func (d *driver) send(reply *Reply, err error) {
	if err != nil {
		reply.Failure = failureOf(err)
	}
	d.replying.Lock()
	defer d.replying.Unlock()
	_ = d.replies.Encode(reply) // if the parent is gone, the input has ended too
}

func (d *driver) callAll(calls []Call, r *Reply) error {
	for _, c := range calls {
		if err := d.call(c, r); err != nil {
			return err
		}
	}
	return nil
}

func (d *driver) call(c Call, r *Reply) (err error) {
	switch c.Method {
	case list:
		d.cards, err = d.list()
		for _, card := range d.cards {
			r.Cards = append(r.Cards, card.Describe())
		}
	case open:
		if len(d.cards) == 0 {
			return errors.New("the NVIDIA driver no longer shows the card")
		}
		d.fetched = map[cuda.Stream][]uint32{}
		d.ctx, err = d.cards[0].Open()
	case compile:
		r.Bytes, err = d.ctx.Compile(c.Text)
	case load:
		r.Function, err = d.ctx.Load(c.Bytes, c.Text, c.Function.Threads, c.Function.SharedBytes)
	case preferShared:
		err = d.ctx.PreferShared(c.Function)
	case unload:
		err = d.ctx.Unload(c.Function)
	case freeBytes:
		r.Free, err = d.ctx.FreeBytes()
	case allocate:
		r.Address, err = d.ctx.Allocate(c.Count)
	case free:
		err = d.ctx.Free(c.Address)
	case write:
		err = d.ctx.Write(c.Address, wordsOf(c.Bytes))
	case read:
		words := make([]uint32, c.Count)
		r.Bytes, err = bytesOf(words), d.ctx.Read(words, c.Address)
	case newStream:
		r.Stream, err = d.ctx.NewStream()
	case zero:
		err = d.ctx.Zero(c.Stream, c.Address, c.Count)
	case launch:
		err = d.ctx.Launch(c.Stream, c.Function, c.Count, c.Bytes)
	case launchHighPriority:
		err = d.ctx.LaunchHighPriority(c.Stream, c.Function, c.Count, c.Bytes)
	case fetch:
		d.fetched[c.Stream], err = d.ctx.Fetch(c.Stream, c.Address, c.Count)
	case wait:
		r.Fetched, err = bytesOf(d.fetched[c.Stream]), d.ctx.Wait(c.Stream)
	case poll:
		r.Fetched, err = bytesOf(d.fetched[c.Stream]), d.ctx.Poll(c.Stream)
	case timeQueued:
		r.Took, err = d.ctx.Time(c.Stream, func() error { return d.callAll(c.Timed, r) })
		r.Fetched = bytesOf(d.fetched[c.Stream])
	case closeContext:
		err = d.ctx.Close()
	default:
		err = fmt.Errorf("no such call: %d", c.Method)
	}
	return err
}
