// Package cuda is the part of NVIDIA's driver interface that mining needs, bound at run time without cgo.
package cuda

import (
	"errors"
	"time"
)

// ErrNoDriver means that no NVIDIA driver is installed. Any other error comes from one that is.
var ErrNoDriver = errors.New("no NVIDIA driver is installed")

// A Card is one GPU.
type Card interface {
	Describe() Properties
	// Open makes a context, which owns all that is made through it.
	Open() (Context, error)
}

// Properties is what the driver says of a card.
type Properties struct {
	Name                     string
	SM                       int // compute capability: 86 for 8.6
	Multiprocessors          int
	SharedBytes              int // the most that one block can have
	MemoryBytes              uint64
	PCIAddress               string // "0000:01:00.0"
	UUID                     string // as CUDA_VISIBLE_DEVICES takes it
	ClockMHz, MemoryClockMHz int
	Driver                   int // its CUDA version: 13000 for 13.0
	// Fault is set if the card failed a query. Then it does not open, and its other properties may be missing.
	Fault string
}

// An Address is a device pointer.
type Address = uint64

// A Stream is a queue of work that runs in order, and beside other streams.
type Stream uintptr

// FetchWords is the most that one Context.Fetch copies.
const FetchWords = 64

// PollPeriod is how often Context.Poll asks.
const PollPeriod = 3 * time.Millisecond

// A Function is a loaded kernel with its launch shape.
type Function struct {
	Handle, Module uintptr
	Threads        int // per block
	SharedBytes    int
	ResidentBlocks int // the occupancy: how many blocks one SM runs at once
}

// A Context is a CUDA context on one card. Any goroutine may call it, but only one at a time may use its streams. Queued
// work may not start until the next Fetch, Wait, Poll or Time, and its error may come from that call.
type Context interface {
	// Compile turns a PTX module into an image, which suits every card of the same compute capability.
	Compile(ptx string) (image []byte, err error)
	// Load finds an image's kernel. It fails if a block does not fit on the card.
	Load(image []byte, entry string, threads, sharedBytes int) (Function, error)
	// PreferShared sets a kernel's shared memory carveout to the maximum. What it leaves unused then does not become L1
	// cache, so a kernel of another stream can start on the same SM.
	PreferShared(f Function) error
	Unload(f Function) error
	FreeBytes() (uint64, error)
	Allocate(words int) (Address, error)
	Free(Address) error
	// Write and Read return when the copy is done, and wait for no stream.
	Write(to Address, words []uint32) error
	Read(words []uint32, from Address) error

	NewStream() (Stream, error)
	Zero(s Stream, at Address, words int) error
	// Launch queues a kernel that has one parameter, which is copied before it returns.
	Launch(s Stream, f Function, blocks int, parameter []byte) error
	// LaunchHighPriority is Launch for a kernel whose blocks start ahead of those that other streams have waiting.
	LaunchHighPriority(s Stream, f Function, blocks int, parameter []byte) error
	// Fetch queues a copy to the host of at most FetchWords words. The slice is valid from when the stream has drained
	// until its next Fetch.
	Fetch(s Stream, from Address, words int) ([]uint32, error)
	// Wait sleeps until the stream is empty.
	Wait(s Stream) error
	// Poll is Wait, up to PollPeriod late. It costs the host less, since no thread of the driver has to wake.
	Poll(s Stream) error
	// Time measures, with CUDA events, the launches that queue adds to the stream. It waits for them.
	Time(s Stream, queue func() error) (time.Duration, error)

	Close() error
}
