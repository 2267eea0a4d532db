package gpusolver

import (
	"slices"

	"adit/internal/compiler/ptx"
)

const (
	// keysPerThread follows from there being two slots for each key.
	keysPerThread = slotsPerThread / 2
	// mostWithKey leaves out less than a slot in a million, and keeps the number of a bucket's pairs within a half.
	mostWithKey = 12
	// firstPruned is the lowest layer that leaves out sums whose next 16 bits are zero. From the layer below it on, some
	// sums are zero throughout because their leaves cancel, and those would multiply until they flooded a bucket. A
	// solution has few nodes this high, so about one in a thousand is lost.
	firstPruned = 4
)

// sumsKernel makes layer h from the one below.
func sumsKernel(l *layout, target ptx.Target, h int) *ptx.Kernel {
	b := newBucket(l, target, h-1, func(b *block) {
		b.clearKeys()
		b.clearCounters()
	})
	to, leastLead := &l.layers[h], 1
	if h >= firstPruned {
		leastLead = 1 << 16
	}
	leads, origins := b.pairs(to.slots)
	origins, count := b.sort(to, leads, origins, leastLead)
	b.write(b.part(to.origins, to.slots, b.thread), 0, origins, count)

	// A digit is dropped from the front, so each plane that is written has bits of two that are read.
	segment := b.part(to.sums, to.planes*to.slots, b.thread)
	var earlier []operand
	emit := func(plane int, later []operand) {
		if 0 <= plane && plane < to.planes {
			words := b.each(to.slots, func(i int) operand { return b.window(earlier[i], later[i], l.DigitBits()) })
			b.write(segment, wordBytes*plane*to.slots, words, count)
		}
		earlier = later
	}
	b.stream(b.from.planes, b.heads, b.loadPlane, func(plane, tray int) {
		emit(plane-1, b.each(to.slots, func(i int) operand { return b.sumOf(tray, origins[i]) }))
	})
	emit(b.from.planes-1, slices.Repeat([]operand{"0"}, len(origins)))
	return b.kernel()
}

// pairs lists the pairs of slots that have the same key, and deals out up to so many. A pair's lead has as halves a
// number that is not zero, and the 16 bits of its sum after the key. Where there is no pair the lead is zero.
//
// Only the listing takes more steps in one lane than in another, and none of those waits for a load.
func (b *bucket) pairs(slots int) (leads, origins []operand) {
	members, count := b.group()
	for i, m := range members {
		tag := b.withLow(b.shl(b.heads[i], b.keyBits()), b.offset(i))
		b.DoIf(m.rank, "lt", number(mostWithKey), "st.shared.u32", b.slotInTray(0, m.position), tag)
	}
	for i, m := range members {
		partners := b.copyOf(m.rank)
		b.DoIf(partners, "ge", number(mostWithKey), "mov.u32", partners, "0")
		first, partners := b.fit(m.firstPair, partners, slots)
		// An entry has as halves the offsets of two tags. The first pairs a member with the one before it.
		entry := b.sub(b.mul(m.position, number(wordBytes<<16+wordBytes)), number(wordBytes))
		list := b.mad(first, wordBytes, b.shared)
		// A thread's later slots are counted later, and so have the higher ranks.
		b.times(partners, 2+i/2, func(j operand) {
			b.storeShared(at(b.mad(j, wordBytes, list), b.trays[1]), b.sub(entry, b.shl(j, 2)))
		})
	}
	b.barrier()
	for _, entry := range b.takeFromTray(1, slots, count, "0") {
		x, y := b.loadShared(b.inTray(0, b.low(entry))), b.loadShared(b.inTray(0, b.high(entry)))
		leads, origins = append(leads, b.xor(x, y)), append(origins, b.halves(x, y))
	}
	return leads, origins
}

// A member is where a slot comes in the order of keys.
type member struct {
	position  operand
	rank      operand // among those with its key; mostWithKey or more if the slot is empty or left out
	firstPair operand // the number of the first that it makes with a member of lower rank
}

// clearKeys prepares for group. Each lane also has a key for its empty slots, which is full from the start.
func (b *block) clearKeys() {
	b.clear(b.trays[1], 1<<b.keyBits(), "0")
	b.clear(b.trays[1]+wordBytes<<b.keyBits(), warpLanes, number(mostWithKey))
}

// group is a counting sort by key. The second tray counts each key's slots, and then has as halves how many slots and
// how many pairs the lower keys have. Both trays are free when it is done.
func (b *bucket) group() (members []member, pairs operand) {
	counters := b.each(b.from.slots, func(i int) operand {
		key := b.shr(b.heads[i], 32-b.keyBits())
		b.DoIf(b.slot(i), "ge", b.size, "add.u32", key, b.lane(), number(1<<b.keyBits()))
		return b.slotInTray(1, key)
	})
	ranks := b.each(b.from.slots, func(i int) operand { return b.Op("atom.shared.add.u32", counters[i], "1") })
	b.barrier()

	pairsAmong := func(n operand) operand { return b.shr(b.mul(n, b.sub(n, "1")), 1) }
	own, before := b.slotInTray(1, b.mul(b.thread, number(keysPerThread))), []operand{"0"}
	for i, size := range b.LoadWords("shared", keysPerThread, own) {
		size = b.atMost(size, mostWithKey)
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
