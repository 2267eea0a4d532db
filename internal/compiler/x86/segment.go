package x86

import (
	"slices"

	"adit/internal/compiler/ir"
)

// A segment is code of one size that runs over all of the nonces before the next starts: straight code short enough
// to stay in the processor's cache of decoded instructions, or else one loop.
type segment struct {
	size  int
	nodes []ref // in straight code
	loop  ref   // or unselected
	nest  *node // the start of the nest that it is in, if any
}

// maxSegment is the most nodes in straight code. Interleaving and spills can make that three times the instructions.
const maxSegment = 1200

// A kernel is a graph with what its outputs need.
type kernel struct {
	*graph
	users  [][]ref
	needed []bool
	lanes  int // see groupLanes

	job              *ir.Func
	inputs, bankSize int
}

// segments puts the nodes in order. It stays with one size for as long as anything of that size can run, but takes
// nothing from beyond the next loop, which would only keep it waiting in memory.
func (k *kernel) segments() (segments []segment) {
	var waiting []ref
	var nest *node
	done := make([]bool, len(k.nodes))
	flush := func() {
		for len(waiting) > 0 {
			size, blocked := k.nodes[waiting[0]].size, waiting[:0]
			var ready []ref
			for _, r := range waiting {
				if n := &k.nodes[r]; n.size == size && k.ready(n, done) {
					ready, done[r] = append(ready, r), true
				} else {
					blocked = append(blocked, r)
				}
			}
			for _, nodes := range k.cut(ready) {
				segments = append(segments, segment{size, nodes, unselected, nest})
			}
			waiting = blocked
		}
	}
	for r := range ref(len(k.nodes)) {
		switch n := &k.nodes[r]; {
		case !k.needed[r]:
		case n.kind == kindLoop:
			flush()
			segments, done[r] = append(segments, segment{size: n.size, loop: r, nest: nest}), true
		case n.kind == kindBegin:
			flush()
			nest = n
		case n.kind == kindFence:
			flush()
		case n.kind == kindEnd:
			flush()
			nest = nil
		case n.runs():
			waiting = append(waiting, r)
		}
	}
	flush()
	return segments
}

// ready reports whether all that a node reads has been computed.
func (k *kernel) ready(n *node, done []bool) bool {
	if n.access != nil && slices.ContainsFunc(n.access.after, func(r ref) bool { return !done[r] }) {
		return false
	}
	for _, r := range n.args {
		if a := &k.nodes[r]; !done[r] {
			if a.runs() || !k.ready(a, done) {
				return false
			}
			done[r] = true
		}
	}
	return true
}

// cut divides straight code into segments, at the places where the fewest values are live.
func (k *kernel) cut(nodes []ref) (parts [][]ref) {
	if len(nodes) <= maxSegment {
		return [][]ref{nodes}
	}
	b := k.straightBlock(nodes)
	nodes = nil
	for _, v := range b.lazyOrder() {
		if r := b.values[v].node; r != unselected {
			nodes = append(nodes, r)
		}
	}
	live := k.liveBefore(nodes)
	for len(nodes) > maxSegment {
		even := len(nodes) / (len(nodes)/maxSegment + 1)
		best := min(even*5/4, maxSegment)
		for at := best; at > even*3/4; at-- {
			if live[at] < live[best] {
				best = at
			}
		}
		// Within a segment the order of the source is one of those that are tried.
		parts = append(parts, slices.Sorted(slices.Values(nodes[:best])))
		nodes, live = nodes[best:], live[best:]
	}
	return append(parts, slices.Sorted(slices.Values(nodes)))
}

// liveBefore counts, for each of some nodes, the earlier ones that it or a later one reads.
func (k *kernel) liveBefore(nodes []ref) []int {
	position := make(map[ref]int, len(nodes))
	for i, r := range nodes {
		position[r] = i
	}
	live := make([]int, len(nodes)+1)
	for i, r := range nodes {
		last := i
		for _, user := range k.users[r] {
			last = max(last, position[user])
		}
		live[i+1]++
		live[last+1]--
	}
	for i := range nodes {
		live[i+1] += live[i]
	}
	return live
}

// straightBlock computes some nodes, and stores each that others read in its row.
func (k *kernel) straightBlock(nodes []ref) *block {
	b, inside := newBlockBuilder(k.graph), make(map[ref]bool, len(nodes))
	for _, r := range nodes {
		inside[r] = true
	}
	for _, r := range nodes {
		b.run(r)
		if kind := k.nodes[r].kind; (kind == kindInstruction || kind == kindLoad) && slices.ContainsFunc(k.users[r], func(user ref) bool { return !inside[user] }) {
			b.store(b.local[r], k.placeOf(r), unselected)
		}
	}
	return &b.block
}

// bodyBlock is one trip of a loop that keeps the first words of its state in registers.
func (k *kernel) bodyBlock(n *node, resident int) *block {
	l := n.loop
	b := newBlockBuilder(l.body)
	b.placeOf = func(r ref) place {
		switch inner := &l.body.nodes[r]; {
		case inner.kind != kindInput:
			return l.body.placeOf(r)
		case inner.index >= len(l.state):
			return k.placeOf(n.args[inner.index])
		case inner.index >= resident:
			return statePlace(areaState, inner.index, n.size)
		default:
			return place{}
		}
	}
	for _, r := range l.state[:resident] {
		b.entering = append(b.entering, b.use(r))
	}
	words := map[ref][]int{}
	for word := resident; word < len(l.state); word++ {
		words[l.outputs[word]] = append(words[l.outputs[word]], word)
	}
	_, needed := l.body.users(l.outputs)
	for r := range ref(len(needed)) {
		if needed[r] && l.body.nodes[r].runs() {
			b.run(r)
		}
		for _, word := range words[r] {
			b.store(b.use(r), statePlace(areaNext, word, n.size), unselected)
		}
	}
	for _, r := range l.outputs[:resident] {
		b.leaving = append(b.leaving, b.use(r))
	}
	return &b.block
}

func statePlace(a area, word, size int) place {
	return place{area: a, size: uint8(size), row: int32(word)}
}
