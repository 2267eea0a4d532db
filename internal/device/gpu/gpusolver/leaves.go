package gpusolver

import (
	"slices"

	"adit/internal/compiler/ptx"
)

// leavesKernel makes layer 0. A segment does not fit in shared memory, so a block writes it in the order of hashing,
// and then sorts it where it lies. Blocks are small, so that one hashes while another sorts.
func leavesKernel(l *layout, target ptx.Target) *ptx.Kernel {
	b, to := newBlock(l, target, max(l.threads/2, l.buckets()), 0), &l.layers[0]
	leaves := l.meanSlots()
	hashes, planeBytes := leaves/l.LeavesPerHash(), wordBytes*to.slots
	b.clearCounters()

	// Leaf j of each hash goes to the j-th stretch of slots, so that a thread reads back only what it wrote.
	nonce, hash := b.add(b.firstNonce(), b.nonce), b.copyOf(b.thread)
	b.Loop(hash, number(b.threads), number(hashes), func() {
		words := b.Compute(l.Graph(), nonce, b.mad(b.index, hashes, hash))
		inSegment := b.part(to.sums, to.planes*to.slots, hash)
		for j := range l.LeavesPerHash() {
			leaf := slices.Concat(words[j*l.LeafWords():][:l.LeafWords()], []operand{"0"})
			b.storeShared(b.slotInTray(0, b.add(hash, number(j*hashes))), leaf[0])
			for plane := range to.planes {
				b.store(at(inSegment, plane*planeBytes+wordBytes*j*hashes), b.window(leaf[plane], leaf[plane+1], l.bucketBits))
			}
		}
	})
	b.barrier()

	leads := b.each(leaves, func(i int) operand { return b.loadShared(b.ownInTray(0, i)) })
	offsets, count := b.sort(to, leads, b.each(leaves, b.offset), 0)
	b.write(b.part(to.origins, to.slots, b.thread), 0, b.each(leaves, func(i int) operand {
		slot := b.shr(offsets[i], 2)
		hash := b.mad(b.index, hashes, b.lowBits(slot, log2(hashes)))
		return b.mad(hash, l.LeavesPerHash(), b.shr(slot, log2(hashes)))
	}), count)

	segment := b.part(to.sums, to.planes*to.slots, b.thread)
	load := func(plane int) []operand {
		return b.each(leaves, func(i int) operand { return b.load(at(segment, plane*planeBytes+b.stride(i))) })
	}
	b.stream(to.planes, load(0), load, func(plane, tray int) {
		sorted := b.each(leaves, func(i int) operand { return b.loadShared(b.inTray(tray, offsets[i])) })
		b.write(segment, plane*planeBytes, sorted, count)
	})
	return b.kernel()
}
