// Package cudatest is a stand-in for the NVIDIA driver, for tests. It runs the text of a PTX module in an emulator
// that knows the instructions which adit emits, as the PTX ISA defines them, and that is strict about memory.
package cudatest

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"adit/internal/device/nvidia/cuda"
)

// A Card is an emulated GPU.
type Card struct {
	cuda.Properties
	// Fault, if set, is asked before each launch, and an error from it is the launch's.
	Fault func() error
	// Costs is what a kernel that reads %clock sees.
	Costs map[string]Cost

	mu           sync.Mutex
	traffic      Traffic
	loaded       []string
	compilations int
}

// Traffic counts the reads of shared memory.
type Traffic struct {
	Passes, Ideal int // cycles taken, and those that would be without bank conflicts
}

// Traffic is the sum over all launches so far.
func (c *Card) Traffic() Traffic {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.traffic
}

// Loaded is the text of every module so far.
func (c *Card) Loaded() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.loaded)
}

// Compilations counts the modules that were compiled on this card.
func (c *Card) Compilations() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.compilations
}

// NewCard makes a card of two multiprocessors.
func NewCard(sm, sharedBytes int) *Card {
	return &Card{Properties: cuda.Properties{Name: "Emulator", SM: sm, Multiprocessors: 2, SharedBytes: sharedBytes, MemoryBytes: 4 << 30}, Costs: geForceCosts()}
}

// Describe implements cuda.Card.
func (c *Card) Describe() cuda.Properties { return c.Properties }

// Open implements cuda.Card.
func (c *Card) Open() (cuda.Context, error) { return &context{Card: c}, nil }

// A context runs a stream's work only when it is waited for, so a host that reads too early sees old memory.
type context struct {
	*Card
	memory  memory
	modules []*module
	streams [][]func() error
}

// Compile makes an image that is the text itself.
func (c *context) Compile(ptx string) ([]byte, error) {
	return []byte(ptx), c.locked(func() { c.compilations++ })
}

func (c *context) Load(image []byte, entry string, threads, sharedBytes int) (cuda.Function, error) {
	ptx := string(image)
	m, err := parse(ptx, entry)
	switch {
	case err != nil:
		return cuda.Function{}, err
	case m.target > c.SM || threads > m.maxThreads || sharedBytes > c.SharedBytes:
		return cuda.Function{}, errors.New("the kernel does not suit the card")
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.modules, c.loaded = append(c.modules, m), append(c.loaded, ptx)
	return cuda.Function{Handle: uintptr(len(c.modules) - 1), Threads: threads, SharedBytes: sharedBytes, ResidentBlocks: 1}, nil
}

func (c *context) PreferShared(cuda.Function) error { return nil }

func (c *context) Unload(f cuda.Function) error {
	return c.locked(func() { c.modules[f.Handle] = nil })
}

func (c *context) FreeBytes() (uint64, error) { return c.MemoryBytes - c.memory.used, nil }

func (c *context) Allocate(words int) (cuda.Address, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.memory.allocate(words, c.MemoryBytes)
}

func (c *context) Free(address cuda.Address) error {
	return c.locked(func() { c.memory.free(address) })
}

func (c *context) Write(to cuda.Address, words []uint32) error {
	return c.locked(func() {
		for i, word := range words {
			c.memory.store(to+4*uint64(i), word)
		}
	})
}

func (c *context) Read(words []uint32, from cuda.Address) error {
	return c.locked(func() {
		for i := range words {
			words[i] = c.memory.load(from + 4*uint64(i))
		}
	})
}

func (c *context) NewStream() (cuda.Stream, error) {
	c.streams = append(c.streams, nil)
	return cuda.Stream(len(c.streams) - 1), nil
}

func (c *context) Zero(s cuda.Stream, at cuda.Address, words int) error {
	c.streams[s] = append(c.streams[s], func() error { return c.Write(at, make([]uint32, words)) })
	return nil
}

func (c *context) Launch(s cuda.Stream, f cuda.Function, blocks int, parameter []byte) error {
	m := c.modules[f.Handle]
	if blocks < 1 || len(parameter) != m.parameterBytes {
		return fmt.Errorf("a launch of %d blocks with a parameter of %d bytes", blocks, len(parameter))
	}
	g := &grid{module: m, function: f, blocks: blocks, parameter: slices.Clone(parameter), global: &c.memory, traffic: &c.traffic}
	if _, read := m.slots["%clock"]; read {
		g.clock = &clock{costs: c.Costs, busy: map[string]uint64{}}
	}
	if c.Fault != nil {
		c.streams[s] = append(c.streams[s], c.Fault)
	}
	c.streams[s] = append(c.streams[s], func() error { return c.locked(g.run) })
	return nil
}

func (c *context) LaunchHighPriority(s cuda.Stream, f cuda.Function, blocks int, parameter []byte) error {
	return c.Launch(s, f, blocks, parameter)
}

func (c *context) Fetch(s cuda.Stream, from cuda.Address, words int) ([]uint32, error) {
	fetched := make([]uint32, cuda.FetchWords)[:words]
	c.streams[s] = append(c.streams[s], func() error { return c.Read(fetched, from) })
	return fetched, nil
}

func (c *context) Wait(s cuda.Stream) error {
	queued := c.streams[s]
	c.streams[s] = nil
	for _, work := range queued {
		if err := work(); err != nil {
			return err
		}
	}
	return nil
}

func (c *context) Poll(s cuda.Stream) error { return c.Wait(s) }

func (c *context) Time(s cuda.Stream, queue func() error) (time.Duration, error) {
	began := time.Now()
	err := errors.Join(queue(), c.Wait(s))
	return time.Since(began), err
}

func (c *context) Close() error { return nil }

// locked turns the panic of a bad access into an error, as a card would.
func (c *context) locked(work func()) (err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("emulated fault: %v", fault)
		}
	}()
	work()
	return nil
}
