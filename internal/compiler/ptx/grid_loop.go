package ptx

import (
	"math/bits"
	"unsafe"

	"adit/internal/compiler/ir"
)

// writeGridLoop writes the grid-stride loop over nonces or records. A whole block stays in it together, so that ptxas can
// keep counters and round constants in uniform registers. Threads past the end hash garbage and queue nothing.
func (kw *kernelWriter) writeGridLoop(body *ir.Func, recordWords int, exit Exit) {
	count := kw.Argument(unsafe.Offsetof(Arguments{}.Count))
	if recordWords > 1 {
		count = kw.Op("ld.global.u32", kw.length(source))
	}
	if exit.Arms == 1 {
		kw.Do("st.global.u32", kw.length(sink(0)), count)
	}
	lanes, thread := kw.kernel.Lanes, kw.Op("mov.u32", "%tid.x")
	perBlock, own := Number(kw.kernel.Threads/lanes), kw.Op("shr.u32", thread, Number(bits.TrailingZeros(uint(lanes))))
	start := kw.Op("mul.lo.u32", kw.Op("mov.u32", "%ctaid.x"), perBlock)
	step := kw.Op("mul.lo.u32", kw.Op("mov.u32", "%nctaid.x"), perBlock)
	firstNonce := kw.Op("add.u32", kw.Argument(unsafe.Offsetof(Arguments{}.First)), own)
	end := kw.Label()
	kw.jumpIf(start, "ge", count, end)
	usages := kw.target.usagesOf(body)
	sum, plan := total(usages), kw.target.planBarriers(usages)
	kw.kernel.Work = Work{sum.issued, sum.alu, sum.lookups}
	kw.planCheckpoints(body, usages)
	if kw.scratch != nil || kw.target.MemoryBound {
		plan = barrierPlan{} // its loops are small, and its warps wait for memory
	}
	if plan.staggered {
		kw.barrierUnless(thread, "lt")
	}
	kw.Loop(start, step, count, func() {
		record := func(int) Operand { return kw.Op("add.u32", firstNonce, start) }
		if recordWords > 1 {
			index, last := kw.Op("add.u32", start, own), kw.Op("sub.u32", count, "1")
			address := kw.recordAddress(source, kw.Op("min.u32", index, last))
			record = func(w int) Operand { return kw.Op("ld.global.u32", At(address, wordPitch*w)) }
			kw.prefetch(kw.Op("min.u32", kw.Op("add.u32", index, step), last), recordWords)
		}
		kw.resumable(func() {
			outputs := kw.writeGraph(body, record, plan.barriers)
			next := kw.Label()
			if exit == (Exit{}) {
				kw.jumpIf(outputs[0], "gt", kw.Argument(unsafe.Offsetof(Arguments{}.Limit)), next)
			}
			index := kw.Op("add.u32", start, own)
			kw.jumpIf(index, "ge", count, next)
			kw.jumpIf(kw.Op("and.b32", thread, Number(lanes-1)), "ne", "0", next)
			switch result := append([]Operand{record(0)}, outputs...); {
			case exit.Entry:
				kw.storeEntry(result[0], outputs)
			case exit.Arms == 0:
				kw.enqueue(sink(0), result[:1])
			case exit.Arms == 1:
				kw.storeRecord(sink(0), index, result)
			default:
				kw.enqueueInArm(exit.Arms, result[len(outputs)], result[:len(outputs)])
			}
			kw.Mark(next)
		})
	})
	if plan.staggered {
		kw.barrierUnless(thread, "ge")
	}
	kw.Mark(end)
}
