package stream

import "adit/internal/compiler/ir"

// word selects up to eight bytes in a general register. What lies above them there is rubbish.
func (s *selector) word(bytes []source) *node {
	known, constant := constantOf(bytes)
	if constant {
		return s.number(known)
	}
	size, sum := max(len(bytes), 4), s.number(known)
	for at := 0; at < len(bytes); {
		first := bytes[at]
		count := min(run(bytes[at:]), 8-first.Index%8)
		if first.node().Op != ir.OpConst {
			x := first.in.piece(first, count)
			if at+count < len(bytes) {
				x = s.lowBytes(x, count)
			}
			sum = s.binary(OpOr, size, sum, s.shift(OpShl, size, x, 8*at))
		}
		at += count
	}
	return sum
}

func (s *selector) lowBytes(x *node, count int) *node {
	if count == 4 {
		return s.pure(instruction{op: OpMove, size: 4, a: x})
	}
	return s.binary(OpAnd, 8, x, s.number(1<<(8*count)-1))
}

// piece selects some bytes that lie in one 64-bit word of a value.
func (s *selector) piece(first source, count int) *node {
	n, word, skipped := first.node(), (*node)(nil), first.Index%8
	switch p, inVector := s.computedPart(first.Value); {
	case n.Op == ir.OpLoad:
		size := min(n.Type.Size(), 8)
		c, _ := chunkOf(s.f, n, 1)
		c.offset, c.size = c.offset+first.Index-skipped, size
		word = s.load(first.Value, c)
	case inVector:
		at := p.offset + first.Index
		word, skipped = s.extract(p.vector, at/8), at%8
	default:
		word = s.scalar(first.Value)
	}
	if count == 4 { // a rotation leaves its source alone, on any target
		return s.shift(OpRotL, 8, word, -8*skipped&63)
	}
	return s.shift(OpShr, 8, word, 8*skipped)
}

// extract moves a 64-bit word of a vector to a general register.
func (s *selector) extract(vector *node, word int) *node {
	if word >= 2 {
		first := Pick(word / 2 * 4)
		vector = s.shuffle(vector, nil, []Pick{first, first + 1, first + 2, first + 3})
	}
	return s.pure(instruction{op: OpExtract, size: 8, element: 8, imm: word % 2, a: vector})
}

// scalar computes a value in a general register.
func (s *selector) scalar(v ir.Value) *node {
	if s.scalars[v] == nil {
		s.scalars[v] = s.selectAt(v, func() *node { return s.compute(&s.f.Nodes[v]) })
	}
	return s.scalars[v]
}

func (s *selector) compute(n *ir.Node) *node {
	if n.Op == ir.OpInput {
		return s.tableEntry(n)
	}
	op, ok := operations[n.Op]
	size := n.Type.Size()
	if !ok || size < 4 {
		return s.refuse(n)
	}
	a := s.word(s.bytesOf(n.Args[0]))
	if len(n.Args) == 1 {
		return s.shift(op, size, a, int(n.Imm))
	}
	b := s.word(s.bytesOf(n.Args[1]))
	if op == OpMulHigh && size == 4 {
		return s.shift(OpShr, 8, s.binary(OpMul, 8, s.lowBytes(a, 4), s.lowBytes(b, 4)), 32)
	}
	return s.binary(op, size, a, b)
}
