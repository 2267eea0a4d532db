package gpusolver

import (
	"slices"

	"adit/internal/compiler/ptx"
)

const (
	// keysPerThread follows from there being two slots for each key.
	keysPerThread = slotsPerThread / 2
	// maxPerKey drops less than one slot in a million, and keeps the number of a bucket's pairs within 16 bits.
	maxPerKey = 12
	// firstPruned is the lowest layer that leaves out sums whose next 16 bits are zero. From the layer below it on, some
	// sums are zero throughout because their leaves cancel, and those would multiply until they flooded a bucket. A
	// solution has few nodes this high, so about one in a thousand is lost.
	firstPruned = 4
)

// sumsKernel makes layer h from the one below.
func sumsKernel(l *layout, target ptx.Target, h int) *ptx.Kernel {
	b := newBucketWriter(l, target, h-1, func(b *blockWriter) {
		b.clearKeys()
		b.clearCounters()
	})
	to, minPrefix := &l.layers[h], 1
	if h >= firstPruned {
		minPrefix = 1 << 16
	}
	prefixes, origins := b.pairs(to.slots)
	origins, count := b.sort(to, prefixes, origins, minPrefix)
	b.storeSlots(b.blockWord(to.origins, to.slots, b.thread), 0, origins, count)

	// A digit is dropped from the front, so each plane that is written has bits of two that are read.
	segment := b.blockWord(to.sums, to.planes*to.slots, b.thread)
	var earlier []operand
	emit := func(plane int, later []operand) {
		if 0 <= plane && plane < to.planes {
			words := b.perSlot(to.slots, func(i int) operand { return b.funnelShift(earlier[i], later[i], l.DigitBits()) })
			b.storeSlots(segment, wordBytes*plane*to.slots, words, count)
		}
		earlier = later
	}
	b.streamPlanes(b.from.planes, b.firstPlane, b.loadPlane, func(plane, buffer int) {
		emit(plane-1, b.perSlot(to.slots, func(i int) operand { return b.sumOf(buffer, origins[i]) }))
	})
	emit(b.from.planes-1, slices.Repeat([]operand{"0"}, len(origins)))
	return b.kernel()
}

// pairs lists the pairs of slots that have the same key, at most slots of them, and deals them out to the threads. A
// pair's prefix has the 16 bits of its sum after the key in its high half, and a low half that is not zero. Where there
// is no pair the prefix is zero.
//
// Lanes diverge only in the listing loop, which waits for no load.
func (b *bucketWriter) pairs(slots int) (prefixes, origins []operand) {
	members, count := b.groupByKey()
	for i, m := range members {
		tag := b.withLow(b.shl(b.firstPlane[i], b.keyBits()), b.offset(i))
		b.DoIf(m.rank, "lt", number(maxPerKey), "st.shared.u32", b.slotInBuffer(0, m.position), tag)
	}
	for i, m := range members {
		partners := b.copyOf(m.rank)
		b.DoIf(partners, "ge", number(maxPerKey), "mov.u32", partners, "0")
		first, partners := b.clampRun(m.firstPair, partners, slots)
		// An entry packs the offsets of two tags. The first entry pairs a member with the one before it.
		entry := b.sub(b.mul(m.position, number(wordBytes<<16+wordBytes)), number(wordBytes))
		list := b.mad(first, wordBytes, b.shared)
		// A thread's later slots are counted later, and so have the higher ranks.
		b.forPeeled(partners, 2+i/2, func(j operand) {
			b.storeShared(at(b.mad(j, wordBytes, list), b.buffers[1]), b.sub(entry, b.shl(j, 2)))
		})
	}
	b.barrier()
	for _, entry := range b.loadBuffer(1, slots, count, "0") {
		x, y := b.loadShared(b.inBuffer(0, b.low(entry))), b.loadShared(b.inBuffer(0, b.high(entry)))
		prefixes, origins = append(prefixes, b.xor(x, y)), append(origins, b.pack(x, y))
	}
	return prefixes, origins
}

// A member is a slot's position once the bucket is sorted by key.
type member struct {
	position  operand
	rank      operand // among those with its key; maxPerKey or more if the slot is empty or left out
	firstPair operand // the index of the first pair that it makes with a member of lower rank
}

// clearKeys prepares for groupByKey. Each lane also has a dummy key for its empty slots, which starts full.
func (b *blockWriter) clearKeys() {
	b.clear(b.buffers[1], 1<<b.keyBits(), "0")
	b.clear(b.buffers[1]+wordBytes<<b.keyBits(), warpLanes, number(maxPerKey))
}

// groupByKey is a counting sort by key. Buffer 1 first counts each key's slots, and then packs how many slots and how
// many pairs the lower keys have. Both buffers are free when it is done.
func (b *bucketWriter) groupByKey() (members []member, pairs operand) {
	counters := b.perSlot(b.from.slots, func(i int) operand {
		key := b.shr(b.firstPlane[i], 32-b.keyBits())
		b.DoIf(b.slot(i), "ge", b.size, "add.u32", key, b.lane(), number(1<<b.keyBits()))
		return b.slotInBuffer(1, key)
	})
	ranks := b.perSlot(b.from.slots, func(i int) operand { return b.Op("atom.shared.add.u32", counters[i], "1") })
	b.barrier()

	pairsAmong := func(n operand) operand { return b.shr(b.mul(n, b.sub(n, "1")), 1) }
	own, before := b.slotInBuffer(1, b.mul(b.thread, number(keysPerThread))), []operand{"0"}
	for i, size := range b.LoadWords("shared", keysPerThread, own) {
		size = b.atMost(size, maxPerKey)
		before = append(before, b.add(before[i], b.mad(pairsAmong(size), 1<<16, size)))
	}
	first, total := b.scan(before[keysPerThread], 1)
	for i := range keysPerThread {
		before[i] = b.add(before[i], first)
	}
	b.StoreWords("shared", own, before[:keysPerThread])
	b.barrier()

	for i, rank := range ranks {
		lower := b.loadShared(counters[i])
		members = append(members, member{b.add(b.low(lower), rank), rank, b.add(b.high(lower), pairsAmong(rank))})
	}
	b.barrier()
	return members, b.high(total)
}
