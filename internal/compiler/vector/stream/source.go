package stream

import "adit/internal/compiler/ir"

// A source is one byte of a value that is computed, in the function that computes it.
type source struct {
	in *selector
	ir.ByteSource
}

func (b source) node() *ir.Node { return &b.in.f.Nodes[b.Value] }

func (b source) plus(bytes int) source {
	b.Index += bytes
	return b
}

func (s *selector) bytesOf(v ir.Value) []source {
	bytes := make([]source, s.f.Nodes[v].Type.Size())
	for i := range bytes {
		bytes[i] = s.sourceOf(v, i)
	}
	return bytes
}

// sourceOf looks through regroupings, and through loops that leave the value as it is.
func (s *selector) sourceOf(v ir.Value, i int) source {
	b := source{s, s.f.Source(v, i)}
	n := b.node()
	word := int(n.Imm)
	switch l := s.loop; {
	case n.Op == ir.OpResult:
		if loop := s.f.Nodes[n.Args[0]]; loop.Body.Outputs[word] == loop.Body.Inputs[word] {
			return s.sourceOf(loop.Args[word], b.Index)
		}
	case n.Op != ir.OpInput || s.parent == nil:
	case word < len(l.State) && passesOn(l, word):
		return s.parent.sourceOf(l.State[word], b.Index)
	case word >= len(l.State) && s.invariant[word-len(l.State)]:
		return s.parent.sourceOf(l.Feeds[word-len(l.State)][0], b.Index)
	}
	return b
}

// run is how many of the first bytes follow each other in one value.
func run(bytes []source) int {
	n := 1
	for n < len(bytes) && bytes[n] == bytes[0].plus(n) {
		n++
	}
	return n
}

// constantOf reads up to eight bytes as a number, with zeros for those that are not constant.
func constantOf(bytes []source) (x uint64, all bool) {
	all = len(bytes) <= 8
	for i, b := range bytes {
		c, ok := b.in.f.Const(b.Value)
		all = all && ok
		if ok {
			x |= c >> (8 * b.Index) & 0xff << (8 * i)
		}
	}
	return x, all
}
