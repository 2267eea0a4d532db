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
	borrowed bool // home is its own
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

// findUses leaves none to a node that no output needs. The outputs count as a node after the last.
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

// allocate gives v a register. It may spill any value, the one that is needed last, so operands are taken afterwards.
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

// overwrite gives v a register that holds a copy of from, which is from's own if nothing reads that later.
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
	v.home, v.borrowed = r.borrow(), true
	r.save(v.home, v.register)
	r.holders[v.register], v.register = nil, ax
}

// retire strikes a node off the uses of its arguments, and frees what the dead ones held.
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
		if v.borrowed {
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

// copyTo skips the contents of a scratch, which only keep its accesses in order.
func (r *routine) copyTo(to slot, a ir.Value) {
	if r.f.Nodes[a].Type != ir.TypeScratch && r.values[a].operand() != to.operand() {
		r.save(to, r.inRegister(a))
	}
}
