package gpusolver

import "adit/internal/compiler/ptx"

const (
	// rootWords is the size of a root: its nonce and bucket as a block's number in the grid, and then an origin.
	rootWords = 2
	// noLink ends a chain. No slot has an odd offset.
	noLink = 0xffff
)

// rootsKernel queues the pairs of the last layer whose sums, of one word, are equal. So few are that it needs no list
// of pairs: it chains the slots that start alike, and walks each chain.
//
// The second tray has the latest slot of each chain, and later the sums. A link, in the first tray, has as halves the
// offset of an earlier slot and the next bits of the sum.
func rootsKernel(l *layout, target ptx.Target) *ptx.Kernel {
	chainBits := l.keyBits() + 1
	b := newBucket(l, target, l.K-1, func(b *block) { b.clear(b.trays[1], 1<<chainBits, number(noLink)) })
	b.putInTray(0, b.each(b.from.slots, func(i int) operand {
		latest, earlier := b.slotInTray(1, b.shr(b.heads[i], 32-chainBits)), b.copyOf(number(noLink))
		b.DoIf(b.slot(i), "lt", b.size, "atom.shared.exch.b32", earlier, latest, b.offset(i))
		return b.withLow(b.shl(b.heads[i], chainBits), earlier)
	}))
	b.barrier()
	b.putInTray(1, b.heads)
	b.barrier()

	roots := b.queue(rootsArgument)
	for i := range b.heads {
		own := b.loadShared(b.ownInTray(0, i))
		other := b.low(own)
		b.until(other, number(noLink), func() {
			link := b.loadShared(b.inTray(0, other))
			b.unless(b.xor(own, link), "ge", number(1<<16), func() {
				origin := b.halves(b.offset(i), other)
				b.unless(b.sumOf(1, origin), "ne", "0", func() { b.addRoot(roots, origin) })
			})
			b.Do("mov.u32", other, b.low(link))
		})
	}
	// It needs few registers, so twice the usual blocks can hide each other's waits.
	return b.Kernel(2 * mostThreads / b.threads)
}

func (b *bucket) addRoot(roots queue, origin operand) {
	n := b.Op("atom.global.add.u32", roots.length, "1")
	b.unless(n, "ge", roots.capacity, func() {
		b.StoreWords("global", at(b.element(roots.records, n, rootWords), 0), []operand{b.copyOf("%ctaid.x"), origin})
	})
}
