package gpusolver

import "adit/internal/compiler/ptx"

// A block writes the code of a kernel whose blocks each take one bucket or segment of one nonce.
//
// Shared memory has two trays of a word for each slot. Sums pass through them a plane at a time, so a bucket's size
// does not depend on the length of a sum. A thread looks after the slots that equal its number modulo the block's
// size, and a list of operands has one for each of those.
type block struct {
	code
	*layout
	threads int

	trays            [2]int // offsets in shared memory, like the next two
	counters, totals int

	thread, index, nonce operand // the nonce is counted from the launch's first
	memory, shared       operand
	own                  operand // the shared address of the thread's first slot, in a tray at offset 0
}

// newBlock starts a kernel with room for the slots of layer h.
func newBlock(l *layout, target ptx.Target, threads, h int) *block {
	tray := wordBytes * l.layers[h].slots
	b := &block{code: code{ptx.NewAssembly(target, threads, l.sharedBytes(h))}, layout: l, threads: threads,
		trays: [2]int{0, tray}, counters: 2 * tray, totals: 2*tray + wordBytes*(l.buckets()+warpLanes)}
	inGrid := b.copyOf("%ctaid.x")
	b.thread, b.index, b.nonce = b.copyOf("%tid.x"), b.lowBits(inGrid, l.bucketBits), b.shr(inGrid, l.bucketBits)
	b.memory, b.shared = b.memoryOf(l, b.nonce), b.Shared()
	b.own = b.mad(b.thread, wordBytes, b.shared)
	return b
}

// kernel leaves each thread 64 registers.
func (b *block) kernel() *ptx.Kernel { return b.Kernel(mostThreads / b.threads) }

// each lists what f makes for each of the thread's slots, among so many in all.
func (b *block) each(slots int, f func(i int) operand) []operand {
	list := make([]operand, slots/b.threads)
	for i := range list {
		list[i] = f(i)
	}
	return list
}

func (b *block) lane() operand { return b.lowBits(b.thread, 5) }

// slot is the number of the thread's i-th slot.
func (b *block) slot(i int) operand { return b.add(b.thread, number(i*b.threads)) }

// offset is where a tray has the thread's i-th slot, in bytes.
func (b *block) offset(i int) operand { return b.shl(b.slot(i), 2) }

// stride is the distance in bytes from the thread's first slot to its i-th.
func (b *block) stride(i int) int { return wordBytes * i * b.threads }

// inTray is the address of the slot that has this offset in bytes.
func (b *block) inTray(tray int, offset operand) operand {
	return at(b.add(b.shared, offset), b.trays[tray])
}

func (b *block) slotInTray(tray int, slot operand) operand {
	return at(b.mad(slot, wordBytes, b.shared), b.trays[tray])
}

func (b *block) ownInTray(tray, i int) operand { return at(b.own, b.trays[tray]+b.stride(i)) }

func (b *block) putInTray(tray int, words []operand) {
	for i, word := range words {
		b.storeShared(b.ownInTray(tray, i), word)
	}
}

// takeFromTray gives a stand-in for the slots from count on, so that later accesses through them need no guard.
func (b *block) takeFromTray(tray, slots int, count, standIn operand) []operand {
	return b.each(slots, func(i int) operand {
		word := b.copyOf(standIn)
		b.DoIf(b.slot(i), "lt", count, "ld.shared.u32", word, b.ownInTray(tray, i))
		return word
	})
}

// clear fills so many words of shared memory.
func (b *block) clear(offset, words int, value operand) {
	for i := 0; i*b.threads < words; i++ {
		b.DoIf(b.thread, "lt", number(words-i*b.threads), "st.shared.u32", at(b.own, offset+b.stride(i)), value)
	}
}

// part is the address of a word in the block's own share of an array that has so many words for each block.
func (b *block) part(array, words int, index operand) operand {
	return b.word(b.memory, array, b.index, words, index)
}

// write stores a word at each of the thread's places, given the address of its first. Places from count on are never
// read, so it tests for them only where they are likely.
func (b *block) write(address operand, offset int, words []operand, count operand) {
	for i, word := range words {
		if place := at(address, offset+b.stride(i)); i*b.threads < b.meanSlots() {
			b.store(place, word)
		} else {
			b.DoIf(b.slot(i), "lt", count, "st.global.u32", place, word)
		}
	}
}

// stream passes planes through the trays in turn. While one is used, the next is on its way from memory.
func (b *block) stream(planes int, first []operand, load func(plane int) []operand, use func(plane, tray int)) {
	words := first
	for plane := range planes {
		b.putInTray(plane%2, words)
		b.barrier()
		if plane+1 < planes {
			words = load(plane + 1)
		}
		use(plane, plane%2)
	}
}
