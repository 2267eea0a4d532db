package scalar

import (
	"slices"

	"adit/internal/compiler/ir"
)

// A routine is a graph or the body of a loop. It starts and ends with nothing in registers.
type routine struct {
	*compiler
	f       *ir.Func
	values  []value
	holders [2 * xmm0]*value     // by register
	states  map[ir.Value][]slot  // by loop
	cells   map[datasetCell]slot // those that have been copied
}

func (c *compiler) routine(f *ir.Func, inputs, outputs []slot) {
	r := &routine{compiler: c, f: f, values: findUses(f), states: map[ir.Value][]slot{}, cells: map[datasetCell]slot{}}
	for i := range f.Nodes {
		n, v := &f.Nodes[i], &r.values[i]
		if len(v.uses) == 0 {
			continue
		}
		switch n.Op {
		case ir.OpInput:
			v.home = inputs[n.Imm]
		case ir.OpConst:
			v.home = c.constant(n.Imm)
		case ir.OpResult:
			v.home = r.states[n.Args[0]][n.Imm]
		case ir.OpLoop:
			r.states[ir.Value(i)] = r.loop(ir.Value(i), n.Loop())
		case ir.OpScratch, ir.OpPrefetch:
		default:
			r.compute(n, v)
		}
		r.retire(ir.Value(i), n.Args)
	}

	// A loop's outputs overwrite its inputs, so an input that moves to another slot is first copied aside.
	for i, o := range f.Outputs {
		if v := &r.values[o]; v.home != outputs[i] && slices.Contains(outputs, v.home) {
			aside := c.spillSlot()
			r.copyTo(aside, o)
			v.home, v.spilled = aside, true
		}
	}
	for i, o := range f.Outputs {
		r.copyTo(outputs[i], o)
	}
	r.retire(ir.Value(len(f.Nodes)), f.Outputs)
}

// loop emits a loop, and returns the slots of its state.
func (r *routine) loop(node ir.Value, l ir.Loop) []slot {
	state := r.reserveEach(len(l.State))
	for i, a := range l.State {
		r.copyTo(state[i], a)
	}
	type varying struct {
		table, input slot
		temporary    register
	}
	var feeds []varying
	inputs := slices.Clone(state)
	for _, feed := range l.Feeds {
		if ir.Invariant(feed) {
			r.spill(&r.values[feed[0]])
			inputs = append(inputs, r.values[feed[0]].home)
			continue
		}
		v := varying{r.feedTable(feed), r.reserve(1), temporaryFor(r.f.Nodes[feed[0]].Type)}
		feeds, inputs = append(feeds, v), append(inputs, v.input)
	}
	for _, v := range r.holders {
		if v != nil && v.uses[0] > node {
			r.spill(v)
		}
	}

	counter := r.reserve(1).operand() // in words of a feed's table
	r.emit32(set, 0, counter, 0)
	top := len(r.code)
	for _, v := range feeds {
		r.move(ax, counter)
		r.move(v.temporary, v.table.indexed())
		r.save(v.input, v.temporary)
	}
	r.routine(l.Body, inputs, state)
	r.emit32(withNumber, digitAdd, counter, slotBytes/8)
	r.emit32(withNumber, digitCompare, counter, l.Trips*slotBytes/8)
	r.skipIf(notBelow, func() {
		r.emit32(withNumber, digitSub, budgetSlot.operand(), len(l.Body.Nodes))
		r.jump(notSign, top)
		r.leave(top)
	})
	return state
}

// feedTable fills a table with one slot for each trip, and returns the first.
func (r *routine) feedTable(feed []ir.Value) slot {
	table := r.reserve(len(feed))
	for trip, a := range feed {
		entry := table + slot(trip*slotBytes)
		if x, ok := r.f.Const(a); ok {
			r.frame[entry/8] = x
		} else {
			r.copyTo(entry, a)
		}
	}
	return table
}
