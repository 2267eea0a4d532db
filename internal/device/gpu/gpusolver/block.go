package gpusolver

import "adit/internal/compiler/ptx"

// A blockWriter writes a kernel whose blocks each take one bucket or segment of one nonce.
//
// Shared memory has two staging buffers, of one word per slot. Sums pass through them a plane at a time, so a bucket's
// size does not depend on the length of a sum. Thread t owns slots t, t+threads and so on, and a list of operands has one
// for each slot that the thread owns.
type blockWriter struct {
	emitter
	*layout
	threads int

	buffers          [2]int // offsets in shared memory, like the next two
	counters, totals int

	thread, index, nonce operand // the nonce is counted from the launch's first
	memory, shared       operand
	own                  operand // the shared address of the thread's first slot, in buffer 0
}

// newBlockWriter starts a kernel with room for the slots of layer h.
func newBlockWriter(l *layout, target ptx.Target, threads, h int) *blockWriter {
	buffer := wordBytes * l.layers[h].slots
	b := &blockWriter{emitter: emitter{ptx.NewAssembly(target, threads, l.sharedBytes(h))}, layout: l, threads: threads,
		buffers: [2]int{0, buffer}, counters: 2 * buffer, totals: 2*buffer + wordBytes*(l.buckets()+warpLanes)}
	inGrid := b.copyOf("%ctaid.x")
	b.thread, b.index, b.nonce = b.copyOf("%tid.x"), b.lowBits(inGrid, l.bucketBits), b.shr(inGrid, l.bucketBits)
	b.memory, b.shared = b.memoryOf(l, b.nonce), b.Shared()
	b.own = b.mad(b.thread, wordBytes, b.shared)
	return b
}

// kernel leaves each thread 64 registers.
func (b *blockWriter) kernel() *ptx.Kernel { return b.Kernel(maxThreads / b.threads) }

// perSlot lists f(i) for each slot that the thread owns, out of slots in all.
func (b *blockWriter) perSlot(slots int, f func(i int) operand) []operand {
	list := make([]operand, slots/b.threads)
	for i := range list {
		list[i] = f(i)
	}
	return list
}

func (b *blockWriter) lane() operand { return b.lowBits(b.thread, 5) }

// slot is the number of the thread's i-th slot.
func (b *blockWriter) slot(i int) operand { return b.add(b.thread, number(i*b.threads)) }

// offset is the byte offset of the thread's i-th slot in a buffer.
func (b *blockWriter) offset(i int) operand { return b.shl(b.slot(i), 2) }

// stride is the distance in bytes from the thread's first slot to its i-th.
func (b *blockWriter) stride(i int) int { return wordBytes * i * b.threads }

// inBuffer is the address of the slot that has this offset in bytes.
func (b *blockWriter) inBuffer(buffer int, offset operand) operand {
	return at(b.add(b.shared, offset), b.buffers[buffer])
}

func (b *blockWriter) slotInBuffer(buffer int, slot operand) operand {
	return at(b.mad(slot, wordBytes, b.shared), b.buffers[buffer])
}

func (b *blockWriter) ownInBuffer(buffer, i int) operand {
	return at(b.own, b.buffers[buffer]+b.stride(i))
}

func (b *blockWriter) storeBuffer(buffer int, words []operand) {
	for i, word := range words {
		b.storeShared(b.ownInBuffer(buffer, i), word)
	}
}

// loadBuffer loads the thread's slots. Those from count on get the fallback, so that later accesses need no guard.
func (b *blockWriter) loadBuffer(buffer, slots int, count, fallback operand) []operand {
	return b.perSlot(slots, func(i int) operand {
		word := b.copyOf(fallback)
		b.DoIf(b.slot(i), "lt", count, "ld.shared.u32", word, b.ownInBuffer(buffer, i))
		return word
	})
}

// clear fills words of shared memory with a value.
func (b *blockWriter) clear(offset, words int, value operand) {
	for i := 0; i*b.threads < words; i++ {
		b.DoIf(b.thread, "lt", number(words-i*b.threads), "st.shared.u32", at(b.own, offset+b.stride(i)), value)
	}
}

// blockWord is the global address of array[block][index], where each block has a row that is words long.
func (b *blockWriter) blockWord(array, words int, index operand) operand {
	return b.word(b.memory, array, b.index, words, index)
}

// storeSlots stores the thread's slots to global memory, given the address of its first. Slots from count on are never
// read, so it guards only the stores past the mean count, which are likely to be unneeded.
func (b *blockWriter) storeSlots(address operand, offset int, words []operand, count operand) {
	for i, word := range words {
		if position := at(address, offset+b.stride(i)); i*b.threads < b.meanSlots() {
			b.store(position, word)
		} else {
			b.DoIf(b.slot(i), "lt", count, "st.global.u32", position, word)
		}
	}
}

// streamPlanes double-buffers planes through shared memory: while one is used, the next is being loaded.
func (b *blockWriter) streamPlanes(planes int, first []operand, load func(plane int) []operand, use func(plane, buffer int)) {
	words := first
	for plane := range planes {
		b.storeBuffer(plane%2, words)
		b.barrier()
		if plane+1 < planes {
			words = load(plane + 1)
		}
		use(plane, plane%2)
	}
}
