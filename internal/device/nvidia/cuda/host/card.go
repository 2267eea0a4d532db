package host

import (
	"errors"
	"os/exec"
	"slices"
	"sync"
	"sync/atomic"

	"adit/internal/device/nvidia/cuda"
)

// A Command makes a process that runs Serve.
type Command func() (*exec.Cmd, error)

// Cards is cuda.Cards, with the driver in child processes. They last until this process ends.
func Cards(command Command) ([]cuda.Card, error) {
	lister, err := startChild(command)
	if err != nil {
		return nil, err
	}
	listed, err := lister.do(lister.send, Call{Method: list})
	if len(listed.Cards) == 0 {
		_ = lister.kill("there is no card")
		return nil, err
	}
	cards := make([]cuda.Card, len(listed.Cards))
	for i, properties := range listed.Cards {
		c := &card{properties: properties, command: command}
		if len(cards) > 1 {
			c.variables = onlyCard(properties)
		}
		if i == 0 {
			c.idle = lister // which saves starting the driver twice
		}
		cards[i] = c
	}
	return cards, nil
}

// onlyCard hides the other cards from a child. The driver initializes all that it sees, and one may be slow or broken.
func onlyCard(p cuda.Properties) []string { return []string{"CUDA_VISIBLE_DEVICES=" + p.UUID} }

type card struct {
	properties cuda.Properties
	command    Command
	variables  []string

	mu     sync.Mutex
	idle   *child   // has no context, and has never failed
	busy   []*child // one for each context
	killed *child   // the latest

	unanswered atomic.Int32
	answered   atomic.Bool // since the last call of Responsive
}

func (c *card) Describe() cuda.Properties { return c.properties }

func (c *card) Open() (cuda.Context, error) {
	if c.properties.Fault != "" {
		return nil, errors.New(c.properties.Fault)
	}
	c.mu.Lock()
	process, killed := c.idle, c.killed
	c.idle, c.killed = nil, nil
	c.mu.Unlock()
	if killed != nil {
		killed.awaitExit() // its memory on the card is free only then
	}
	calls := []Call{{Method: open}}
	if process == nil {
		started, err := startChild(c.command, c.variables...)
		if err != nil {
			return nil, &Failure{Text: err.Error(), IsFatal: true}
		}
		process, calls = started, []Call{{Method: list}, {Method: open}}
	}
	c.mu.Lock()
	c.busy = append(c.busy, process)
	c.mu.Unlock()

	ctx := &context{card: c, child: process, fetched: map[cuda.Stream][]uint32{}}
	if _, err := ctx.do(calls...); err != nil {
		c.release(process, false)
		return nil, err
	}
	return ctx, nil
}

// release takes back a child whose context has ended. A healthy one is kept for the next context.
func (c *card) release(process *child, healthy bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.busy = slices.DeleteFunc(c.busy, func(other *child) bool { return other == process })
	if healthy && c.idle == nil && process.cause.Load() == nil {
		c.idle = process
		return
	}
	_ = process.kill("the context is closed")
	c.killed = process
}

// Responsive implements device.Isolated.
func (c *card) Responsive() bool { return c.answered.Swap(false) || c.unanswered.Load() == 0 }

// Interrupt implements device.Isolated.
func (c *card) Interrupt() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, process := range c.busy {
		_ = process.kill("the driver's process was ended, since it hung")
		c.killed = process
	}
}
