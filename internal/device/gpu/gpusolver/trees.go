package gpusolver

import "adit/internal/compiler/ptx"

const (
	// treeThreads is small because nearly every root is given up at once, and the rest wait for memory.
	treeThreads = 64
	// maxCheckedWidth is the widest level of a tree that the card searches for a repeated node. The host checks the leaves.
	maxCheckedWidth = 32
)

// treeWords is the size of a record of the trees' queue: a nonce, and the indices.
func (l *layout) treeWords() int { return 1 + 1<<l.K }

// A treeWriter writes a kernel whose blocks follow one root at a time down to its leaves.
//
// Shared memory is a binary heap: node 1 is the root, and node n has children 2n and 2n+1. A node packs the offset of a
// slot and its bucket. Word 0 counts the repeated nodes.
type treeWriter struct {
	emitter
	*layout
	thread, shared, memory operand
}

// treesKernel queues the tree of each root, unless it sees a node repeated. Any grid size works.
func treesKernel(l *layout, target ptx.Target) *ptx.Kernel {
	t := &treeWriter{emitter: emitter{ptx.NewAssembly(target, treeThreads, wordBytes*2<<l.K)}, layout: l}
	t.thread, t.shared = t.copyOf("%tid.x"), t.Shared()
	roots := t.queue(rootsArgument)
	t.forRange("%ctaid.x", t.copyOf("%nctaid.x"), t.Op("min.u32", t.load(roots.length), roots.capacity), func(i operand) {
		root, done := t.element(roots.records, i, rootWords), t.Label()
		block := t.load(at(root, 0))
		nonce := t.shr(block, l.bucketBits)
		t.memory = t.memoryOf(l, nonce)
		t.Unless(t.thread, "ne", "0", func() {
			t.storeShared(t.node("0"), "0")
			t.setChildren("1", t.lowBits(block, l.bucketBits), t.load(at(root, wordBytes)))
		})
		t.barrier()
		for h := l.K - 1; h > 0; h-- {
			t.level(h, t.setChildren)
			t.barrier()
			if width := 2 << (l.K - h); width <= maxCheckedWidth {
				t.DoIf(t.repeats(width), "ne", "0", "bra", done)
			}
		}
		t.enqueue(t.add(t.firstNonce(), nonce))
		t.Mark(done)
		t.barrier()
	})
	return t.Kernel(1)
}

func (t *treeWriter) node(n operand) operand { return at(t.mad(n, wordBytes, t.shared), 0) }

func (t *treeWriter) setChildren(n, bucket, origin operand) {
	left := t.add(n, n)
	t.storeShared(t.node(left), t.pack(origin, bucket))
	t.storeShared(t.node(t.add(left, "1")), t.pack(t.high(origin), bucket))
}

// level looks up the origin of each node in layer h. A segment has the number of the bucket that it was made from.
func (t *treeWriter) level(h int, body func(n, segment, origin operand)) {
	in, width := &t.layers[h], 1<<(t.K-h)
	t.forRange(t.add(t.thread, number(width)), number(treeThreads), number(2*width), func(n operand) {
		node := t.loadShared(t.node(n))
		runs, slot := t.word(t.memory, in.bucketRuns, t.high(node), t.buckets(), "0"), t.shr(t.low(node), 2)
		run := func(segment operand) operand { return t.load(at(t.element(runs, segment, 1), 0)) }
		// The slot is in the last run that does not start after it.
		segment := t.copyOf("0")
		for step := t.buckets() / 2; step > 0; step /= 2 {
			later := t.add(segment, number(step))
			t.DoIf(slot, "ge", t.high(run(later)), "mov.u32", segment, later)
		}
		found := run(segment)
		position := t.add(t.low(found), t.sub(slot, t.high(found)))
		body(n, segment, t.load(at(t.word(t.memory, in.origins, segment, in.slots, position), 0)))
	})
}

// repeats is not zero, in every thread, if two nodes of the level of this width are the same.
func (t *treeWriter) repeats(width int) operand {
	n := t.add(t.thread, number(width))
	t.forRange(t.add(n, "1"), "1", number(2*width), func(other operand) {
		t.Unless(t.loadShared(t.node(n)), "ne", t.loadShared(t.node(other)), func() { t.Do("red.shared.add.u32", t.node("0"), "1") })
	})
	t.barrier()
	return t.loadShared(t.node("0"))
}

func (t *treeWriter) enqueue(nonce operand) {
	trees := t.queue(treesArgument)
	t.Unless(t.thread, "ne", "0", func() { t.storeShared(t.node("1"), t.Op("atom.global.add.u32", trees.length, "1")) })
	t.barrier()
	i := t.loadShared(t.node("1"))
	t.Unless(i, "ge", trees.capacity, func() {
		record := t.element(trees.records, i, t.treeWords())
		t.DoIf(t.thread, "eq", "0", "st.global.u32", at(record, 0), nonce)
		t.level(0, func(n, _, index operand) {
			t.store(at(t.element(record, t.lowBits(n, t.K), 1), wordBytes), index)
		})
	})
}
