package stream

import (
	"slices"

	"adit/internal/compiler/ir"
)

// varying marks the values that may differ between streams, given the inputs that do.
func varying(f *ir.Func, inputs []bool) []bool {
	varies, bodies := make([]bool, len(f.Nodes)), map[ir.Value][]bool{}
	for v, n := range f.Nodes {
		switch n.Op {
		case ir.OpInput:
			varies[v] = inputs[n.Imm]
		case ir.OpLoop:
			bodies[ir.Value(v)] = varyingInLoop(n.Loop(), varies)
		case ir.OpResult:
			varies[v] = bodies[n.Args[0]][f.Nodes[n.Args[0]].Body.Inputs[n.Imm]]
		default:
			varies[v] = n.Op.AlwaysVaries() || anyOf(n.Args, varies)
		}
	}
	return varies
}

// varyingInLoop does so for a loop's body, by iterating to a fixed point.
func varyingInLoop(l ir.Loop, outside []bool) []bool {
	var inputs []bool
	for _, v := range l.State {
		inputs = append(inputs, outside[v])
	}
	for _, feed := range l.Feeds {
		inputs = append(inputs, anyOf(feed, outside))
	}
	for {
		varies, before := varying(l.Body, inputs), slices.Clone(inputs)
		for i, v := range l.Body.Outputs {
			inputs[i] = inputs[i] || varies[v]
		}
		if slices.Equal(inputs, before) {
			return varies
		}
	}
}

func anyOf(values []ir.Value, set []bool) bool {
	return slices.ContainsFunc(values, func(v ir.Value) bool { return set[v] })
}
