package gpusolver

// teamBits sizes the teams of neighbouring threads that each look after one run. A team lies within a warp.
func (b *block) teamBits() int { return log2(b.threads / b.buckets()) }

func (b *block) team() operand { return b.shr(b.thread, b.teamBits()) }

// scan adds up a number that each team of so many threads has, and gives the sums over the earlier teams and over
// all. It has a barrier.
func (b *block) scan(x operand, team int) (before, total operand) {
	lane, warp, warps := b.lane(), b.shr(b.thread, 5), b.threads/warpLanes
	upTo := func(x operand, from, lanes int) operand {
		sum := b.copyOf(x)
		for distance := from; distance < lanes; distance *= 2 {
			earlier := b.Shuffle(sum, b.sub(lane, number(distance)))
			b.DoIf(lane, "ge", number(distance), "add.u32", sum, sum, earlier)
		}
		return sum
	}
	inWarp := upTo(x, team, warpLanes)
	b.DoIf(lane, "eq", number(warpLanes-1), "st.shared.u32", at(b.mad(warp, wordBytes, b.shared), b.totals), inWarp)
	b.barrier()
	ofWarp := b.loadShared(at(b.mad(b.atMost(lane, warps-1), wordBytes, b.shared), b.totals))
	ofWarps := upTo(ofWarp, 1, warps)
	return b.add(b.Shuffle(b.sub(ofWarps, ofWarp), warp), b.sub(inWarp, x)), b.Shuffle(ofWarps, number(warps-1))
}

// fit cuts a run short at the end of so many slots.
func (b *block) fit(first, length operand, slots int) (fittedFirst, fittedLength operand) {
	fittedFirst = b.atMost(first, slots)
	return fittedFirst, b.sub(b.atMost(b.add(first, length), slots), fittedFirst)
}

// clearCounters prepares for sort. Each lane also has a counter for the sums that it leaves out, which starts past
// the end of any segment.
func (b *block) clearCounters() {
	b.clear(b.counters, b.buckets(), "0")
	b.clear(b.counters+wordBytes*b.buckets(), warpLanes, number(1<<16))
}

// sort orders the block's sums by bucket, writes down the runs, and returns the origins of the thread's places in the
// segment. A sum's lead starts with its bucket; a sum whose lead is below the least is left out. After its first
// barrier it overwrites the second tray.
func (b *block) sort(to *layer, leads, origins []operand, least int) (sorted []operand, count operand) {
	counter := func(i operand) operand { return at(b.mad(i, wordBytes, b.shared), b.counters) }
	counters, ranks := make([]operand, len(leads)), make([]operand, len(leads))
	for i, lead := range leads {
		bucket := b.shr(lead, 32-b.bucketBits)
		b.DoIf(lead, "lt", number(least), "add.u32", bucket, b.lane(), number(b.buckets()))
		counters[i] = counter(bucket)
		ranks[i] = b.Op("atom.shared.add.u32", counters[i], "1")
	}
	b.barrier()

	bucket := b.team()
	length := b.loadShared(counter(bucket))
	first, count := b.scan(length, 1<<b.teamBits())
	b.unless(b.lowBits(b.thread, b.teamBits()), "ne", "0", func() {
		b.storeShared(counter(bucket), first)
		b.store(at(b.part(to.runs, b.buckets(), bucket), 0), b.halves(first, length))
	})
	b.barrier()

	slots := len(leads) * b.threads
	places := b.each(slots, func(i int) operand { return b.add(b.loadShared(counters[i]), ranks[i]) })
	for i, place := range places {
		b.DoIf(place, "lt", number(slots), "st.shared.u32", b.slotInTray(1, place), origins[i])
	}
	b.barrier()
	return b.takeFromTray(1, slots, count, "0"), count
}
