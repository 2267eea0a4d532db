package gpusolver

import "adit/internal/compiler/ptx"

const (
	// rootWords is the size of a root: the block index, which gives its nonce and bucket, and then an origin.
	rootWords = 2
	// noLink ends a chain. No slot has an odd offset.
	noLink = 0xffff
)

// rootsKernel queues the pairs of the last layer whose one-word sums are equal. They are so rare that it lists no pairs:
// it puts the slots in a chained hash table, keyed by their first bits, and walks each chain.
//
// Buffer 1 has the head of each chain, and later the sums. Buffer 0 has the links, each two 16-bit halves: the offset of
// an earlier slot, and the next bits of the sum.
func rootsKernel(l *layout, target ptx.Target) *ptx.Kernel {
	chainBits := l.keyBits() + 1
	b := newBucketWriter(l, target, l.K-1, func(b *blockWriter) { b.clear(b.buffers[1], 1<<chainBits, number(noLink)) })
	b.storeBuffer(0, b.perSlot(b.from.slots, func(i int) operand {
		latest, earlier := b.slotInBuffer(1, b.shr(b.firstPlane[i], 32-chainBits)), b.copyOf(number(noLink))
		b.DoIf(b.slot(i), "lt", b.size, "atom.shared.exch.b32", earlier, latest, b.offset(i))
		return b.withLow(b.shl(b.firstPlane[i], chainBits), earlier)
	}))
	b.barrier()
	b.storeBuffer(1, b.firstPlane)
	b.barrier()

	roots := b.queue(rootsArgument)
	for i := range b.firstPlane {
		own := b.loadShared(b.ownInBuffer(0, i))
		other := b.low(own)
		b.until(other, number(noLink), func() {
			link := b.loadShared(b.inBuffer(0, other))
			b.Unless(b.xor(own, link), "ge", number(1<<16), func() {
				origin := b.pack(b.offset(i), other)
				b.Unless(b.sumOf(1, origin), "ne", "0", func() { b.addRoot(roots, origin) })
			})
			b.Do("mov.u32", other, b.low(link))
		})
	}
	// It needs few registers, so twice the usual blocks fit on an SM and hide each other's latency.
	return b.Kernel(2 * maxThreads / b.threads)
}

func (b *bucketWriter) addRoot(roots queue, origin operand) {
	n := b.Op("atom.global.add.u32", roots.length, "1")
	b.Unless(n, "ge", roots.capacity, func() {
		b.StoreWords("global", at(b.element(roots.records, n, rootWords), 0), []operand{b.copyOf("%ctaid.x"), origin})
	})
}
