package opt

import (
	"slices"

	"adit/internal/compiler/interp"
	"adit/internal/compiler/ir"
)

// simplify returns a cheaper value that equals n, if it knows one. It may also put n's arguments in order.
func (e *Emitter) simplify(n *ir.Node) (ir.Value, bool) {
	if v, ok := e.foldConstant(n); ok {
		return v, true
	}
	switch n.Op {
	case ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpAnd, ir.OpOr, ir.OpXor:
		return e.simplifyBinary(n)
	case ir.OpShl, ir.OpShr, ir.OpRotL, ir.OpFunnel:
		return e.simplifyShift(n)
	case ir.OpExtract, ir.OpConcat:
		return e.regroup(n), true
	case ir.OpMapBytes:
		return n.Args[0], ir.ByteMap(n.Imm) == ir.Identity
	case ir.OpLinear:
		return e.splitLinear(n)
	default:
		return 0, false
	}
}

func (e *Emitter) foldConstant(n *ir.Node) (ir.Value, bool) {
	variable := func(a ir.Value) bool { return e.F.Nodes[a].Op != ir.OpConst }
	if len(n.Args) == 0 || n.Type == ir.TypeBlock || n.Op == ir.OpLoop || n.Op.AlwaysVaries() || slices.ContainsFunc(n.Args, variable) {
		return 0, false
	}
	args := make([][]uint64, len(n.Args))
	for i, a := range n.Args {
		args[i] = []uint64{e.F.Nodes[a].Imm}
	}
	result := []uint64{0}
	interp.Apply(n, result, args)
	return e.Const(n.Type, result[0]), true
}

// later reports whether a sorts after b. The canonical order of commutative arguments is per-nonce, per-job, constant.
func (e *Emitter) later(a, b ir.Value) bool {
	classA, classB := e.F.Nodes[a].Class, e.F.Nodes[b].Class
	return classA < classB || classA == classB && a > b
}

func (e *Emitter) simplifyBinary(n *ir.Node) (ir.Value, bool) {
	if n.Op.Commutative() && e.later(n.Args[0], n.Args[1]) {
		n.Args[0], n.Args[1] = n.Args[1], n.Args[0]
	}
	op, x, y := n.Op, n.Args[0], n.Args[1]
	zero, ones := e.F.IsConst(y, 0), e.F.IsConst(y, n.Type.Ones())
	switch {
	case zero && (op == ir.OpAnd || op == ir.OpMul), ones && op == ir.OpOr:
		return y, true
	case zero, ones && op == ir.OpAnd, op == ir.OpMul && e.F.IsConst(y, 1), x == y && (op == ir.OpAnd || op == ir.OpOr):
		return x, true
	case x == y && (op == ir.OpXor || op == ir.OpSub):
		return e.Const(n.Type, 0), true
	case op == ir.OpSub && e.F.Uniform(y) && !e.F.Uniform(x):
		// As a sum, it can be reassociated.
		return e.Op(ir.OpAdd, x, e.Op(ir.OpSub, e.Const(n.Type, 0), y)), true
	}
	return 0, false
}

func (e *Emitter) simplifyShift(n *ir.Node) (ir.Value, bool) {
	x, y, width := n.Args[0], n.Args[len(n.Args)-1], n.Type.Bits()
	switch inner := e.F.Nodes[x]; {
	case n.Imm == 0:
		return x, true
	case n.Op == ir.OpRotL && inner.Op == ir.OpRotL:
		return e.OpImm(ir.OpRotL, (n.Imm+inner.Imm)%width, inner.Args[0]), true
	case n.Op == ir.OpFunnel && x == y:
		return e.OpImm(ir.OpRotL, n.Imm, x), true
	case n.Op == ir.OpFunnel && e.F.IsConst(y, 0):
		return e.OpImm(ir.OpShl, n.Imm, x), true
	case n.Op == ir.OpFunnel && e.F.IsConst(x, 0):
		return e.OpImm(ir.OpShr, width-n.Imm, y), true
	}
	return 0, false
}

// splitLinear hoists the uniform bytes of a column into a product of their own. A back end skips the zeros that replace
// them.
func (e *Emitter) splitLinear(n *ir.Node) (ir.Value, bool) {
	varies := func(a ir.Value) bool { return !e.F.Uniform(a) }
	movable := func(a ir.Value) bool { return e.F.Uniform(a) && !e.F.IsConst(a, 0) }
	if !slices.ContainsFunc(n.Args, varies) || !slices.ContainsFunc(n.Args, movable) {
		return 0, false
	}
	part := func(drop func(ir.Value) bool) ir.Value {
		p := *n
		p.Args = slices.Clone(n.Args)
		for i, a := range p.Args {
			if drop(a) {
				p.Args[i] = e.Const(ir.Type8, 0)
			}
		}
		return e.Emit(p)
	}
	return e.Op(ir.OpXor, part(movable), part(varies)), true
}

// regroup builds an OpExtract or OpConcat directly from the values that its bytes were computed in. So an extract of a
// concatenation cancels, as between the stages of a chain, or when a back end splits words.
func (e *Emitter) regroup(n *ir.Node) ir.Value {
	sources := make([]ir.ByteSource, n.Type.Size(), 16)
	for i := range sources {
		if n.Op == ir.OpExtract {
			sources[i] = e.F.Source(n.Args[0], int(n.Imm)+i)
		} else {
			size := len(sources) / len(n.Args)
			sources[i] = e.F.Source(n.Args[i/size], i%size)
		}
	}
	return e.assemble(n.Type, sources)
}

// assemble emits a constant, a part of one value, or else a concatenation: of 32-bit words if the type is wider,
// and of bytes if not.
func (e *Emitter) assemble(t ir.Type, sources []ir.ByteSource) ir.Value {
	first := sources[0]
	constant, contiguous := t != ir.TypeBlock, first.Index%len(sources) == 0
	var number uint64
	for i, s := range sources {
		c, isConst := e.F.Const(s.Value)
		number |= c >> (8 * s.Index) & 0xff << (8 * i)
		constant = constant && isConst
		contiguous = contiguous && s == ir.ByteSource{Value: first.Value, Index: first.Index + i}
	}
	switch {
	case constant:
		return e.Const(t, number)
	case contiguous && e.Type(first.Value) == t:
		return first.Value
	case contiguous:
		return e.share(ir.Node{Op: ir.OpExtract, Type: t, Imm: uint64(first.Index), Args: []ir.Value{first.Value}})
	}
	partType := ir.Type32
	if t == ir.Type32 {
		partType = ir.Type8
	}
	parts := make([]ir.Value, 0, len(sources)/partType.Size())
	for part := range slices.Chunk(sources, partType.Size()) {
		parts = append(parts, e.assemble(partType, part))
	}
	return e.share(ir.Node{Op: ir.OpConcat, Type: t, Args: parts})
}
