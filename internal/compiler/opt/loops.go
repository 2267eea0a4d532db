package opt

import (
	"slices"

	"adit/internal/compiler/ir"
)

// A LoopPolicy trades code size for speed. Its sizes are in the units of Cost.
type LoopPolicy struct {
	Unroll int     // a loop that costs no more than this in all is unrolled
	Body   int     // a body is repeated until it costs at least this
	Peel   float64 // a first or last trip is peeled if folding or dead code saves this share of it
	Job    int     // if set, a per-job loop is not unrolled beyond this many nodes
}

// ShapeLoops unrolls and peels loops, and moves their uniform work outside, where it becomes a table with a row for
// each trip. In the per-nonce loops that remain, all state is per nonce, and each feed is uniform or invariant.
func ShapeLoops(f *ir.Func, policy LoopPolicy) *ir.Func {
	wanted := map[ir.Value][]int{}
	for v, needed := range f.Needed(f.Outputs) {
		if n := &f.Nodes[v]; needed && n.Op == ir.OpResult {
			wanted[n.Args[0]] = append(wanted[n.Args[0]], int(n.Imm))
		}
	}
	return RewriteLoops(f, (*Rewriter).Copy, func(r *Rewriter, old ir.Value, n ir.Node) []ir.Value {
		if len(n.Body.WithBodies()) > 1 {
			n.Body = ShapeLoops(withVaryingInputs(n.Body), policy)
		}
		s := &shaper{Emitter: r.Emitter, Loop: n.Loop()}
		// A long loop that runs once a job would only fill memory if unrolled.
		if policy.Job > 0 && s.maxClass(n.Args) == ir.PerJob && s.Trips*len(s.Body.Nodes) > policy.Job {
			return s.EmitLoop(s.Loop)
		}
		s.shape(policy, wanted[old])
		return s.Unroll(s.Loop)
	})
}

// withVaryingInputs marks all of a body's inputs as per-nonce, so that its inner loops do not hoist tables of them.
func withVaryingInputs(body *ir.Func) *ir.Func {
	e := newEmitter(len(body.Nodes))
	for _, v := range body.Inputs {
		e.F.AddInput(body.Nodes[v].Type, ir.PerNonce)
	}
	return e.Finish(e.Inline(body, e.F.Inputs))
}

// A shaper emits the trips of one loop from the first to the last. Its Loop is the part that is still to be emitted.
type shaper struct {
	*Emitter
	ir.Loop
}

func (s *shaper) maxClass(values []ir.Value) (class ir.Class) {
	for _, v := range values {
		class = max(class, s.F.Nodes[v].Class)
	}
	return class
}

// peelable bounds the first trips to peel. Where each trip has constants that fold, all of them would be, and a long loop
// with a large body would then take seconds to compile.
func (s *shaper) peelable(cost int) int {
	const mostPeeled = 100_000
	if cost*s.Trips > mostPeeled {
		return 1
	}
	return s.Trips
}

// shape peels the first trips and emits the middle ones as a loop. The caller unrolls whatever trips are left.
func (s *shaper) shape(policy LoopPolicy, wanted []int) {
	if s.maxClass(s.Node().Args) < ir.PerNonce ||
		slices.ContainsFunc(s.Feeds, func(feed []ir.Value) bool { return !ir.Invariant(feed) && s.maxClass(feed) == ir.PerNonce }) {
		return
	}
	classes := s.stateClasses()
	steady := s.specialize(s.Loop, classes, 1).Body
	cost := Cost(steady)
	if cost*s.Trips <= policy.Unroll {
		return
	}
	worthPeeling := func(peeled int) bool { return float64(peeled) < float64(cost)*(1-policy.Peel) }
	for range min(s.Trips, maxTableTrips, s.peelable(cost)) {
		first := len(s.F.Nodes)
		next := s.nextState()
		if !worthPeeling(costOf(s.F, first, s.F.Needed(next))) {
			break
		}
		s.advance(1, next)
	}
	rolled := s.Trips
	for rolled > 0 {
		needed := steady.Needed(pick(steady.Outputs, wanted))
		if !worthPeeling(costOf(steady, 0, needed)) {
			break
		}
		rolled, wanted = rolled-1, nil
		for i := range s.State {
			if needed[steady.Inputs[i]] {
				wanted = append(wanted, i)
			}
		}
	}
	if copies := unrollFactor(rolled, (policy.Body+cost-1)/cost); rolled >= 2*copies {
		for range rolled % copies {
			s.advance(1, s.nextState())
		}
		s.roll(rolled/copies, copies, classes)
	}
}

// unrollFactor is a number near least that divides trips, if there is one.
func unrollFactor(trips, least int) int {
	least = max(least, 1)
	for factor := least; factor < 2*least; factor++ {
		if trips%factor == 0 {
			return factor
		}
	}
	return least
}

// nextState emits one trip as straight code.
func (s *shaper) nextState() []ir.Value { return s.Inline(s.Body, inputsOfTrip(s.Loop, s.State, 0)) }

