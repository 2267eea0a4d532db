package cpusolver

import "adit/internal/compiler/vector"

const (
	leafWords     = 7
	leavesPerHash = 2

	// slotLimit is a power of two above every slot.
	slotLimit = 4096
	noSlot    = slotLimit - 1
)

// A worker is what one thread of a search keeps to itself.
type worker struct {
	scratch vector.Scratch
	hasher  leafHasher
	leaves  [leavesPerHash * leafWords]vector.Row
	pairs   [2 * slotLimit]pair
	staging staging
	roots   []uint32 // origins of sums that are zero
}

type pair struct{ high, low uint16 }

// addLeaves hashes one row of the list.
func (w *worker) addLeaves(row int) {
	first := row * vector.Lanes
	w.hasher.hash(first, w.leaves[:])
	for part := range leavesPerHash {
		words := (*[leafWords]vector.Row)(w.leaves[part*leafWords:])
		for lane := range vector.Lanes {
			long := func(i int) uint64 { return uint64(words[i][lane])<<32 | uint64(words[i+1][lane]) }
			// A leaf goes after a key of zeros, as a sum does.
			x0, x1, x2, x3 := long(0), long(2), long(4), uint64(words[6][lane])<<32
			const by = 64 - keyBits
			w.staging.add(x0>>keyBits, window(x0, x1, by), window(x1, x2, by), window(x2, x3, by), uint32((first+lane)*leavesPerHash+part))
		}
	}
}

// addSums adds the sum of each colliding pair of a bucket to the next layer.
func (w *worker) addSums(l *layer, bucket int) {
	// Every layer here has this many bits. Sums that are zero in them are all but surely zero throughout, because
	// their leaves are the same. They would collide with each other and flood a bucket.
	const sampledBits = 2*digitBits + keyBits
	records, pairs := w.collide(l, bucket)
	for _, p := range pairs {
		a, b := (*[mostWords]uint64)(records[int(p.high)*l.words:]), (*[mostWords]uint64)(records[int(p.low)*l.words:])
		if first := a[0] ^ b[0]; first>>(64-sampledBits) != 0 {
			w.staging.add(first, a[1]^b[1], a[2]^b[2], a[3]^b[3], pairOrigin(bucket, int(p.high), int(p.low)))
		}
	}
}

// addRoots finds the pairs of a bucket of the last layer that collide in both of their digits.
func (w *worker) addRoots(l *layer, bucket int) {
	records, pairs := w.collide(l, bucket)
	for _, p := range pairs {
		sum := records[int(p.high)*l.words] ^ records[int(p.low)*l.words]
		if sum>>(64-keyBits-digitBits) == 0 && len(w.roots) < mostRoots {
			w.roots = append(w.roots, pairOrigin(bucket, int(p.high), int(p.low)))
		}
	}
}

// collide lists the pairs of a bucket that have the same key, and saves its origins.
//
// Slots with one key form a chain. Walking each chain would mispredict a branch for most slots, so the list is its
// own queue instead: a pair is followed by the one that goes a step further, which counts only if there is such a step.
func (w *worker) collide(l *layer, bucket int) (records []uint64, pairs []pair) {
	var latest [1 << keyBits]uint16
	var earlier [slotLimit]uint16
	for key := range latest {
		latest[key] = noSlot
	}
	records, count := l.bucket(bucket)
	origins, words, n := l.origins[bucket*l.slots:][:count], l.words, uint(0)
	for slot := range origins {
		origins[slot] = uint32(records[slot*words+words-1])
		key := records[slot*words] >> (64 - keyBits)
		low := latest[key]
		latest[key], earlier[slot%slotLimit] = uint16(slot), low
		w.pairs[n%uint(len(w.pairs))] = pair{uint16(slot), low}
		n += isSlot(low)
	}
	for i := uint(0); i < n && n < uint(len(w.pairs)); i++ {
		p := w.pairs[i]
		p.low = earlier[p.low%slotLimit]
		w.pairs[n] = p
		n += isSlot(p.low)
	}
	return records, w.pairs[:n]
}

// isSlot is 0 for noSlot, and otherwise 1.
func isSlot(slot uint16) uint { return 1 - (uint(slot)+1)/slotLimit }

// window is the word that starts n bits into first and runs on into second.
func window(first, second uint64, n int) uint64 { return first<<n | second>>(64-n) }

// stagingWords holds whole records of every size.
const stagingWords = 96

// A staging area gathers records for each bucket of a layer, so that one atomic addition finds room for many.
type staging struct {
	to      *layer
	used    [buckets]uint8
	buffers [buckets][stagingWords + mostWords]uint64
}

// add takes a sum that starts with a key of zeros. It writes the longest record whatever the layer,
// which is quicker than choosing.
func (o *staging) add(x0, x1, x2, x3 uint64, origin uint32) {
	bucket := x0 >> (64 - digitBits) % buckets
	used, words := int(o.used[bucket]), o.to.words
	rest := [mostWords]uint64{window(x0, x1, digitBits), window(x1, x2, digitBits), window(x2, x3, digitBits), x3 << digitBits}
	record, last := (*[mostWords]uint64)(o.buffers[bucket][used:]), uint(words-1)%mostWords
	record[0], record[1], record[2] = rest[0], rest[1], rest[2]
	record[last] = rest[last]>>32<<32 | uint64(origin)
	o.used[bucket] = uint8(used + words)
	if used+words == stagingWords {
		o.flush(int(bucket))
	}
}

// flush drops what a full bucket has no room for.
func (o *staging) flush(bucket int) {
	l, buffer := o.to, o.buffers[bucket][:o.used[bucket]]
	count := len(buffer) / l.words
	if slot := int(l.filled[bucket].Add(int32(count))) - count; slot < l.slots {
		copy(l.records[(bucket*l.slots+slot)*l.words:(bucket+1)*l.slots*l.words], buffer)
	}
	o.used[bucket] = 0
}

func (o *staging) flushAll() {
	for bucket := range buckets {
		o.flush(bucket)
	}
}
