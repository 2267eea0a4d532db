// Package device is the contract between the miner and the hardware that searches for nonces.
package device

import (
	"errors"
	"time"

	"adit/internal/algo/family"
	"adit/internal/work"
)

// A Device is one GPU, or the CPU with all of its mining threads.
type Device interface {
	Info() Info
	// Load compiles the program for the device. The searcher of the last one must have been closed.
	Load(p family.Program) (Searcher, error)
	// Reset frees what the device keeps from one program to the next, such as its context and its datasets.
	Reset() error
}

// A Preparer is a Device that can get ready for a job that is yet to come, while it searches.
type Preparer interface {
	// Prepare compiles the program, and starts on the header's dataset if there is room for it beside the present one.
	// It may take seconds, and any goroutine may call it. What fails here fails again when the job comes.
	Prepare(p family.Program, h work.Header)
}

// ErrTooSmall is in the error of a device that has no room for a dataset.
var ErrTooSmall = errors.New("too little memory")

// Kind tells a GPU from the CPU.
type Kind int

// The kinds of device.
const (
	GPU Kind = iota
	CPU
)

// Info describes a device to its user.
type Info struct {
	Kind   Kind
	Index  int    // CUDA's number for a GPU
	Name   string // "NVIDIA H100 80GB HBM3"
	Detail string // "SM 9.0, 132 multiprocessors, 81559 MiB", "2 threads, AVX-512"

	// Of a GPU only.
	PCIAddress               string // "0000:01:00.0"
	SM                       int    // compute capability: 86 for 8.6
	Driver                   int    // the version of CUDA that the driver has
	MemoryBytes              uint64
	ClockMHz, MemoryClockMHz int // nominal
}

// A Range is a run of nonces to try in one header. It never wraps past the last nonce.
type Range struct {
	Header work.Header // its own nonce is ignored; not to be changed until the range has finished
	Limit  uint32      // the top 32 bits of the target
	First  uint32
	Count  uint32
	// MayDrop lets the device give up the nonces that take a costly arm of a fork, where fresh nonces are cheaper.
	MayDrop bool
}

// A Result is what came of a range.
type Result struct {
	// Hashed counts the nonces that were hashed to the end: all of them, unless the range allowed dropping. A solver
	// counts its solutions.
	Hashed uint32
	// Candidates has each of those whose hash has its top 32 bits at or under the limit, once, however many there are.
	Candidates []work.Candidate
	// Overtook is how many older ranges are still unfinished, and so the range's index among those that were.
	Overtook int
}

// Nonces is the result of a range of which so many nonces were hashed, and these are candidates.
func Nonces(hashed uint32, nonces ...uint32) Result {
	r := Result{Hashed: hashed}
	for _, nonce := range nonces {
		r.Candidates = append(r.Candidates, work.Candidate{Nonce: nonce})
	}
	return r
}

// Shape says how to keep a Searcher busy.
type Shape struct {
	Depth   int    // ranges that may be unfinished at once
	Granule uint32 // any count works, but a multiple of this leaves no lane idle
	// Latency is about how long even the shortest range takes, where that is seconds.
	Latency time.Duration
	// Tuning says that it is trying its kernels in turn, and so is not yet at its full speed.
	Tuning bool
	// Solver says that a nonce is a whole search, which may count for several hashes and takes no fixed intensity.
	Solver bool
}

// A Searcher runs one program on one device. Ranges queue up, so that the device never waits for the host.
// One goroutine at a time may use it.
type Searcher interface {
	Shape() Shape
	// Start queues a range and returns at once.
	Start(r Range) error
	// Finish waits for the first range to end. That is the oldest, except on a CPU, whose threads differ in speed and
	// must not wait for each other. Its candidates come in any order.
	Finish() (Result, error)
	// Close abandons unfinished ranges and frees the program's resources.
	Close() error
}

// A Profiler is a Searcher that can say where its time goes.
type Profiler interface {
	// Profile hashes a range with nothing else under way, and times each part of the chain.
	Profile(r Range) ([]Part, error)
}

// A Part is the stages that a device runs as one piece of code.
type Part struct {
	Stages []string
	Nonces uint32 // those of the range that went through it
	Time   time.Duration
}
