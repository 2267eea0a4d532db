package gpu

import (
	"slices"
	"sync"
	"sync/atomic"

	"adit/internal/compiler/ir"
	"adit/internal/device/nvidia/cuda"
)

// A cardContext is a card's CUDA context, with what outlasts a program.
type cardContext struct {
	cuda.Context
	streams         []cuda.Stream // each program takes its own from the front
	kind            kind
	multiprocessors int

	datasets    []*dataset // the one that was used last is last
	generators  map[*ir.Generator]*kernel
	buildStream *cuda.Stream
	upcoming    atomic.Pointer[ir.Dataset] // to be made while hashing goes on

	closed atomic.Bool
}

// Close may be called again, and from another goroutine than the one that hangs in the driver.
func (c *cardContext) Close() error {
	if c.closed.Swap(true) {
		return nil
	}
	return c.Context.Close()
}

// A scope is one program's view of the context. Closing it frees only what was made through it.
type scope struct {
	*cardContext
	streamsTaken int

	mu        sync.Mutex // kernels load side by side
	functions []cuda.Function
	buffers   []cuda.Address
}

func (s *scope) Load(image []byte, entry string, threads, sharedBytes int) (cuda.Function, error) {
	f, err := s.Context.Load(image, entry, threads, sharedBytes)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.functions = append(s.functions, f)
	return f, err
}

func (s *scope) Allocate(words int) (cuda.Address, error) {
	address, err := s.Context.Allocate(words)
	if err == nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.buffers = append(s.buffers, address)
	}
	return address, err
}

func (s *scope) Free(address cuda.Address) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.buffers = slices.DeleteFunc(s.buffers, func(a cuda.Address) bool { return a == address })
	return s.Context.Free(address)
}

func (s *scope) NewStream() (cuda.Stream, error) {
	if s.streamsTaken == len(s.streams) {
		stream, err := s.Context.NewStream()
		if err != nil {
			return 0, err
		}
		s.streams = append(s.streams, stream)
	}
	s.streamsTaken++
	return s.streams[s.streamsTaken-1], nil
}

// Close closes the whole context if it cannot clean up, as after a fatal error.
func (s *scope) Close() error {
	if each(s.streams, s.Wait) != nil || each(s.functions, s.Unload) != nil || each(s.buffers, s.Context.Free) != nil {
		return s.cardContext.Close()
	}
	return nil
}

// each stops at the first error.
func each[T any](list []T, do func(T) error) error {
	for _, x := range list {
		if err := do(x); err != nil {
			return err
		}
	}
	return nil
}
