package vector

import "slices"

// orderOperands permutes the arguments where the instruction allows it, so that the last is the one in memory and the
// tied one dies here. It returns the immediate for that order.
func (a *allocator) orderOperands(v *Value, args []int32) (imm uint8) {
	// The best memory operand is the one whose next use is farthest.
	distance := func(arg int32) int32 {
		if a.register[arg] != noRegister {
			return 0
		}
		return a.nextUse(arg, 1)
	}
	if a.ops[v.Op].Commutes && distance(args[0]) > distance(args[1]) {
		args[0], args[1] = args[1], args[0]
	}
	if !a.ops[v.Op].TruthTable {
		return v.Imm
	}
	order := []int{0, 1, 2}
	slices.SortStableFunc(order, func(i, j int) int { return int(distance(args[i]) - distance(args[j])) })
	tiedCost := func(arg int32) int {
		if len(a.uses[arg]) == 1 {
			return -int(arg) // the newest result may still be on the bypass network, and need no read port
		}
		return 2 - bit(a.register[arg] == noRegister)
	}
	if tiedCost(args[order[1]]) < tiedCost(args[order[0]]) {
		order[0], order[1] = order[1], order[0]
	}
	if last := args[order[2]]; a.register[last] != noRegister && tiedCost(last) < tiedCost(args[order[0]]) {
		order[0], order[2] = order[2], order[0]
	}
	for row := range 8 {
		old := 0
		for position, i := range order {
			args[position] = v.Args[i]
			old |= row >> (2 - position) & 1 << (2 - i)
		}
		imm |= v.Imm >> old & 1 << row
	}
	return imm
}
