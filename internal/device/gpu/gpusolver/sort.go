package gpusolver

// laneGroupBits is log2 of the size of a lane group: the neighbouring lanes of a warp that handle one run.
func (b *blockWriter) laneGroupBits() int { return log2(b.threads / b.buckets()) }

func (b *blockWriter) laneGroup() operand { return b.shr(b.thread, b.laneGroupBits()) }

// scan is a block-wide exclusive prefix sum of x, which each group of groupSize lanes shares. It has a barrier.
func (b *blockWriter) scan(x operand, groupSize int) (before, total operand) {
	lane, warp, warps := b.lane(), b.shr(b.thread, 5), b.threads/warpLanes
	upTo := func(x operand, from, lanes int) operand {
		sum := b.copyOf(x)
		for distance := from; distance < lanes; distance *= 2 {
			earlier := b.Shuffle(sum, b.sub(lane, number(distance)))
			b.DoIf(lane, "ge", number(distance), "add.u32", sum, sum, earlier)
		}
		return sum
	}
	inWarp := upTo(x, groupSize, warpLanes)
	b.DoIf(lane, "eq", number(warpLanes-1), "st.shared.u32", at(b.mad(warp, wordBytes, b.shared), b.totals), inWarp)
	b.barrier()
	ofWarp := b.loadShared(at(b.mad(b.atMost(lane, warps-1), wordBytes, b.shared), b.totals))
	ofWarps := upTo(ofWarp, 1, warps)
	return b.add(b.Shuffle(b.sub(ofWarps, ofWarp), warp), b.sub(inWarp, x)), b.Shuffle(ofWarps, number(warps-1))
}

// clampRun truncates a run so that it ends within slots.
func (b *blockWriter) clampRun(first, length operand, slots int) (clampedFirst, clampedLength operand) {
	clampedFirst = b.atMost(first, slots)
	return clampedFirst, b.sub(b.atMost(b.add(first, length), slots), clampedFirst)
}

// clearCounters prepares for sort. Each lane also has a dummy counter for the sums that it drops, which starts past the
// end of any segment.
func (b *blockWriter) clearCounters() {
	b.clear(b.counters, b.buckets(), "0")
	b.clear(b.counters+wordBytes*b.buckets(), warpLanes, number(1<<16))
}

// sort is a counting sort of the block's sums by bucket. It stores the runs, and returns the origins for the thread's
// positions in the segment. A sum's prefix starts with its bucket, and a sum whose prefix is below minPrefix is dropped.
// After its first barrier it overwrites buffer 1.
func (b *blockWriter) sort(to *layer, prefixes, origins []operand, minPrefix int) (sorted []operand, count operand) {
	counter := func(i operand) operand { return at(b.mad(i, wordBytes, b.shared), b.counters) }
	counters, ranks := make([]operand, len(prefixes)), make([]operand, len(prefixes))
	for i, prefix := range prefixes {
		bucket := b.shr(prefix, 32-b.bucketBits)
		b.DoIf(prefix, "lt", number(minPrefix), "add.u32", bucket, b.lane(), number(b.buckets()))
		counters[i] = counter(bucket)
		ranks[i] = b.Op("atom.shared.add.u32", counters[i], "1")
	}
	b.barrier()

	bucket := b.laneGroup()
	length := b.loadShared(counter(bucket))
	first, count := b.scan(length, 1<<b.laneGroupBits())
	b.Unless(b.lowBits(b.thread, b.laneGroupBits()), "ne", "0", func() {
		b.storeShared(counter(bucket), first)
		b.store(at(b.blockWord(to.segmentRuns, b.buckets(), bucket), 0), b.pack(first, length))
	})
	b.barrier()

	slots := len(prefixes) * b.threads
	positions := b.perSlot(slots, func(i int) operand { return b.add(b.loadShared(counters[i]), ranks[i]) })
	for i, position := range positions {
		b.DoIf(position, "lt", number(slots), "st.shared.u32", b.slotInBuffer(1, position), origins[i])
	}
	b.barrier()
	return b.loadBuffer(1, slots, count, "0"), count
}
