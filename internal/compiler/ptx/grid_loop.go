package ptx

import (
	"math/bits"
	"unsafe"

	"adit/internal/compiler/ir"
)

// hashAll writes the loop over nonces or records. Whole blocks stay in it together, so that ptxas can keep counters
// and round constants in uniform registers; threads past the end hash rubbish and queue nothing.
func (f *frame) hashAll(body *ir.Func, recordWords int, exit Exit) {
	var layout Arguments
	count := f.argument(unsafe.Offsetof(layout.Count))
	if recordWords > 1 {
		count = f.op("ld.global.u32", f.length(source))
	}
	if exit.Arms == 1 {
		f.do("st.global.u32", f.length(sink(0)), count)
	}
	lanes, thread := f.kernel.Lanes, f.op("mov.u32", "%tid.x")
	perBlock, own := number(f.kernel.Threads/lanes), f.op("shr.u32", thread, number(bits.TrailingZeros(uint(lanes))))
	start := f.op("mul.lo.u32", f.op("mov.u32", "%ctaid.x"), perBlock)
	step := f.op("mul.lo.u32", f.op("mov.u32", "%nctaid.x"), perBlock)
	firstNonce := f.op("add.u32", f.argument(unsafe.Offsetof(layout.First)), own)
	end := f.label()
	f.jumpIf(start, "ge", count, end)
	loads := f.target.loadsOf(body)
	sum, rhythm := total(loads), rhythmOf(loads).on(f.target)
	f.kernel.Work = Work{sum.issued, sum.alu, sum.lookups}
	f.planCheckpoints(body, loads)
	if f.scratch != nil {
		rhythm.barriers, rhythm.staggered = nil, false // its loops are small, and its warps wait for memory
	}
	if rhythm.staggered {
		f.barrierUnless(thread, "lt")
	}
	f.loop(start, step, count, func() {
		record := func(int) operand { return f.op("add.u32", firstNonce, start) }
		if recordWords > 1 {
			index, last := f.op("add.u32", start, own), f.op("sub.u32", count, "1")
			address := f.recordAddress(source, f.op("min.u32", index, last))
			record = func(w int) operand { return f.op("ld.global.u32", at(address, wordPitch*w)) }
			f.prefetch(f.op("min.u32", f.op("add.u32", index, step), last), recordWords)
		}
		f.resumable(func() {
			outputs := f.writeGraph(body, record, rhythm.barriers)
			next := f.label()
			if exit.Arms == 0 {
				f.jumpIf(outputs[0], "gt", f.argument(unsafe.Offsetof(layout.Limit)), next)
			}
			index := f.op("add.u32", start, own)
			f.jumpIf(index, "ge", count, next)
			f.jumpIf(f.op("and.b32", thread, number(lanes-1)), "ne", "0", next)
			switch result := append([]operand{record(0)}, outputs...); exit.Arms {
			case 0:
				f.enqueue(sink(0), result[:1])
			case 1:
				f.storeRecord(sink(0), index, result)
			default:
				f.enqueueInArm(exit.Arms, result[len(outputs)], result[:len(outputs)])
			}
			f.mark(next)
		})
	})
	if rhythm.staggered {
		f.barrierUnless(thread, "ge")
	}
	f.mark(end)
}
