package stream

import (
	"slices"
	"strings"

	"adit/internal/compiler/ir"
)

// fuseLogic joins each logic operation on vectors with those that only it reads, and with complements, as far as they have three inputs.
func (r *routine) fuseLogic(uses map[*node]int) {
	for _, n := range slices.Backward(r.nodes) {
		if uses[n] == 0 || !n.isLogic() {
			continue
		}
		fused := []*node{n}
		for i := 0; i < len(fused); i++ {
			if i > 0 && uses[fused[i]] > 1 {
				continue
			}
			for _, arg := range fused[i].reads() {
				more := append(slices.Clip(fused), arg)
				if !slices.Contains(fused, arg) && arg.isLogic() && arg.size == n.size && arg.routine == r && (uses[arg] == 1 || arg.b.isAll(0xff)) && len(inputsOf(more)) <= 3 {
					fused = more
				}
			}
		}
		inputs := inputsOf(fused)
		if len(fused) == 1 || len(inputs) != 3 {
			continue
		}
		for _, inner := range fused[1:] {
			if uses[inner] > 1 { // a complement, which others still read
				uses[inner.a]++
			}
			uses[inner]--
		}
		// The first input may be overwritten, and only the last can stay in memory.
		rank := func(input *node) int { return min(uses[input], 2) + 2*bit(input.op == opLoad || input.routine != r) }
		slices.SortStableFunc(inputs, func(a, b *node) int { return rank(a) - rank(b) })
		n.imm = int(n.truthTable(inputs))
		n.op, n.c, n.a, n.b = OpLogic3, inputs[0], inputs[1], inputs[2]
	}
}

func (n *node) isLogic() bool { return n.isVector() && n.op >= OpAnd && n.op <= OpXor }

// isAll reports whether the node is a constant that repeats one byte.
func (n *node) isAll(b byte) bool {
	return n.op == opConstant && strings.Count(n.data, string([]byte{b})) == n.size
}

// inputsOf lists what some nodes read besides each other. A truth table needs no input of ones.
func inputsOf(nodes []*node) (inputs []*node) {
	for _, n := range nodes {
		for _, arg := range n.reads() {
			if !slices.Contains(nodes, arg) && !slices.Contains(inputs, arg) && !arg.isAll(0xff) {
				inputs = append(inputs, arg)
			}
		}
	}
	return inputs
}

func (n *node) truthTable(inputs []*node) uint8 {
	switch i := slices.Index(inputs, n); {
	case i >= 0:
		return [...]uint8{ir.LogicA, ir.LogicB, ir.LogicC}[i]
	case n.op == OpAnd:
		return n.a.truthTable(inputs) & n.b.truthTable(inputs)
	case n.op == OpOr:
		return n.a.truthTable(inputs) | n.b.truthTable(inputs)
	case n.op == OpXor:
		return n.a.truthTable(inputs) ^ n.b.truthTable(inputs)
	default:
		return 0xff
	}
}
