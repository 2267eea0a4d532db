package stream

import (
	"cmp"
	"slices"
)

// order drops what the routine and its loops do not need, and puts the rest in the order in which one stream runs it.
func (r *routine) order(t *Target) {
	uses := map[*node]int{}
	var use func(n *node)
	use = func(n *node) {
		uses[n]++
		switch {
		case uses[n] > 1:
		case n.routine != r:
			r.outer = append(r.outer, n)
		default:
			for _, arg := range n.reads() {
				use(arg)
			}
		}
	}
	for _, n := range r.nodes {
		if n.body != nil {
			n.body.order(t)
		}
		if n.hasEffect() {
			use(n)
		}
	}
	if t.Logic3 {
		r.fuseLogic(uses)
	}
	nodes := slices.DeleteFunc(r.nodes, func(n *node) bool { return uses[n] == 0 })
	slices.SortStableFunc(nodes, func(a, b *node) int { return cmp.Compare(a.at, b.at) })
	o := &orderer{routine: r, uses: uses, done: map[*node]bool{}}
	r.nodes = nil
	for _, n := range nodes {
		o.visit(n)
	}
	r.raiseAssignments()
}

// An orderer keeps the graph's order, but lets each load wait for its first use or the next store.
type orderer struct {
	*routine
	uses    map[*node]int
	done    map[*node]bool
	waiting []*node
}

func (o *orderer) visit(n *node) {
	switch {
	case n.op == opLoad && !o.done[n]:
		o.placeAll(n.reads())
		o.waiting = append(o.waiting, n)
	case n.op == opStore || n.op == opLoop:
		o.placeAll(n.reads())
		o.placeAll(o.waiting)
		o.waiting = nil
		o.place(n)
	default:
		o.place(n)
	}
}

func (o *orderer) placeAll(nodes []*node) {
	for _, n := range nodes {
		o.place(n)
	}
}

func (o *orderer) place(n *node) {
	if o.done[n] || n.routine != o.routine {
		return
	}
	o.done[n] = true
	foldable := func(load *node) bool {
		return load != nil && load.op == opLoad && load.routine == o.routine && !o.done[load] && o.uses[load] == 1 &&
			load.size >= n.size && load.shared == n.shared
	}
	if n.op.commutes() && foldable(n.a) && !foldable(n.b) && n.b.op != opConstant {
		n.a, n.b = n.b, n.a
	}
	if foldable(n.b) {
		o.done[n.b], n.address, n.b = true, n.b.address, nil
	}
	o.placeAll(n.reads())
	if n.op != opVariable {
		o.nodes = append(o.nodes, n)
	}
}

// raiseAssignments gives each of a loop's variables its next value as soon as that is there and the old one is dead.
func (r *routine) raiseAssignments() {
	for at, n := range r.nodes {
		if n.op != opAssign || !slices.Contains(r.variables, n.variable) {
			continue
		}
		to := at
		for to > 0 && r.nodes[to-1] != n.a && !slices.Contains(r.nodes[to-1].reads(), n.variable) {
			to--
		}
		copy(r.nodes[to+1:at+1], r.nodes[to:at])
		r.nodes[to] = n
	}
}

// A step is a node in one stream. That of a shared node is in stream 0.
type step struct {
	*node
	stream int
}

func (n *node) in(stream int) step {
	if n.shared {
		stream = 0
	}
	return step{n, stream}
}

// interleave lets the streams take turns. A turn is short, so that the processor sees all the streams at once, and
// ends where the fewest values are live. Where many always are, it goes on, since they would all be spilled.
// In a routine that waits for its prefetches, turns end only there: the other streams run while the cell arrives.
func (r *routine) interleave(streams int) (steps []step) {
	const shortest, longest, fewValues = 8, 24, 10
	live, waits := r.liveCounts(), r.waits()
	endsTurn := func(start, end int) bool {
		if len(waits) > 0 {
			return slices.Contains(waits, end)
		}
		ahead := live[end:min(max(start+longest, end+1), len(live))]
		return end-start >= shortest && r.nodes[end].op != opAssign && live[end] <= max(live[0], fewValues) && live[end] == slices.Min(ahead)
	}
	for start := 0; start < len(r.nodes); {
		end := start + 1
		for end < len(r.nodes) && r.nodes[end-1].op != opLoop && !endsTurn(start, end) {
			end++
		}
		for stream := range streams {
			for _, n := range r.nodes[start:end] {
				// What the streams share is computed before the first needs it, and changed after the last has.
				if !n.shared || n.hasEffect() && stream == streams-1 || !n.hasEffect() && stream == 0 {
					steps = append(steps, n.in(stream))
				}
			}
		}
		start = end
	}
	return steps
}

// waits lists the places of the loads that come straight after their own prefetch.
func (r *routine) waits() (places []int) {
	var asked *address
	for at, n := range r.nodes {
		if n.op == OpPrefetch {
			asked = n.address
		} else if n.address != nil {
			if asked != nil && n.op != opStore && *n.address == *asked {
				places = append(places, at)
			}
			asked = nil
		}
	}
	return places
}

// hasWaits reports whether the routine, or a loop in it, waits for a prefetch.
func (r *routine) hasWaits() bool {
	return len(r.waits()) > 0 || slices.ContainsFunc(r.nodes, func(n *node) bool { return n.body != nil && n.body.hasWaits() })
}

// liveCounts is how many values of its own a stream has before each node, and after the last.
func (r *routine) liveCounts() []int {
	first, last := map[*node]int{}, map[*node]int{}
	changes := make([]int, len(r.nodes)+2)
	for at, n := range r.nodes {
		first[n] = at + 1
		for _, arg := range n.reads() {
			if arg.routine == r && !arg.shared {
				last[arg] = at + 1
			}
		}
		if n.op == opAssign && !n.shared && slices.Contains(r.variables, n.variable) {
			changes[at+1]++
		}
	}
	for n, end := range last {
		changes[first[n]]++
		changes[end]--
	}
	for at := range len(r.nodes) {
		changes[at+1] += changes[at]
	}
	return changes[:len(r.nodes)+1]
}
