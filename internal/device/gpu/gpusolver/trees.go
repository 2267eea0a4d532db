package gpusolver

import "adit/internal/compiler/ptx"

const (
	// treeThreads is small because nearly every root is given up at once, and the rest wait for memory.
	treeThreads = 64
	// mostChecked is the widest level of a tree that the card searches for a repeated node. The host checks the leaves.
	mostChecked = 32
)

// treeWords is the size of a record of the trees' queue: a nonce, and the indices.
func (l *layout) treeWords() int { return 1 + 1<<l.K }

// A tree writes the code of a kernel whose blocks follow one root at a time down to its leaves.
//
// Shared memory is a binary heap: node 1 is the root, and node n has children 2n and 2n+1. A node has as halves the
// offset of a slot and its bucket. Word 0 is for the block to agree on.
type tree struct {
	code
	*layout
	thread, shared, memory operand
}

// treesKernel queues the tree of each root, unless it sees a node repeated. Any grid size works.
func treesKernel(l *layout, target ptx.Target) *ptx.Kernel {
	t := &tree{code: code{ptx.NewAssembly(target, treeThreads, wordBytes*2<<l.K)}, layout: l}
	t.thread, t.shared = t.copyOf("%tid.x"), t.Shared()
	roots := t.queue(rootsArgument)
	t.count("%ctaid.x", t.copyOf("%nctaid.x"), t.Op("min.u32", t.load(roots.length), roots.capacity), func(i operand) {
		root, done := t.element(roots.records, i, rootWords), t.Label()
		block := t.load(at(root, 0))
		nonce := t.shr(block, l.bucketBits)
		t.memory = t.memoryOf(l, nonce)
		t.unless(t.thread, "ne", "0", func() {
			t.storeShared(t.node("0"), "0")
			t.setChildren("1", t.lowBits(block, l.bucketBits), t.load(at(root, wordBytes)))
		})
		t.barrier()
		for h := l.K - 1; h > 0; h-- {
			t.level(h, t.setChildren)
			t.barrier()
			if width := 2 << (l.K - h); width <= mostChecked {
				t.DoIf(t.repeats(width), "ne", "0", "bra", done)
			}
		}
		t.enqueue(t.add(t.firstNonce(), nonce))
		t.Mark(done)
		t.barrier()
	})
	return t.Kernel(1)
}

func (t *tree) node(n operand) operand { return at(t.mad(n, wordBytes, t.shared), 0) }

func (t *tree) setChildren(n, bucket, origin operand) {
	left := t.add(n, n)
	t.storeShared(t.node(left), t.halves(origin, bucket))
	t.storeShared(t.node(t.add(left, "1")), t.halves(t.high(origin), bucket))
}

// level looks up the origin of each node in layer h. A segment has the number of the bucket that it was made from.
func (t *tree) level(h int, body func(n, segment, origin operand)) {
	in, width := &t.layers[h], 1<<(t.K-h)
	t.count(t.add(t.thread, number(width)), number(treeThreads), number(2*width), func(n operand) {
		node := t.loadShared(t.node(n))
		column, slot := t.word(t.memory, in.columns, t.high(node), t.buckets(), "0"), t.shr(t.low(node), 2)
		run := func(segment operand) operand { return t.load(at(t.element(column, segment, 1), 0)) }
		// The slot is in the last run that does not start after it.
		segment := t.copyOf("0")
		for step := t.buckets() / 2; step > 0; step /= 2 {
			later := t.add(segment, number(step))
			t.DoIf(slot, "ge", t.high(run(later)), "mov.u32", segment, later)
		}
		found := run(segment)
		place := t.add(t.low(found), t.sub(slot, t.high(found)))
		body(n, segment, t.load(at(t.word(t.memory, in.origins, segment, in.slots, place), 0)))
	})
}

// repeats is not zero, in every thread, if two nodes of the level of this width are the same.
func (t *tree) repeats(width int) operand {
	n := t.add(t.thread, number(width))
	t.count(t.add(n, "1"), "1", number(2*width), func(other operand) {
		t.unless(t.loadShared(t.node(n)), "ne", t.loadShared(t.node(other)), func() { t.Do("red.shared.add.u32", t.node("0"), "1") })
	})
	t.barrier()
	return t.loadShared(t.node("0"))
}

func (t *tree) enqueue(nonce operand) {
	trees := t.queue(treesArgument)
	t.unless(t.thread, "ne", "0", func() { t.storeShared(t.node("1"), t.Op("atom.global.add.u32", trees.length, "1")) })
	t.barrier()
	i := t.loadShared(t.node("1"))
	t.unless(i, "ge", trees.capacity, func() {
		record := t.element(trees.records, i, t.treeWords())
		t.DoIf(t.thread, "eq", "0", "st.global.u32", at(record, 0), nonce)
		t.level(0, func(n, _, index operand) {
			t.store(at(t.element(record, t.lowBits(n, t.K), 1), wordBytes), index)
		})
	})
}
