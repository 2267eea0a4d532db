package scalar

import (
	"slices"

	"adit/internal/compiler/ir"
)

// A value is computed into a register. It stays there until it is dead or spilled, and is then read from its slot.
type value struct {
	uses     []ir.Value // the nodes that have yet to read it, the next one last
	register register   // ax if it has none
	home     slot
	spilled  bool // home is a spill slot
}

func (v *value) operand() operand {
	if v.register != ax {
		return v.register.operand()
	}
	return v.home.operand()
}

func (v *value) isNextUsedBy(user ir.Value) bool {
	return len(v.uses) > 0 && v.uses[len(v.uses)-1] == user
}

func (v *value) diesInRegister() bool { return v.register != ax && len(v.uses) == 1 }

// findUses lists each value's users; a dead node has none. The outputs count as a user after the last node.
func findUses(f *ir.Func) []value {
	values := make([]value, len(f.Nodes))
	use := func(user int, args []ir.Value) {
		for _, a := range args {
			v := &values[a]
			if !v.isNextUsedBy(ir.Value(user)) {
				v.uses = append(v.uses, ir.Value(user))
			}
		}
	}
	use(len(f.Nodes), f.Outputs)
	for v := range slices.Backward(values) {
		if len(values[v].uses) > 0 {
			use(v, f.Nodes[v].Args)
		}
	}
	return values
}

// allocate gives v a register. It may spill any value (the one whose next use is farthest), so get operands only after
// calling it.
func (r *routine) allocate(v *value, t ir.Type) register {
	bank := generals
	if t == ir.TypeBlock {
		bank = vectors
	}
	nextUse := func(x register) ir.Value { return r.holders[x].uses[len(r.holders[x].uses)-1] }
	best := bank[0]
	for _, x := range bank {
		if r.holders[x] == nil {
			best = x
			break
		}
		if nextUse(x) > nextUse(best) {
			best = x
		}
	}
	r.spill(r.holders[best])
	v.register, r.holders[best] = best, v
	return best
}

// overwrite gives v a register that holds a copy of from. If this is from's last use, that is from's own register.
func (r *routine) overwrite(v, from *value, t ir.Type) register {
	if from.diesInRegister() {
		v.register, r.holders[from.register] = from.register, v
	} else {
		dst := r.allocate(v, t)
		r.move(dst, from.operand())
	}
	return v.register
}

func (r *routine) spill(v *value) {
	if v == nil || v.register == ax {
		return
	}
	v.home, v.spilled = r.spillSlot(), true
	r.save(v.home, v.register)
	r.holders[v.register], v.register = nil, ax
}

// retire removes a node from its arguments' uses, and frees the registers and slots of those that die.
func (r *routine) retire(user ir.Value, args []ir.Value) {
	for _, a := range args {
		v := &r.values[a]
		if !v.isNextUsedBy(user) {
			continue // it is an argument twice
		}
		v.uses = v.uses[:len(v.uses)-1]
		if len(v.uses) > 0 {
			continue
		}
		if r.holders[v.register] == v {
			r.holders[v.register] = nil
		}
		if v.spilled {
			r.spare = append(r.spare, v.home)
		}
	}
}

// inRegister loads a value that has no register into the temporary of its kind.
func (r *routine) inRegister(a ir.Value) register {
	v := &r.values[a]
	if v.register != ax {
		return v.register
	}
	temporary := temporaryFor(r.f.Nodes[a].Type)
	r.move(temporary, v.operand())
	return temporary
}

func temporaryFor(t ir.Type) register {
	if t == ir.TypeBlock {
		return xmmSpare
	}
	return ax
}

// copyTo stores a value in a slot. A scratch value only orders the accesses, and has nothing to store.
func (r *routine) copyTo(to slot, a ir.Value) {
	if r.f.Nodes[a].Type != ir.TypeScratch && r.values[a].operand() != to.operand() {
		r.save(to, r.inRegister(a))
	}
}
