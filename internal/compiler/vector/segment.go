package x86

import (
	"slices"

	"adit/internal/compiler/ir"
)

// A segment is code of one size that runs over all of the nonces before the next starts: straight code short enough
// to stay in the processor's cache of decoded instructions, or else one loop.
type segment struct {
	size  int
	nodes []Ref // in straight code
	loop  Ref   // or unselected
	outer *Node // the start of the nest that it is in, if any
}

// maxSegment is the most nodes in straight code. Interleaving and spills can make that three times the instructions.
const maxSegment = 1200

// A Kernel is a graph with what its outputs need.
type Kernel struct {
	*Graph
	users  [][]Ref
	needed []bool
	lanes  int // see groupLanes

	job              *ir.Func
	inputs, BankSize int
}

// segments puts the nodes in order. It stays with one size for as long as anything of that size can run, but takes
// nothing from beyond the next loop, which would only keep it waiting in memory.
func (k *Kernel) segments() (segments []segment) {
	var waiting []Ref
	var nest *Node
	done := make([]bool, len(k.Nodes))
	flush := func() {
		for len(waiting) > 0 {
			size, blocked := k.Nodes[waiting[0]].size, waiting[:0]
			var ready []Ref
			for _, r := range waiting {
				if n := &k.Nodes[r]; n.size == size && k.ready(n, done) {
					ready, done[r] = append(ready, r), true
				} else {
					blocked = append(blocked, r)
				}
			}
			for _, nodes := range k.cut(ready) {
				segments = append(segments, segment{size, nodes, NoRef, nest})
			}
			waiting = blocked
		}
	}
	for r := range Ref(len(k.Nodes)) {
		switch n := &k.Nodes[r]; {
		case !k.needed[r]:
		case n.kind == kindLoop:
			flush()
			segments, done[r] = append(segments, segment{size: n.size, loop: r, outer: nest}), true
		case n.kind == kindBegin:
			flush()
			nest = n
		case n.kind == kindFence:
			flush()
		case n.kind == kindEnd:
			flush()
			nest = nil
		case n.executes():
			waiting = append(waiting, r)
		}
	}
	flush()
	return segments
}

// ready reports whether all that a node reads has been computed.
func (k *Kernel) ready(n *Node, done []bool) bool {
	if n.access != nil && slices.ContainsFunc(n.access.after, func(r Ref) bool { return !done[r] }) {
		return false
	}
	for _, r := range n.Args {
		if a := &k.Nodes[r]; !done[r] {
			if a.executes() || !k.ready(a, done) {
				return false
			}
			done[r] = true
		}
	}
	return true
}

// cut divides straight code into segments, at the places where the fewest values are live.
func (k *Kernel) cut(nodes []Ref) (parts [][]Ref) {
	if len(nodes) <= maxSegment {
		return [][]Ref{nodes}
	}
	b := k.straightBlock(nodes)
	nodes = nil
	for _, v := range b.sinkOrder() {
		if r := b.Values[v].node; r != NoRef {
			nodes = append(nodes, r)
		}
	}
	live := k.liveCounts(nodes)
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

// liveCounts counts, for each of some nodes, the earlier ones that it or a later one reads.
func (k *Kernel) liveCounts(nodes []Ref) []int {
	position := make(map[Ref]int, len(nodes))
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
func (k *Kernel) straightBlock(nodes []Ref) *Block {
	b, inside := newBlockBuilder(k.Graph), make(map[Ref]bool, len(nodes))
	for _, r := range nodes {
		inside[r] = true
	}
	for _, r := range nodes {
		b.addNode(r)
		if kind := k.Nodes[r].kind; (kind == kindInstruction || kind == kindLoad) && slices.ContainsFunc(k.users[r], func(user Ref) bool { return !inside[user] }) {
			b.store(b.local[r], k.locate(r), NoRef)
		}
	}
	return &b.Block
}

// bodyBlock is one trip of a loop that keeps the first words of its state in registers.
func (k *Kernel) bodyBlock(n *Node, resident int) *Block {
	l := n.loop
	b := newBlockBuilder(l.body)
	b.locate = func(r Ref) Location {
		switch inner := &l.body.Nodes[r]; {
		case inner.kind != kindInput:
			return l.body.locate(r)
		case inner.index >= len(l.state):
			return k.locate(n.Args[inner.index])
		case inner.index >= resident:
			return stateLocation(AreaState, inner.index, n.size)
		default:
			return Location{}
		}
	}
	for _, r := range l.state[:resident] {
		b.liveIn = append(b.liveIn, b.use(r))
	}
	words := map[Ref][]int{}
	for word := resident; word < len(l.state); word++ {
		words[l.outputs[word]] = append(words[l.outputs[word]], word)
	}
	_, needed := l.body.users(l.outputs)
	for r := range Ref(len(needed)) {
		if needed[r] && l.body.Nodes[r].executes() {
			b.addNode(r)
		}
		for _, word := range words[r] {
			b.store(b.use(r), stateLocation(AreaNextState, word, n.size), NoRef)
		}
	}
	for _, r := range l.outputs[:resident] {
		b.liveOut = append(b.liveOut, b.use(r))
	}
	return &b.Block
}

func stateLocation(a Area, word, size int) Location {
	return Location{Area: a, Size: uint8(size), row: int32(word)}
}
