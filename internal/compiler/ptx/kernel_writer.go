package ptx

import (
	"fmt"
	"strings"
	"unsafe"

	"adit/internal/compiler/ir"
)

// A frame writes what surrounds a graph in a kernel, and keeps what all of its code shares: the parameter, the tables
// and the constants.
type frame struct {
	*writer          // the loop over nonces
	prologue *writer // what runs once before it
	target   Target
	kernel   *Kernel

	tables      operand // the address of Kernel.Tables
	shared      operand // the address of their copy in shared memory
	scratch     scratch
	checkpoints []*checkpoint
	passed      int // of those, so far
	constants   []string
	lanes       map[laneKey]operand
	loaded      map[uint64]operand // by opaque
	one         operand            // of ordinaryOne
}

type laneKey struct {
	table  *ir.Table
	column bool
}

func newFrame(k *Kernel, t Target) *frame {
	r := &registers{}
	return &frame{writer: &writer{registers: r}, prologue: &writer{registers: r}, target: t, kernel: k,
		lanes: map[laneKey]operand{}, loaded: map[uint64]operand{}}
}

func writeKernel(k *Kernel, body *ir.Func, exit Exit, t Target) (*Kernel, error) {
	k.Threads, k.SharedBytes = threadsFor(liveWords(body)), 4*len(k.Tables)
	residentThreads := k.Threads
	f := newFrame(k, t)
	f.tables = f.prologue.wide("ld.param.u64", parameter(unsafe.Offsetof(Arguments{}.Tables)))
	if err := f.placeScratch(body); err != nil {
		return nil, err
	}
	registers := registersToShare(1)
	switch {
	case k.Scratch.Bytes() > 0:
		registers = registersToShare(residentThreads / k.Threads)
	case t.CoScheduled && f.scratch != nil:
		k.HighPriority = true
	case t.CoScheduled && k.SharedBytes == 0:
		k.Filler, k.Threads, registers = true, fillerThreads, ".maxnreg "+string(number(fillerRegisters))
	}
	f.copyTables()
	if t.rotatesByDoubles(body) {
		f.claimRegisters()
	}
	f.hashAll(body, len(body.Inputs)-len(k.job.Outputs), exit)

	if size := k.parameterBytes(); size > maxParameterBytes {
		return nil, fmt.Errorf("a job's values need %d bytes of kernel parameters, and %d is the limit", size, maxParameterBytes)
	}
	f.finish(registers)
	return k, nil
}

// Two brief blocks leave a multiprocessor just the registers of an urgent one.
const fillerThreads, fillerRegisters = 256, 96

// registersToShare is the directive for few enough registers that so many blocks fit on a multiprocessor.
func registersToShare(blocks int) string { return ".minnctapersm " + string(number(blocks)) }

// finish gives the kernel its text, with a directive that bounds its registers.
func (f *frame) finish(registers string) {
	// No instruction here is newer than this, and a driver compiles it for any later card.
	f.kernel.Text = fmt.Sprintf(`.version 7.0
.target sm_%d
.address_size 64
.extern .shared .align 16 .b8 tables[];
.const .align 16 .b32 constants[] = {%s};
.visible .entry %s(.param .align 8 .b8 arguments[%d]) .maxntid %d %s {
%s%s%sret;
}
`, min(f.target.SM, 80), strings.Join(append(f.constants, "0"), ", "), Entry, f.kernel.parameterBytes(), f.kernel.Threads, registers,
		f.declarations(), f.prologue.text.String(), f.text.String())
}

func parameter(offset uintptr) operand { return at("arguments", int(offset)) }

func (f *frame) argument(offset uintptr) operand { return f.op("ld.param.u32", parameter(offset)) }

func (f *frame) copyTables() {
	if len(f.kernel.Tables) == 0 {
		return
	}
	p := f.prologue
	f.shared = p.op("mov.u32", "tables")
	offset := p.op("mul.lo.u32", p.op("mov.u32", "%tid.x"), "16")
	p.loop(offset, number(16*f.kernel.Threads), number(4*len(f.kernel.Tables)), func() {
		words := p.loadWords("global", 4, at(p.wide("mad.wide.u32", offset, "1", f.tables), 0))
		p.storeWords("shared", at(p.op("add.u32", f.shared, offset), 0), words)
	})
	p.do("bar.sync", "0")
}

// lane loads a value that depends on the lane. A lookup's column comes with the tables' address added.
func (f *frame) lane(table *ir.Table, column bool) operand {
	key, p := laneKey{table, column}, f.prologue
	if f.lanes[key] == "" {
		own := p.wide("mad.wide.u32", p.op("mov.u32", "%laneid"), "4", f.tables)
		f.lanes[key] = p.op("ld.global.u32", at(own, 4*len(f.kernel.Tables)))
		f.kernel.Tables = append(f.kernel.Tables, table.Words...)
		if column {
			f.lanes[key] = p.op("add.u32", f.lanes[key], f.shared)
		}
	}
	return f.lanes[key]
}

// addJobWord gives a word a place in the kernel's parameter, and returns its offset.
func (f *frame) addJobWord(w jobWord) int {
	f.kernel.jobWords = append(f.kernel.jobWords, w)
	return f.kernel.parameterBytes() - 4
}

// addConstant gives a number a place in constant memory, and returns its offset.
func (f *frame) addConstant(c operand) int {
	f.constants = append(f.constants, string(c))
	return 4 * (len(f.constants) - 1)
}

// opaque is a constant that ptxas cannot fold, so that a multiplication by it stays one. It goes in a uniform
// register, which costs no read of the register file.
func (f *frame) opaque(c uint64) operand {
	if f.loaded[c] == "" {
		f.loaded[c] = f.prologue.op("ld.const.u32", at("constants", f.addConstant(number(c))))
	}
	return f.loaded[c]
}

// ordinaryOne is an opaque 1 for the instructions whose one uniform operand is taken. Were it the same as opaque(1),
// or loaded in a pair with it, ptxas would keep that in an ordinary register too.
func (f *frame) ordinaryOne() operand {
	if f.one == "" {
		f.addConstant("0")
		f.one = f.prologue.op("ld.const.u32", at("constants", f.addConstant("1")))
		f.addConstant("0")
	}
	return f.one
}
