package vector

import "slices"

// A segment is code of one element size that runs over all nonces before the next segment starts. It is one inner loop,
// or straight-line code that is short enough for the µop cache.
type segment struct {
	size  int
	nodes []Ref // of straight-line code
	loop  Ref   // or NoRef
	outer *Node // the kindBegin of the outer loop around it, if any
}

// maxSegment is the most nodes in a straight-line segment. Interleaving and spills can triple its instructions.
const maxSegment = 1200

// segments groups the nodes into segments, in execution order. It stays with one element size while any node of that
// size is ready, but hoists nothing above a loop, since the result would only wait in memory.
func (k *Kernel) segments() (segments []segment) {
	var waiting []Ref
	var outer *Node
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
				segments = append(segments, segment{size, nodes, NoRef, outer})
			}
			waiting = blocked
		}
	}
	for r := range Ref(len(k.Nodes)) {
		switch n := &k.Nodes[r]; {
		case !k.needed[r]:
		case n.kind == kindLoop:
			flush()
			segments, done[r] = append(segments, segment{size: n.size, loop: r, outer: outer}), true
		case n.kind == kindBegin:
			flush()
			outer = n
		case n.kind == kindFence:
			flush()
		case n.kind == kindEnd:
			flush()
			outer = nil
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

// cut divides straight-line code into segments, at the points where the fewest values are live.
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
		// Source order is restored, because it is one of the schedules that are tried.
		parts = append(parts, slices.Sorted(slices.Values(nodes[:best])))
		nodes, live = nodes[best:], live[best:]
	}
	return append(parts, slices.Sorted(slices.Values(nodes)))
}

// liveCounts returns how many of the nodes are live just before each one.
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

// straightBlock builds a straight-line segment. Each value that other segments read is stored to its row.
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

// bodyBlock builds one trip of an inner loop. The first resident words of the state stay in registers.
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
