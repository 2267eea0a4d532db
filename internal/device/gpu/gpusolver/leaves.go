package gpusolver

import (
	"slices"

	"adit/internal/compiler/ptx"
)

// leavesKernel makes layer 0. A segment does not fit in shared memory, so a block writes it in the order of hashing, and
// then sorts it in place. Blocks are small, so that one hashes while another sorts.
func leavesKernel(l *layout, target ptx.Target) *ptx.Kernel {
	b, to := newBlockWriter(l, target, max(l.threads/2, l.buckets()), 0), &l.layers[0]
	leaves := l.meanSlots()
	hashes, planeBytes := leaves/l.LeavesPerHash(), wordBytes*to.slots
	b.clearCounters()

	// Leaf j of each hash goes to the j-th range of slots, so that a thread reads back only what it wrote.
	nonce, hash := b.add(b.firstNonce(), b.nonce), b.copyOf(b.thread)
	b.Loop(hash, number(b.threads), number(hashes), func() {
		words := b.Compute(l.Graph(), nonce, b.mad(b.index, hashes, hash))
		inSegment := b.blockWord(to.sums, to.planes*to.slots, hash)
		for j := range l.LeavesPerHash() {
			leaf := slices.Concat(words[j*l.LeafWords():][:l.LeafWords()], []operand{"0"})
			b.storeShared(b.slotInBuffer(0, b.add(hash, number(j*hashes))), leaf[0])
			for plane := range to.planes {
				b.store(at(inSegment, plane*planeBytes+wordBytes*j*hashes), b.funnelShift(leaf[plane], leaf[plane+1], l.bucketBits))
			}
		}
	})
	b.barrier()

	prefixes := b.perSlot(leaves, func(i int) operand { return b.loadShared(b.ownInBuffer(0, i)) })
	offsets, count := b.sort(to, prefixes, b.perSlot(leaves, b.offset), 0)
	b.storeSlots(b.blockWord(to.origins, to.slots, b.thread), 0, b.perSlot(leaves, func(i int) operand {
		slot := b.shr(offsets[i], 2)
		hash := b.mad(b.index, hashes, b.lowBits(slot, log2(hashes)))
		return b.mad(hash, l.LeavesPerHash(), b.shr(slot, log2(hashes)))
	}), count)

	segment := b.blockWord(to.sums, to.planes*to.slots, b.thread)
	load := func(plane int) []operand {
		return b.perSlot(leaves, func(i int) operand { return b.load(at(segment, plane*planeBytes+b.stride(i))) })
	}
	b.streamPlanes(to.planes, load(0), load, func(plane, buffer int) {
		sorted := b.perSlot(leaves, func(i int) operand { return b.loadShared(b.inBuffer(buffer, offsets[i])) })
		b.storeSlots(segment, plane*planeBytes, sorted, count)
	})
	return b.kernel()
}
