package ptx

import (
	"unsafe"

	"adit/internal/compiler/ir"
)

// A queueArgument is the offset of a Queue in the kernel's parameter.
type queueArgument uintptr

const source = queueArgument(unsafe.Offsetof(Arguments{}.Source))

func sink(arm int) queueArgument {
	return queueArgument(unsafe.Offsetof(Arguments{}.Sinks) + uintptr(arm)*unsafe.Sizeof(Queue{}))
}

// wordPitch is the distance between the words of a record.
const wordPitch = 4 * ir.WarpLanes

func (kw *kernelWriter) length(q queueArgument) Operand {
	return At(kw.WideArgument(uintptr(q)+unsafe.Offsetof(Queue{}.Length)), 0)
}

// tile is the address of the tile that has a record.
func (kw *kernelWriter) tile(q queueArgument, index Operand) Operand {
	records := kw.WideArgument(uintptr(q) + unsafe.Offsetof(Queue{}.Records))
	return kw.Wide("mad.wide.s32", kw.Op("shr.u32", index, "5"), kw.Argument(uintptr(q)+unsafe.Offsetof(Queue{}.TileBytes)), records)
}

func (kw *kernelWriter) recordAddress(q queueArgument, index Operand) Operand {
	return kw.Wide("mad.wide.u32", kw.Op("and.b32", index, "31"), "4", kw.tile(q, index))
}

// prefetch has each lane prefetch one cache line of a tile. A block's warps all read their records at the same moment, so
// none would hide another's latency.
func (kw *kernelWriter) prefetch(index Operand, words int) {
	tile, lane := kw.tile(source, index), kw.Op("mov.u32", "%laneid")
	for first := 0; first < words; first += ir.WarpLanes {
		word := kw.Op("min.u32", kw.Op("add.u32", lane, Number(first)), Number(words-1))
		kw.Do("prefetch.global.L2", At(kw.Wide("mad.wide.u32", word, Number(wordPitch), tile), 0))
	}
}

func (kw *kernelWriter) storeRecord(q queueArgument, index Operand, record []Operand) {
	address := kw.recordAddress(q, index)
	for w, word := range record {
		kw.Do("st.global.u32", At(address, wordPitch*w), word)
	}
}

// enqueue appends a record, if there is room.
func (kw *kernelWriter) enqueue(q queueArgument, record []Operand) {
	index := kw.Op("atom.global.add.u32", kw.length(q), "1")
	kw.Unless(index, "ge", kw.Argument(uintptr(q)+unsafe.Offsetof(Queue{}.Capacity)), func() { kw.storeRecord(q, index, record) })
}

// enqueueInArm branches on the arm, because ptxas aggregates a warp's atomic additions only if they share an address.
func (kw *kernelWriter) enqueueInArm(arms int, chosen Operand, record []Operand) {
	for arm := range arms {
		kw.Unless(chosen, "ne", Number(arm), func() { kw.enqueue(sink(arm), record) })
	}
}