func (s *shaper) advance(trips int, state []ir.Value) {
	s.Trips, s.State = s.Trips-trips, state
	for i := range s.Feeds {
		s.Feeds[i] = s.Feeds[i][trips:]
	}
}

func inputsOfTrip(l ir.Loop, state []ir.Value, trip int) []ir.Value {
	inputs := slices.Clone(state)
	for _, feed := range l.Feeds {
		inputs = append(inputs, feed[trip])
	}
	return inputs
}

// maxTableTrips is the most trips for which uniform state is precomputed.
const maxTableTrips = 100

// stateClasses finds, by iterating to a fixed point, which words of the state never depend on the nonce.
func (s *shaper) stateClasses() []ir.Class {
	classes := make([]ir.Class, len(s.State))
	for i, v := range s.State {
		classes[i] = max(s.F.Nodes[v].Class, ir.PerJob)
		if s.Trips > maxTableTrips {
			classes[i] = ir.PerNonce
		}
	}
	reached := make([]ir.Class, len(s.Body.Nodes))
	for i, feed := range s.Feeds {
		reached[s.Body.Inputs[len(classes)+i]] = s.F.Nodes[feed[0]].Class
	}
	for changed := true; changed; {
		for i, c := range classes {
			reached[s.Body.Inputs[i]] = c
		}
		for v := range s.Body.Nodes {
			if s.Body.Nodes[v].Op.AlwaysVaries() {
				reached[v] = ir.PerNonce
			}
			for _, a := range s.Body.Nodes[v].Args {
				reached[v] = max(reached[v], reached[a])
			}
		}
		changed = false
		for i, o := range s.Body.Outputs {
			if reached[o] > classes[i] {
				classes[i], changed = reached[o], true
			}
		}
	}
	return classes
}

// specialize returns l with its body unrolled by a factor of copies, and its state given these classes. It drops the
// feeds that are unused, duplicates or constant.
func (s *shaper) specialize(l ir.Loop, classes []ir.Class, copies int) ir.Loop {
	body := newEmitter(copies * len(l.Body.Nodes))
	result := ir.Loop{Trips: l.Trips / copies, State: l.State}
	state := make([]ir.Value, len(l.State))
	for i, v := range l.State {
		state[i] = body.F.AddInput(s.Type(v), classes[i])
	}
	needed := l.Body.Needed(l.Body.Outputs)
	for first := range copies {
		inputs := slices.Concat(state, make([]ir.Value, len(l.Feeds)))
		for i, all := range l.Feeds {
			feed := make([]ir.Value, result.Trips)
			for trip := range feed {
				feed[trip] = all[trip*copies+first]
			}
			n, known := s.F.Nodes[feed[0]], slices.IndexFunc(result.Feeds, func(f []ir.Value) bool { return slices.Equal(f, feed) })
			switch at := len(state) + i; {
			case !needed[l.Body.Inputs[at]]:
			case n.Op == ir.OpConst && ir.Invariant(feed):
				inputs[at] = body.Const(n.Type, n.Imm)
			case known >= 0:
				inputs[at] = body.F.Inputs[len(state)+known]
			default:
				inputs[at] = body.F.AddInput(n.Type, max(n.Class, ir.PerJob))
				result.Feeds = append(result.Feeds, feed)
			}
		}
		state = body.Inline(l.Body, inputs)
	}
	result.Body = reassociate(body.Finish(state))
	return result
}

// roll emits the next trips*copies trips as a loop over the per-nonce state, and the uniform work as straight code.
func (s *shaper) roll(trips, copies int, classes []ir.Class) {
	whole := s.Loop
	whole.Trips = trips * copies
	whole = s.specialize(whole, classes, copies)
	var varying, uniform []int
	for i, c := range classes {
		if c == ir.PerNonce {
			varying = append(varying, i)
		} else {
			uniform = append(uniform, i)
		}
	}
	body, captured := cutUniform(withOutputs(whole.Body, pick(whole.Body.Outputs, varying)))
	loop := ir.Loop{Trips: trips, Body: body, State: pick(s.State, varying)}
	for _, feed := range whole.Feeds {
		if !s.F.Uniform(feed[0]) {
			loop.Feeds = append(loop.Feeds, feed)
		}
	}

	state, table := slices.Clone(s.State), make([][]ir.Value, len(captured))
	hoisted := withOutputs(whole.Body, slices.Concat(captured, pick(whole.Body.Outputs, uniform)))
	for trip := 0; trip < trips && len(hoisted.Outputs) > 0; trip++ { // a loop with nothing to hoist may have millions of trips
		row := s.Inline(hoisted, inputsOfTrip(whole, state, trip))
		for i := range table {
			table[i] = append(table[i], row[i])
		}
		for k, i := range uniform {
			state[i] = row[len(table)+k]
		}
	}
	loop.Feeds = append(loop.Feeds, table...)

	loop = s.specialize(loop, slices.Repeat([]ir.Class{ir.PerNonce}, len(varying)), 1)
	for k, result := range s.EmitLoop(loop) {
		state[varying[k]] = result
	}
	s.advance(trips*copies, state)
}
