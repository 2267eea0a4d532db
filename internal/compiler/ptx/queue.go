package ptx

import (
	"unsafe"

	"adit/internal/compiler/ir"
)

// A queue is where a Queue lies in the kernel's parameter.
type queue uintptr

const source = queue(unsafe.Offsetof(Arguments{}.Source))

func sink(arm int) queue {
	return queue(unsafe.Offsetof(Arguments{}.Sinks) + uintptr(arm)*unsafe.Sizeof(Queue{}))
}

// wordPitch is the distance between the words of a record.
const wordPitch = 4 * ir.WarpLanes

func (f *frame) length(q queue) operand {
	return at(f.wide("ld.param.u64", parameter(uintptr(q)+unsafe.Offsetof(Queue{}.Length))), 0)
}

// tile is the address of the tile that has a record.
func (f *frame) tile(q queue, index operand) operand {
	records := f.wide("ld.param.u64", parameter(uintptr(q)+unsafe.Offsetof(Queue{}.Records)))
	return f.wide("mad.wide.s32", f.op("shr.u32", index, "5"), f.argument(uintptr(q)+unsafe.Offsetof(Queue{}.TileBytes)), records)
}

func (f *frame) recordAddress(q queue, index operand) operand {
	return f.wide("mad.wide.u32", f.op("and.b32", index, "31"), "4", f.tile(q, index))
}

// prefetch has each lane call one line of a tile into the cache. A block's warps all read their records at the same
// moment, so none of them would hide the wait of another.
func (f *frame) prefetch(index operand, words int) {
	tile, lane := f.tile(source, index), f.op("mov.u32", "%laneid")
	for first := 0; first < words; first += ir.WarpLanes {
		word := f.op("min.u32", f.op("add.u32", lane, number(first)), number(words-1))
		f.do("prefetch.global.L2", at(f.wide("mad.wide.u32", word, number(wordPitch), tile), 0))
	}
}

func (f *frame) storeRecord(q queue, index operand, record []operand) {
	address := f.recordAddress(q, index)
	for w, word := range record {
		f.do("st.global.u32", at(address, wordPitch*w), word)
	}
}

// enqueue appends a record, if there is room.
func (f *frame) enqueue(q queue, record []operand) {
	full, index := f.label(), f.op("atom.global.add.u32", f.length(q), "1")
	f.jumpIf(index, "ge", f.argument(uintptr(q)+unsafe.Offsetof(Queue{}.Capacity)), full)
	f.storeRecord(q, index, record)
	f.mark(full)
}

// enqueueInArm has a branch for each arm, because ptxas merges a warp's atomic additions only at one address.
func (f *frame) enqueueInArm(arms int, chosen operand, record []operand) {
	for arm := range arms {
		other := f.label()
		f.jumpIf(chosen, "ne", number(arm), other)
		f.enqueue(sink(arm), record)
		f.mark(other)
	}
}
