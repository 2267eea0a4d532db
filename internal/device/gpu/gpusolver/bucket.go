package gpusolver

import "adit/internal/compiler/ptx"

// A bucketWriter writes a kernel whose blocks each read one bucket of a layer.
type bucketWriter struct {
	*blockWriter
	from *layer

	size       operand   // in slots; those past the layer's capacity are lost
	positions  []operand // where the first plane has each slot, in words from the start of the nonce's memory
	firstPlane []operand // starts with the key
}

// newBucketWriter starts a kernel that reads layer h. While the block waits for memory, prepare may initialize any of its
// shared memory but buffer 0.
func newBucketWriter(l *layout, target ptx.Target, h int, prepare func(*blockWriter)) *bucketWriter {
	b := &bucketWriter{blockWriter: newBlockWriter(l, target, l.threads, min(h+1, l.K-1)), from: &l.layers[h]}
	segment, laneInGroup := b.laneGroup(), b.lowBits(b.thread, b.laneGroupBits())
	run := b.load(at(b.word(b.memory, b.from.segmentRuns, segment, b.buckets(), b.index), 0))
	prepare(b.blockWriter)

	first, size := b.scan(b.high(run), 1<<b.laneGroupBits())
	b.size = size
	first, length := b.clampRun(first, b.high(run), b.from.slots)
	b.DoIf(laneInGroup, "eq", "0", "st.global.u32", at(b.blockWord(b.from.bucketRuns, b.buckets(), segment), 0), b.pack(run, first))
	position := b.mad(segment, b.from.planes*b.from.slots, b.add(b.low(run), number(b.from.sums)))
	b.forRange(laneInGroup, number(1<<b.laneGroupBits()), length, func(i operand) {
		b.storeShared(b.slotInBuffer(0, b.add(first, i)), b.add(position, i))
	})
	b.barrier()
	b.positions = b.loadBuffer(0, b.from.slots, b.size, number(b.from.sums))
	b.firstPlane = b.loadPlane(0)

	// Memory would be idle while the block looks for pairs. Prefetching more than one plane measured slower.
	if b.from.planes > 1 {
		share := b.add(position, b.shr(b.mul(laneInGroup, length), b.laneGroupBits()))
		b.Do("prefetch.global.L2", at(b.element(b.memory, share, 1), wordBytes*b.from.slots))
	}
	return b
}

func (b *bucketWriter) loadPlane(plane int) []operand {
	return b.perSlot(b.from.slots, func(i int) operand {
		return b.load(at(b.element(b.memory, b.positions[i], 1), wordBytes*plane*b.from.slots))
	})
}

// sumOf xors the words that a buffer has for the two slots of an origin.
func (b *bucketWriter) sumOf(buffer int, origin operand) operand {
	return b.xor(b.loadShared(b.inBuffer(buffer, b.low(origin))), b.loadShared(b.inBuffer(buffer, b.high(origin))))
}
