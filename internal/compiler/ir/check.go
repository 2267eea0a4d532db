package ir

import (
	"errors"
	"fmt"
	"slices"
)

// Check reports the first node that breaks the graph's rules. Running it after a pass pins a bug on that pass.
func (f *Func) Check() error {
	for v := range f.Nodes {
		if err := f.checkNode(Value(v)); err != nil {
			return fmt.Errorf("%s: %w", f.describe(Value(v)), err)
		}
	}
	if slices.ContainsFunc(f.Outputs, func(o Value) bool { return o < 0 || int(o) >= len(f.Nodes) }) {
		return errors.New("an output names no node")
	}
	return nil
}

func (f *Func) checkNode(v Value) error {
	n := &f.Nodes[v]
	var args []Type
	for _, a := range n.Args {
		if a < 0 || a >= v {
			return errors.New("an argument does not come before its use")
		}
		if f.Nodes[a].Class > n.Class {
			return errors.New("its class is below an argument's")
		}
		args = append(args, f.Nodes[a].Type)
	}
	if n.Op == OpLoop {
		return f.checkLoop(n.Loop())
	}
	if !f.wellFormed(v, args) {
		return fmt.Errorf("ill-formed for arguments of types %v", args)
	}
	return nil
}

func (f *Func) wellFormed(v Value, args []Type) bool {
	n := &f.Nodes[v]
	takes := func(count int, t Type) bool { return slices.Equal(args, slices.Repeat([]Type{t}, count)) }
	size := n.Type.Size()
	word := size > 0 && size <= 8
	switch n.Op {
	case OpInput:
		return n.Imm < uint64(len(f.Inputs)) && f.Inputs[n.Imm] == v
	case OpConst:
		return word && n.Imm <= n.Type.Ones() || n.Type == TypeResidue && n.Imm < Modulus
	case OpAdd, OpSub, OpMul:
		return takes(2, n.Type) && (word || n.Type == TypeResidue)
	case OpAnd, OpOr, OpXor:
		return takes(2, n.Type) && size > 0
	case OpLogic3:
		return takes(3, n.Type) && size > 0 && n.Imm < 256
	case OpShl, OpShr, OpRotL:
		return takes(1, n.Type) && word && n.Imm < n.Type.Bits()
	case OpFunnel:
		return takes(2, n.Type) && word && n.Imm < n.Type.Bits()
	case OpMulHigh:
		return takes(2, n.Type) && (size == 4 || size == 8)
	case OpMin, OpRotLBy:
		return takes(2, Type32) && n.Type == Type32
	case OpLeadingZeros, OpOnesCount:
		return takes(1, Type32) && n.Type == Type32
	case OpExtract:
		return len(args) == 1 && word && size < args[0].Size() && int(n.Imm) < args[0].Size() && int(n.Imm)%size == 0
	case OpConcat:
		return len(args) > 1 && takes(len(args), args[0]) && len(args)*args[0].Size() == size
	case OpSBox:
		return takes(1, Type8) && size == 1 && n.SBox != nil
	case OpLinear:
		return takes(len(n.Matrix.Columns), Type8) && size == n.Matrix.Rows
	case OpMapBytes:
		return takes(1, n.Type) && size > 0
	case OpAESRound:
		return takes(2, TypeBlock) && n.Type == TypeBlock
	case OpResidue:
		return takes(1, Type8) && n.Type == TypeResidue
	case OpLift:
		return takes(1, TypeResidue) && n.Type == Type32
	case OpScratch:
		return n.Type == TypeScratch && n.Memory.Bytes() > 0
	case OpLoad:
		return slices.Equal(args, []Type{TypeScratch, Type32}) && n.Type == n.Memory.Type && n.Imm < uint64(n.Memory.Width)
	case OpStore, OpXorStore:
		return slices.Equal(args, []Type{TypeScratch, Type32, n.Memory.Type}) && n.Imm < uint64(n.Memory.Width)
	case OpPrefetch:
		return slices.Equal(args, []Type{TypeScratch, Type32}) && n.Type == TypeScratch
	case OpKeepHead:
		return takes(1, TypeScratch) && n.Type == TypeScratch && n.Memory.Head > 0
	case OpLoadHead:
		return slices.Equal(args, []Type{TypeScratch, Type32}) && n.Type == n.Memory.Type && n.Memory.Head > 0
	case OpFetch:
		return takes(1, Type32) && n.Type == n.Memory.Type && n.Imm < uint64(n.Memory.Width)
	case OpShuffle:
		return takes(2, Type32) && n.Type == Type32
	case OpResult:
		return takes(1, TypeNone) && n.Type == f.Nodes[f.Nodes[n.Args[0]].Loop().State[n.Imm]].Type
	case OpPermute, OpDot:
		return takes(3, Type32) && n.Type == Type32
	case OpLane:
		return len(n.Table.Words) == WarpLanes && n.Type == Type32
	case OpLookup:
		return takes(3, Type32) && (size == 4 || size == 8) && n.Table != nil
	default:
		return false
	}
}

func (f *Func) checkLoop(l Loop) error {
	body := l.Body
	if err := body.Check(); err != nil {
		return err
	}
	computedTable := func(feed []Value) bool {
		return !Invariant(feed) && slices.ContainsFunc(feed, func(v Value) bool { return body.Nodes[v].Op != OpConst })
	}
	if slices.ContainsFunc(body.Nodes, func(n Node) bool { return n.Op == OpLoop && slices.ContainsFunc(n.Loop().Feeds, computedTable) }) {
		return errors.New("a loop inside another has a feed that is neither invariant nor constant")
	}
	if len(body.Inputs) != len(l.State)+len(l.Feeds) {
		return errors.New("the body's inputs are not the state and the feeds")
	}
	for i, input := range body.Inputs {
		want := &body.Nodes[input]
		var given []*Node
		if i < len(l.State) {
			given = append(given, &f.Nodes[l.State[i]], &body.Nodes[body.Outputs[i]])
		} else {
			for _, v := range l.Feeds[i-len(l.State)] {
				given = append(given, &f.Nodes[v])
			}
		}
		if slices.ContainsFunc(given, func(n *Node) bool { return n.Type != want.Type || n.Class > want.Class }) {
			return fmt.Errorf("input %d of the body gets a value of the wrong type or class", i)
		}
	}
	return nil
}

func (f *Func) describe(v Value) string {
	n := &f.Nodes[v]
	return fmt.Sprintf("node %d (%v.%v %#x)", v, n.Op, n.Type, n.Imm)
}
