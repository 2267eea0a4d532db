package x86

import (
	"slices"

	"adit/internal/compiler/x86/asm"
)

// The order of a block decides how much of it fits in the registers, and no one order suits every hash. These are
// the orders that are tried.
var orders = []func(*block) []int32{(*block).lazyOrder, (*block).sourceOrder, (*block).demandOrder}

func (b *block) sourceOrder() []int32 {
	order := make([]int32, len(b.values))
	for v := range order {
		order[v] = int32(v)
	}
	return order
}

// lazyOrder follows the source, but puts off until it is needed whatever is a function of only one value, like an
// S-box, or only of values in memory. So a layer of a wide state is not computed just to be stored.
func (b *block) lazyOrder() []int32 {
	const none = -1
	s := newScheduler(b)
	root := make([]int32, len(b.values)) // the one value that each is a function of
	for v := range b.end() {
		root[v] = none
		computed, joins := false, false
		for _, a := range b.values[v].args {
			computed = computed || b.values[a].op != asm.None
			if root[a] != none {
				joins, root[v] = joins || root[v] != none && root[v] != root[a], root[a]
			}
		}
		if joins || b.values[v].op == asm.None && b.values[v].place.area != areaUniform {
			root[v] = v
		}
		if joins && computed || b.values[v].op == asm.Store {
			s.demand(v)
		}
	}
	return s.finish()
}

// demandOrder finishes one result after another.
func (b *block) demandOrder() []int32 {
	s := newScheduler(b)
	for _, v := range b.leaving {
		s.demand(v)
	}
	for v := range b.end() {
		if b.values[v].op == asm.Store {
			s.demand(v)
		}
	}
	return s.finish()
}

// A scheduler runs what is demanded, and at once anything else that frees a register as it takes one.
type scheduler struct {
	*block
	users   [][]int32
	waiters map[int32][]int32 // accesses that only have to come later
	unread  []int32           // users that have not run
	missing []int32           // arguments that have not been computed
	touched []int             // when each was last computed or read, from 1
	done    []bool
	order   []int32
	queue   []int32 // what may now be worth running
}

// hotSpan is for how many instructions a value is taken to stay in its register.
const hotSpan = 48

func newScheduler(b *block) *scheduler {
	n := len(b.values)
	s := &scheduler{b, b.readers(), map[int32][]int32{}, make([]int32, n), make([]int32, n), make([]int, n), make([]bool, n), make([]int32, 0, n), nil}
	for v := range b.end() {
		s.unread[v] = int32(len(s.users[v]))
		s.users[v] = slices.DeleteFunc(s.users[v], func(user int32) bool { return user == b.end() })
		for a := range b.values[v].reads {
			s.missing[v] += int32(bit(!s.done[a]))
		}
		for _, earlier := range b.after[v] {
			s.waiters[earlier] = append(s.waiters[earlier], v)
			s.missing[v]++
		}
		if b.values[v].op == asm.None {
			s.done[v], s.order = true, append(s.order, v)
		}
	}
	return s
}

func (s *scheduler) finish() []int32 {
	for v := range s.end() {
		s.demand(v)
	}
	return s.order
}

func (s *scheduler) demand(v int32) {
	for _, first := range [][]int32{s.after[v], s.values[v].args} {
		for _, a := range first {
			if !s.done[a] {
				s.demand(a)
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
		if i > 0 && (s.done[next] || s.missing[next] > 0 || !s.frees(next)) {
			continue
		}
		s.run(next)
		for a := range s.values[next].reads {
			if s.unread[a] == 1 {
				s.queue = append(s.queue, s.users[a]...)
			}
		}
		s.queue = append(s.queue, s.users[next]...)
	}
}

func (s *scheduler) run(v int32) {
	s.order = append(s.order, v)
	s.done[v], s.touched[v] = true, len(s.order)
	for a := range s.values[v].reads {
		if s.values[a].place.area != areaUniform {
			s.touched[a] = len(s.order)
			s.unread[a]--
		}
	}
	for _, later := range s.followers(v) {
		s.missing[later]--
	}
}

// followers lists what cannot run before v.
func (s *scheduler) followers(v int32) []int32 {
	return append(slices.Clip(s.users[v]), s.waiters[v]...)
}

func (s *scheduler) frees(v int32) bool {
	return s.values[v].op == asm.Store || slices.ContainsFunc(s.values[v].args, func(a int32) bool {
		return s.unread[a] == 1 && s.touched[a] > 0 && len(s.order)-s.touched[a] < hotSpan
	})
}
