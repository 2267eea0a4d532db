package ptx

import (
	"fmt"
	"math/bits"
	"strings"
	"unsafe"

	"adit/internal/ir"
)

// A frame writes what surrounds a graph in a kernel: the parameters, the tables, the loop over nonces and the queues.
type frame struct {
	*writer          // the loop over nonces
	prologue *writer // what runs once before it
	target   Target
	kernel   *Kernel

	tables    operand // the address of Kernel.Tables
	shared    operand // the address of their copy in shared memory
	scratch   scratch
	one       operand
	constants []string
	lanes     map[laneKey]operand
	loaded    map[uint64]operand
}

type laneKey struct {
	table  *ir.Table
	column bool
}

func writeKernel(k *Kernel, body *ir.Func, exit Exit, t Target) (*Kernel, error) {
	r := &registers{}
	k.Threads, k.SharedBytes = threadsFor(liveWords(body)), 4*len(k.Tables)
	resident := k.Threads
	f := &frame{writer: &writer{registers: r}, prologue: &writer{registers: r}, target: t, kernel: k,
		lanes: map[laneKey]operand{}, loaded: map[uint64]operand{}}
	f.tables = f.prologue.wide("ld.param.u64", parameter(unsafe.Offsetof(Arguments{}.Tables)))
	if err := f.placeScratch(body.Memories()); err != nil {
		return nil, err
	}
	if k.ScratchBytes == 0 {
		resident = k.Threads
	}
	f.copyTables()
	f.hashAll(body, len(body.Inputs)-len(k.job.Outputs), exit)

	size := k.parameterBytes()
	if size > maxParameterBytes {
		return nil, fmt.Errorf("a job's values need %d bytes of kernel parameters, and %d is the limit", size, maxParameterBytes)
	}
	// No instruction here is newer than this, and a driver compiles it for any later card.
	k.Text = fmt.Sprintf(`.version 7.0
.target sm_%d
.address_size 64
.extern .shared .align 16 .b8 tables[];
.const .align 16 .b32 constants[] = {%s};
.visible .entry %s(.param .align 8 .b8 arguments[%d]) .maxntid %d .minnctapersm %d {
%s%s%sret;
}
`, min(t.SM, 80), strings.Join(append(f.constants, "0"), ", "), Entry, size, k.Threads, resident/k.Threads,
		r.declarations(), f.prologue.text.String(), f.text.String())
	return k, nil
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

// hashAll writes the loop over nonces or records. Whole blocks stay in it together, so that ptxas can keep counters
// and round constants in uniform registers; threads past the end hash rubbish and queue nothing.
func (f *frame) hashAll(body *ir.Func, recordWords int, exit Exit) {
	var layout Arguments
	source := unsafe.Offsetof(layout.Source)
	count := f.argument(unsafe.Offsetof(layout.Count))
	if recordWords > 1 {
		count = f.op("ld.global.u32", at(f.wide("ld.param.u64", parameter(source+unsafe.Offsetof(Queue{}.Length))), 0))
	}
	lanes, thread := f.kernel.Lanes, f.op("mov.u32", "%tid.x")
	perBlock, own := number(f.kernel.Threads/lanes), f.op("shr.u32", thread, number(bits.TrailingZeros(uint(lanes))))
	start := f.op("mul.lo.u32", f.op("mov.u32", "%ctaid.x"), perBlock)
	step := f.op("mul.lo.u32", f.op("mov.u32", "%nctaid.x"), perBlock)
	firstNonce := f.op("add.u32", f.argument(unsafe.Offsetof(layout.First)), own)
	end := f.label()
	f.jumpIf(start, "ge", count, end)
	rhythm := rhythmOf(f.target.loadsOf(body))
	if f.scratch != nil {
		rhythm.barriers, rhythm.staggered = nil, false // its loops are small, and its warps wait for memory
	}
	if rhythm.staggered {
		f.barrierUnless(thread, "lt")
	}
	f.loop(start, step, count, func() {
		record := func(int) operand { return f.op("add.u32", firstNonce, start) }
		if recordWords > 1 {
			index := f.op("min.u32", f.op("add.u32", start, own), f.op("sub.u32", count, "1"))
			address := f.recordAddress(source, index, recordWords)
			record = func(w int) operand { return f.op("ld.global.u32", at(address, 128*w)) }
		}
		outputs := f.writeGraph(body, record, rhythm.barriers)
		next := f.label()
		if exit.Arms == 0 {
			f.jumpIf(outputs[0], "gt", f.argument(unsafe.Offsetof(layout.Limit)), next)
			outputs = nil
		}
		f.jumpIf(f.op("add.u32", start, own), "ge", count, next)
		f.jumpIf(f.op("and.b32", thread, number(lanes-1)), "ne", "0", next)
		f.enqueueInArm(exit.Arms, append([]operand{record(0)}, outputs...))
		f.mark(next)
	})
	if rhythm.staggered {
		f.barrierUnless(thread, "ge")
	}
	f.mark(end)
}

// barrier names its count of threads, as the two halves of a block may reach it at different places.
func (f *frame) barrier() { f.do("bar.sync", "1", number(f.kernel.Threads)) }

// barrierUnless is an extra barrier for one half of the block, which puts it behind the other or lets that catch up.
func (f *frame) barrierUnless(thread operand, comparison string) {
	skip := f.label()
	f.jumpIf(thread, comparison, number(f.kernel.Threads/2), skip)
	f.barrier()
	f.mark(skip)
}

func (f *frame) recordAddress(queue uintptr, index operand, words int) operand {
	records := f.wide("ld.param.u64", parameter(queue+unsafe.Offsetof(Queue{}.Records)))
	tile := f.wide("mad.wide.u32", f.op("shr.u32", index, "5"), number(128*words), records)
	return f.wide("mad.wide.u32", f.op("and.b32", index, "31"), "4", tile)
}

// enqueueInArm has a branch for each arm, because ptxas merges a warp's atomic additions only at one address.
func (f *frame) enqueueInArm(arms int, record []operand) {
	chosen := operand("0")
	if arms > 1 {
		chosen, record = record[len(record)-1], record[:len(record)-1]
	}
	for arm := range max(arms, 1) {
		queue := unsafe.Offsetof(Arguments{}.Sinks) + uintptr(arm)*unsafe.Sizeof(Queue{})
		skip := f.label()
		if arms > 1 {
			f.jumpIf(chosen, "ne", number(arm), skip)
		}
		length := f.wide("ld.param.u64", parameter(queue+unsafe.Offsetof(Queue{}.Length)))
		index := f.op("atom.global.add.u32", at(length, 0), "1")
		f.jumpIf(index, "ge", f.argument(queue+unsafe.Offsetof(Queue{}.Capacity)), skip)
		address := f.recordAddress(queue, index, len(record))
		for w, word := range record {
			f.do("st.global.u32", at(address, 128*w), word)
		}
		f.mark(skip)
	}
}
