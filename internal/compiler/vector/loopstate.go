package vector

import "slices"

// resolveLiveOut is the parallel move that puts a loop's next state in the registers where the body expects it.
func (a *allocator) resolveLiveOut() {
	settled := make([]bool, len(a.liveOut))
	for left := len(settled); left > 0; {
		before, stuck := left, int8(0)
		for r, v := range a.liveOut {
			switch {
			case settled[r]:
				continue
			case a.occupant[r] == v:
				a.uses[v] = append(a.uses[v], never) // keeps it live, since another word may be the same value
			case a.occupant[r] == vacant:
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
			a.breakCycle(stuck)
		}
	}
}

// breakCycle breaks a cycle of moves through a spare register, or else through memory.
func (a *allocator) breakCycle(r int8) {
	spare := slices.Index(a.occupant[len(a.liveOut):], vacant)
	if spare < 0 {
		a.evict(r)
		return
	}
	v, to := a.occupant[r], int8(len(a.liveOut)+spare)
	a.copyTo(to, v)
	a.occupant[r] = vacant
	a.hold(v, to)
}

// addLoopEdges adds the prologue that loads an inner loop's state from rows, and the epilogue that stores its results.
func (k *Kernel) addLoopEdges(r *Routine, s segment, resident int) {
	if s.loop == NoRef {
		return
	}
	n := &k.Nodes[s.loop]
	words := len(n.loop.state)
	r.Trips, r.StateBytes = n.loop.trips, words*r.Copies*k.target.VectorBytes
	// State that stays in memory is copied through register 0, before that is loaded or after it is stored.
	var load, store []Inst
	for nth := range r.Copies {
		register := func(word int) int8 { return int8(nth*resident + word) }
		at := func(p Location) Location { return p.forCopy(nth, s.size) }
		for word, first := range n.Args[:words] {
			if from := at(k.locate(first)); word < resident {
				load = append(load, loadInst(register(word), from))
			} else {
				r.Prologue = append(r.Prologue, loadInst(0, from), storeInst(at(stateLocation(AreaState, word, s.size)), 0))
			}
		}
		for _, result := range k.users[s.loop] {
			if word, to := k.Nodes[result].index, at(k.locate(result)); word < resident {
				store = append(store, storeInst(to, register(word)))
			} else {
				r.Epilogue = append(r.Epilogue, loadInst(0, at(stateLocation(AreaState, word, s.size))), storeInst(to, 0))
			}
		}
	}
	r.Prologue, r.Epilogue = append(r.Prologue, load...), append(store, r.Epilogue...)
}
