package gpusolver

import "adit/internal/compiler/ptx"

// A bucket is a block that reads one bucket of a layer.
type bucket struct {
	*block
	from *layer

	size   operand   // in slots; those past the layer's capacity are lost
	places []operand // where the first plane has each slot, in words from the start of the nonce's memory
	heads  []operand // the first plane, which starts with the key
}

// newBucket starts a kernel that reads layer h. While the block waits for memory it prepares the rest of its shared
// memory, all but the first tray.
func newBucket(l *layout, target ptx.Target, h int, prepare func(*block)) *bucket {
	b := &bucket{block: newBlock(l, target, l.threads, min(h+1, l.K-1)), from: &l.layers[h]}
	segment, member := b.team(), b.lowBits(b.thread, b.teamBits())
	run := b.load(at(b.word(b.memory, b.from.runs, segment, b.buckets(), b.index), 0))
	prepare(b.block)

	var first, length operand
	first, b.size = b.scan(b.high(run), 1<<b.teamBits())
	first, length = b.fit(first, b.high(run), b.from.slots)
	b.DoIf(member, "eq", "0", "st.global.u32", at(b.part(b.from.columns, b.buckets(), segment), 0), b.halves(run, first))
	place := b.mad(segment, b.from.planes*b.from.slots, b.add(b.low(run), number(b.from.sums)))
	b.count(member, number(1<<b.teamBits()), length, func(i operand) {
		b.storeShared(b.slotInTray(0, b.add(first, i)), b.add(place, i))
	})
	b.barrier()
	b.places = b.takeFromTray(0, b.from.slots, b.size, number(b.from.sums))
	b.heads = b.loadPlane(0)

	// Memory would stand idle while the block looks for pairs. Fetching more planes than one measured slower.
	if b.from.planes > 1 {
		share := b.add(place, b.shr(b.mul(member, length), b.teamBits()))
		b.Do("prefetch.global.L2", at(b.element(b.memory, share, 1), wordBytes*b.from.slots))
	}
	return b
}

func (b *bucket) loadPlane(plane int) []operand {
	return b.each(b.from.slots, func(i int) operand {
		return b.load(at(b.element(b.memory, b.places[i], 1), wordBytes*plane*b.from.slots))
	})
}

// sumOf xors the words that a tray has for the two slots of an origin.
func (b *bucket) sumOf(tray int, origin operand) operand {
	return b.xor(b.loadShared(b.inTray(tray, b.low(origin))), b.loadShared(b.inTray(tray, b.high(origin))))
}
