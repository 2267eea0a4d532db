package ptx

import (
	"math/bits"
	"unsafe"

	"adit/internal/ir"
)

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
