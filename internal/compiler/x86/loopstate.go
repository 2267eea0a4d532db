package x86

import "slices"

// restoreState moves the next state of a loop into the registers that the first had.
func (a *allocator) restoreState() {
	settled := make([]bool, len(a.leaving))
	for left := len(settled); left > 0; {
		before, stuck := left, int8(0)
		for r, v := range a.leaving {
			switch {
			case settled[r]:
				continue
			case a.holder[r] == v:
				a.uses[v] = append(a.uses[v], never) // it stays here, for any other word that equals it
			case a.holder[r] == vacant:
				a.copyTo(int8(r), v)
			default:
				stuck = int8(r)
				continue
			}
			settled[r], a.uses[v] = true, a.uses[v][1:]
			a.release(v)
			left--
		}
		if left == before {
			a.stepAside(stuck)
		}
	}
}

// stepAside breaks a cycle of moves, by way of a register that the state does not use or else of memory.
func (a *allocator) stepAside(r int8) {
	spare := slices.Index(a.holder[len(a.leaving):], vacant)
	if spare < 0 {
		a.evict(r)
		return
	}
	v, to := a.holder[r], int8(len(a.leaving)+spare)
	a.copyTo(to, v)
	a.holder[r] = vacant
	a.hold(v, to)
}

// addLoopEdges brings a loop's state from the rows, and takes its results back.
func (k *kernel) addLoopEdges(r *routine, s segment, resident int) {
	if s.loop == unselected {
		return
	}
	n := &k.nodes[s.loop]
	r.trips, r.state = n.loop.trips, len(n.loop.state)
	// What stays in memory passes through register 0, while that holds no word of its own.
	var load, store []step
	for way := range r.ways {
		register := func(word int) int8 { return int8(way*resident + word) }
		at := func(p place) place { return p.inWay(way, s.size) }
		for word, first := range n.args[:r.state] {
			if from := at(k.placeOf(first)); word < resident {
				load = append(load, loadStep(register(word), from))
			} else {
				r.enter = append(r.enter, loadStep(0, from), storeStep(at(statePlace(areaState, word, s.size)), 0))
			}
		}
		for _, result := range k.users[s.loop] {
			if word, to := k.nodes[result].index, at(k.placeOf(result)); word < resident {
				store = append(store, storeStep(to, register(word)))
			} else {
				r.leave = append(r.leave, loadStep(0, at(statePlace(areaState, word, s.size))), storeStep(to, 0))
			}
		}
	}
	r.enter, r.leave = append(r.enter, load...), append(store, r.leave...)
}
