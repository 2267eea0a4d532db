package ptx

import (
	"encoding/binary"
	"unsafe"

	"adit/internal/compiler/interp"
	"adit/internal/compiler/ir"
)

// Entry is the name of every kernel.
const Entry = "hash"

// MaxArms is the most queues that one kernel can write to.
const MaxArms = 4

// A Kernel is a PTX module and what the host needs to launch it. Any grid size works.
type Kernel struct {
	Text        string
	Threads     int       // per block
	SharedBytes int       // dynamic shared memory for a block
	Tables      []uint32  // to be kept in device memory, at Arguments.Tables
	Scratch     ir.Memory // the global memory of each thread of the grid, if any, at Arguments.Scratch
	// Steps is set if the kernel is resumable. A launch then has one thread for each nonce and runs a range of the steps.
	// Each thread needs SavedBytes more at Arguments.Scratch, for its live registers.
	Steps, SavedBytes int
	FirstSteps        int // how many steps the first launch runs: few enough for any card
	Work              Work
	Lanes             int // threads that work on one nonce
	// An SM favours its oldest block, and a low-occupancy kernel needs that place. It is HighPriority: its blocks should
	// start ahead of any that wait. The kernels beside it are Filler: each block should hash once and exit.
	HighPriority, Filler bool

	job      *ir.Func
	jobWords []jobWord
}

// Work is what one thread does for a nonce, by the compiler's count.
type Work struct {
	Instructions int
	ALU, Shared  int // in slots: see usage
}

// A jobWord is a 32-bit word of an output of the job's function.
type jobWord struct{ output, word int }

// A Queue is a list of records in device memory, each a nonce and then the words of a digest. Records lie in tiles
// of 32, word by word, so that a warp's accesses coalesce: word w of record i is word 32w + i%32 of tile i/32.
type Queue struct {
	Length    uint64 // address of the 32-bit count, which goes on counting past the capacity
	Records   uint64 // address
	Capacity  uint32 // in records; the memory must hold whole tiles unless a record is one word
	TileBytes int32  // from one tile to the next, which may lie before it
}

// TileBytes is the size of a tile whose records have this many words.
func TileBytes(words int) int32 { return int32(words * wordPitch) }

// Arguments is the start of a kernel's one parameter. The values of the job follow it.
type Arguments struct {
	Tables, Scratch, Dataset uint64
	// A kernel that starts a chain hashes Count nonces from First, at most MaxCount. Any other reads Source.
	First, Count uint32
	Source       Queue
	Sinks        [MaxArms]Queue
	Limit        uint32
	From, Until  uint32 // the steps of a resumable kernel
	_            uint32
}

// MaxCount keeps a kernel's 32-bit index from wrapping.
const MaxCount = 1 << 31

// maxParameterBytes is the limit of every card before compute capability 7.0, and of older drivers.
const maxParameterBytes = 4096

// A Binder builds the parameter of a kernel's launches, from a header and Arguments. It is not safe for concurrent use.
type Binder struct {
	kernel    *Kernel
	job       *interp.Machine
	parameter []byte
}

// NewBinder prepares to launch the kernel.
func (k *Kernel) NewBinder() *Binder {
	return &Binder{k, interp.New(k.job, 1), make([]byte, k.parameterBytes())}
}

const argumentsBytes = int(unsafe.Sizeof(Arguments{}))

func (k *Kernel) parameterBytes() int { return argumentsBytes + 4*len(k.jobWords) }

// SetHeader does the work that is the same for every nonce of a header.
func (b *Binder) SetHeader(header []byte) {
	for i := range b.kernel.job.Inputs {
		b.job.Input(i)[0] = uint64(binary.LittleEndian.Uint32(header[4*i:]))
	}
	b.job.Run()
	for i, w := range b.kernel.jobWords {
		word := b.job.Output(w.output)[w.word/2] >> (w.word % 2 * 32)
		binary.LittleEndian.PutUint32(b.parameter[argumentsBytes+4*i:], uint32(word))
	}
}

// Parameter is the kernel's parameter for the last header. It is valid until the binder's next call.
func (b *Binder) Parameter(args *Arguments) []byte {
	_, _ = binary.Encode(b.parameter, binary.LittleEndian, args) // the size is fixed, and there is room
	return b.parameter
}
