// Package scalar runs a graph for one nonce, as plain machine code with a few instructions for each node. It checks
// shares, so it takes the graph as it was recorded and has no pass, selection or encoder in common with a device.
package scalar

import (
	"errors"
	"runtime"
	"slices"
	"unsafe"

	"adit/internal/compiler/execmem"
	"adit/internal/compiler/ir"
)

// A slot is the offset in bytes of a value in a machine's frame.
type slot int32

const slotBytes = 16

// The slots through which Go and the generated code communicate.
const (
	noSlot           slot = slotBytes * iota
	resumeSlot            // the offset in the code to resume at, or finished, or outOfBounds
	budgetSlot            // nodes that may still run before the code returns to Go
	scratchSlot           // an address
	datasetSlot           // likewise
	datasetBytesSlot      // its size
	reservedSlot          // the first that is none of these
)

const (
	finished    = -1
	outOfBounds = -2

	// budget is about 50 µs of work. Go cannot preempt generated code, so a stop-the-world pause waits for it to
	// return.
	budget = 1 << 18

	// keptScratch is the most memory that an idle machine holds on to.
	keptScratch = 8 << 20
)

// A Program is a compiled graph, which any number of machines can share.
type Program struct {
	code            *execmem.Code
	entry           int
	frame           []uint64 // with the constants and tables in place
	inputs, outputs []slot
	scratchBytes    int
}

// Compile takes a graph whose inputs and outputs are words. It fails if this processor or system cannot run the code,
// or if a pass has lowered the graph.
func Compile(f *ir.Func) (*Program, error) {
	if !canRun {
		return nil, errors.New("scalar code needs ARM64, or x86-64 with SSE4.1 and POPCNT")
	}
	c := newCompiler()
	c.leave(outOfBounds) // at offset 0, for every failed check to jump to
	p := &Program{entry: len(c.code), inputs: c.reserveEach(len(f.Inputs)), outputs: c.reserveEach(len(f.Outputs))}
	c.routine(f, p.inputs, p.outputs)
	c.leave(finished)
	if c.err != nil {
		return nil, c.err
	}
	code, err := execmem.New(c.code)
	if err != nil {
		return nil, err
	}
	p.code, p.frame = code, slices.Clone(c.frame)
	for _, m := range f.Memories() { // a graph has one at a time
		p.scratchBytes = max(p.scratchBytes, int(m.Bytes()))
	}
	runtime.AddCleanup(p, (*execmem.Code).Close, code)
	return p, nil
}

// A Machine runs a program, and is not safe for concurrent use.
type Machine struct {
	program *Program
	frame   []uint64
	scratch *execmem.Data
}

// NewMachine allocates the frame that the program runs in.
func (p *Program) NewMachine() *Machine { return &Machine{program: p, frame: slices.Clone(p.frame)} }

func (m *Machine) at(s slot) *uint64 { return &m.frame[s/8] }

// Input is where to put input i, as a slice of one lane.
func (m *Machine) Input(i int) []uint64 { return m.frame[m.program.inputs[i]/8:][:1] }

// Output is where Run leaves output i.
func (m *Machine) Output(i int) []uint64 { return m.frame[m.program.outputs[i]/8:][:1] }

// Run evaluates the graph, with a dataset if it reads one. It fails if the scratch memory is refused.
func (m *Machine) Run(dataset *ir.Dataset) error {
	if size := m.program.scratchBytes; size > 0 && m.scratch == nil {
		scratch, err := execmem.NewData(size)
		if err != nil {
			return err
		}
		m.scratch = scratch
		*m.at(scratchSlot) = uint64(uintptr(unsafe.Pointer(&scratch.Bytes[0])))
	}
	*m.at(datasetBytesSlot) = 0
	if dataset != nil {
		var pinner runtime.Pinner
		defer pinner.Unpin()
		pinner.Pin(&dataset.Words[0])
		*m.at(datasetSlot) = uint64(uintptr(unsafe.Pointer(&dataset.Words[0])))
		*m.at(datasetBytesSlot) = dataset.Bytes()
	}
	next := m.program.entry
	for next >= 0 {
		next = m.resume(next)
	}
	if m.program.scratchBytes > keptScratch {
		m.scratch.Close()
		m.scratch = nil
	}
	if next == outOfBounds {
		panic("scalar: a cell is out of bounds")
	}
	return nil
}

// resume is not inlined, because its entry is a preemption point.
//
//go:noinline
func (m *Machine) resume(offset int) (next int) {
	*m.at(budgetSlot) = budget
	m.program.code.Call(offset, &execmem.Args{Memory: unsafe.Pointer(&m.frame[0])})
	return int(*m.at(resumeSlot))
}
