package stream

import (
	"cmp"
	"math/bits"
	"slices"

	"adit/internal/compiler/ir"
)

// A chunk is some bytes of a scratch, at an offset from a cell.
type chunk struct {
	contents, cell ir.Value
	offset, size   int
}

// noCell stands for cell 0.
const noCell ir.Value = -1

// chunkOf finds the chunk of a size that holds the start of an access's element, and the element's place in it.
func chunkOf(f *ir.Func, n *ir.Node, size int) (c chunk, within int) {
	cell, offset := n.Cell(), int(n.Imm)*n.Memory.Type.Size()
	for {
		sum := &f.Nodes[cell]
		term, rest := cell, noCell
		if sum.Op == ir.OpAdd {
			rest, term = sum.Args[0], sum.Args[1]
		}
		x, ok := f.Const(term)
		if ok && x < uint64(n.Memory.Cells) {
			cell, offset = rest, offset+int(x)*n.Memory.CellBytes()
		}
		if cell != rest || cell == noCell {
			return chunk{n.Args[0], cell, offset / size * size, size}, offset % size
		}
	}
}

// load selects a chunk that holds a part of what a load reads.
func (s *selector) load(v ir.Value, c chunk) *node {
	n := &s.f.Nodes[v]
	if n.Type.Size() < 4 {
		return s.refuse(n)
	}
	if s.loaded[c] == nil {
		s.loaded[c] = s.selectAt(v, func() *node {
			element, _ := chunkOf(s.f, n, 1)
			return s.add(node{instruction: instruction{op: opLoad, size: c.size}, address: s.addressOf(n, c.offset-element.offset)})
		})
	}
	return s.loaded[c]
}

// continuesStores reports whether a node stores to the bytes that follow those of the stores in hand.
func (s *selector) continuesStores(n *ir.Node) bool {
	if n.Op != ir.OpStore || len(s.stored) == 0 {
		return false
	}
	last, _ := chunkOf(s.f, s.stored[len(s.stored)-1], 1)
	next, _ := chunkOf(s.f, n, 1)
	return next.cell == last.cell && next.offset == last.offset+n.Memory.Type.Size() && len(s.stored)*n.Memory.Type.Size() < s.width
}

// selectStores writes the stores in hand as vectors, or as words where no vector has their first bytes.
func (s *selector) selectStores() {
	var bytes []source
	for _, n := range s.stored {
		if n.Memory.Type.Size() < 4 {
			s.refuse(n)
			break
		}
		bytes = append(bytes, s.bytesOf(n.Args[2])...)
	}
	for at := 0; at < len(bytes); {
		size, x := 1<<(bits.Len(uint(len(bytes)-at))-1), (*node)(nil)
		_, constant := constantOf(bytes[at:][:4])
		if _, inVector := partOf(bytes[at:][:4]); size >= blockBytes && (inVector || constant) {
			x = s.vector(bytes[at:][:size])
		} else {
			size = min(size, 8)
			x = s.word(bytes[at:][:size])
		}
		s.add(node{instruction: instruction{op: opStore, size: size, a: x}, address: s.addressOf(s.stored[0], at)})
		at += size
	}
	s.stored = nil
}

// addressOf is that of the byte at an offset from an access's element. What the streams share of it is added up once.
func (s *selector) addressOf(n *ir.Node, offset int) *address {
	m := n.Memory
	at := &address{base: s.base, offset: offset + int(n.Imm)*m.Type.Size()}
	var terms []*node
	for _, term := range s.terms(s.bytesOf(n.Cell()), m.Cells) {
		if x, ok := term.number(); ok {
			at.offset += int(x) * m.CellBytes()
		} else {
			terms = append(terms, s.scaled(term, m.CellBytes()))
		}
	}
	// Those that change least come first, so that their sum leaves the loop.
	slices.SortStableFunc(terms, func(a, b *node) int { return cmp.Compare(a.depth(), b.depth()) })
	for _, term := range terms {
		switch {
		case term.shared:
			at.base = s.binary(OpAdd, 8, at.base, term)
		case at.index == nil:
			at.index = term
		default:
			at.index = s.binary(OpAdd, 4, at.index, term)
		}
	}
	return at
}

// terms takes the sum that numbers a cell apart. A large constant may stand for a negative one, so its sum stays whole.
func (s *selector) terms(cell []source, cells uint32) []*node {
	if first := cell[0]; run(cell) == 4 && first.node().Op == ir.OpAdd && first.node().Type == ir.Type32 {
		in, args := first.in, first.node().Args
		terms := slices.Concat(in.terms(in.bytesOf(args[0]), cells), in.terms(in.bytesOf(args[1]), cells))
		if !slices.ContainsFunc(terms, func(term *node) bool { x, _ := term.number(); return x >= uint64(cells) }) {
			return terms
		}
	}
	return []*node{s.word(cell)}
}

// scaled multiplies a cell's number by its size. A number that was shifted out of a word need not be shifted back.
func (s *selector) scaled(x *node, size int) *node {
	by := bits.TrailingZeros(uint(size))
	mask, masked := x.b.number()
	switch {
	case size != 1<<by:
		return s.binary(OpMul, 4, x, s.number(uint64(size)))
	case x.size == 4 && x.op == OpShl && x.imm+by < 32:
		return s.shift(OpShl, 4, x.a, x.imm+by)
	case x.size == 4 && x.op == OpAnd && masked && x.a.size == 4 && x.a.op == OpShr && x.a.imm >= by:
		return s.binary(OpAnd, 4, s.shift(OpShr, 4, x.a.a, x.a.imm-by), s.number(uint64(uint32(mask<<by))))
	default:
		return s.shift(OpShl, 4, x, by)
	}
}
