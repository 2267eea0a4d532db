package vector

import "slices"

// The schedule decides the register pressure, and no one heuristic suits every hash. Each of these is tried.
var orders = []func(*Block) []int32{(*Block).sinkOrder, (*Block).sourceOrder, (*Block).depthFirstOrder}

func (b *Block) sourceOrder() []int32 {
	order := make([]int32, len(b.Values))
	for v := range order {
		order[v] = int32(v)
	}
	return order
}

// sinkOrder keeps the source order, but sinks to its first use whatever depends on only one value, like an S-box, or
// only on values in memory. That avoids computing a whole layer of a wide state only to spill it.
func (b *Block) sinkOrder() []int32 {
	const none = -1
	s := newScheduler(b)
	root := make([]int32, len(b.Values)) // the single non-uniform value that each depends on, if there is one
	for v := range b.end() {
		root[v] = none
		computed, joins := false, false
		for _, a := range b.Values[v].Args {
			computed = computed || b.Values[a].Op != OpNone
			if root[a] != none {
				joins, root[v] = joins || root[v] != none && root[v] != root[a], root[a]
			}
		}
		if joins || b.Values[v].Op == OpNone && b.Values[v].Loc.Area != AreaPool {
			root[v] = v
		}
		if joins && computed || b.Values[v].Op == OpStore {
			s.require(v)
		}
	}
	return s.finish()
}

// depthFirstOrder computes one result completely before it starts the next.
func (b *Block) depthFirstOrder() []int32 {
	s := newScheduler(b)
	for _, v := range b.liveOut {
		s.require(v)
	}
	for v := range b.end() {
		if b.Values[v].Op == OpStore {
			s.require(v)
		}
	}
	return s.finish()
}

// A scheduler schedules the values that are required of it, and eagerly any ready one that frees a register.
type scheduler struct {
	*Block
	users    [][]int32
	waiters  map[int32][]int32 // accesses that are ordered after each one
	unread   []int32           // users that are not scheduled yet
	pending  []int32           // predecessors that are not scheduled yet
	lastUsed []int             // the position of each value's latest definition or read, from 1
	done     []bool
	order    []int32
	queue    []int32 // candidates for eager scheduling
}

// hotSpan is how many instructions after its last use a value is assumed to be still in a register.
const hotSpan = 48

func newScheduler(b *Block) *scheduler {
	n := len(b.Values)
	s := &scheduler{b, b.readers(), map[int32][]int32{}, make([]int32, n), make([]int32, n), make([]int, n), make([]bool, n), make([]int32, 0, n), nil}
	for v := range b.end() {
		s.unread[v] = int32(len(s.users[v]))
		s.users[v] = slices.DeleteFunc(s.users[v], func(user int32) bool { return user == b.end() })
		for a := range b.Values[v].reads {
			s.pending[v] += int32(bit(!s.done[a]))
		}
		for _, earlier := range b.after[v] {
			s.waiters[earlier] = append(s.waiters[earlier], v)
			s.pending[v]++
		}
		if b.Values[v].Op == OpNone {
			s.done[v], s.order = true, append(s.order, v)
		}
	}
	return s
}

func (s *scheduler) finish() []int32 {
	for v := range s.end() {
		s.require(v)
	}
	return s.order
}

func (s *scheduler) require(v int32) {
	for _, first := range [][]int32{s.after[v], s.Values[v].Args} {
		for _, a := range first {
			if !s.done[a] {
				s.require(a)
			}
		}
	}
	if s.done[v] {
		return
	}
	// A queue rather than a stack keeps independent chains side by side.
	s.queue = append(s.queue[:0], v)
	for i := 0; i < len(s.queue); i++ {
		next := s.queue[i]
		if i > 0 && (s.done[next] || s.pending[next] > 0 || !s.freesRegister(next)) {
			continue
		}
		s.schedule(next)
		for a := range s.Values[next].reads {
			if s.unread[a] == 1 {
				s.queue = append(s.queue, s.users[a]...)
			}
		}
		s.queue = append(s.queue, s.users[next]...)
	}
}

func (s *scheduler) schedule(v int32) {
	s.order = append(s.order, v)
	s.done[v], s.lastUsed[v] = true, len(s.order)
	for a := range s.Values[v].reads {
		if s.Values[a].Loc.Area != AreaPool {
			s.lastUsed[a] = len(s.order)
			s.unread[a]--
		}
	}
	for _, later := range s.successors(v) {
		s.pending[later]--
	}
}

// successors lists the values that depend on v.
func (s *scheduler) successors(v int32) []int32 {
	return append(slices.Clip(s.users[v]), s.waiters[v]...)
}

func (s *scheduler) freesRegister(v int32) bool {
	return s.Values[v].Op == OpStore || slices.ContainsFunc(s.Values[v].Args, func(a int32) bool {
		return s.unread[a] == 1 && s.lastUsed[a] > 0 && len(s.order)-s.lastUsed[a] < hotSpan
	})
}

func bit(set bool) int {
	if set {
		return 1
	}
	return 0
}
