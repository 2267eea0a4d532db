package vector

import (
	"slices"

	"adit/internal/compiler/ir"
	"adit/internal/compiler/vector/lower"
)

// A selector turns a lowered function into a graph of instructions.
type selector struct {
	*Graph
	target *Target
	f      *ir.Func
	refs   []Ref // what each value became, or NoRef
	bounds []int // for a residue, a bound on its representative's magnitude

	trips     int
	inputByte func(input, index, trip int) uniformByte // finds a byte of a uniform input

	banks   banks
	loaded  map[loadKey]Ref
	offsets map[offsetKey]Ref
	states  map[ir.Value][]Ref // of outer loops
}

func newSelector(g *Graph, f *ir.Func, t *Target, b banks, trips int) *selector {
	return &selector{
		Graph: g, target: t, f: f, trips: trips, banks: b,
		refs: slices.Repeat([]Ref{NoRef}, len(f.Nodes)), bounds: make([]int, len(f.Nodes)),
		loaded: map[loadKey]Ref{}, offsets: map[offsetKey]Ref{}, states: map[ir.Value][]Ref{},
	}
}

// at returns the emitter for an element size.
func (s *selector) at(size int) Emitter { return s.target.NewEmitter(s.Graph, size) }

// selectKernel takes a function whose per-nonce inputs come first, and returns its graph and that graph's outputs.
func selectKernel(f *ir.Func, t *Target, b banks) (g *Graph, outputs []Ref) {
	s, rows := newSelector(NewGraph(), f, t, b, 1), 0
	s.inputByte = func(input, index, _ int) uniformByte { return uniformByte{int32(input - rows + 1), uint8(index)} }
	for ; rows < len(f.Inputs) && !f.Uniform(f.Inputs[rows]); rows++ {
		s.refs[f.Inputs[rows]] = s.add(Node{kind: kindInput, size: 4, index: rows})
	}
	for i, r := range s.selectAll() {
		outputs = append(outputs, s.add(Node{kind: kindOutput, size: 4, index: i, Args: []Ref{r}}))
	}
	return &Graph{Nodes: s.Nodes}, outputs // drops the tables that only selection needs
}

// selectAll selects the nodes in source order, which is often a good schedule. It returns the function's outputs,
// without the scratch.
func (s *selector) selectAll() (outputs []Ref) {
	for v, n := range s.f.Nodes {
		switch {
		case n.Op == ir.OpStore:
			s.store(&n)
		case n.Op == ir.OpLoop:
			s.selectLoop(ir.Value(v), n.Loop())
		case n.Op == ir.OpExtract || n.Op == ir.OpConcat: // selected on demand
		case n.Type != ir.TypeScratch && !s.isUniform(ir.Value(v)):
			s.value(ir.Value(v))
		}
	}
	for _, v := range s.f.Outputs {
		if s.f.Nodes[v].Type != ir.TypeScratch {
			outputs = append(outputs, s.value(v))
		}
	}
	return outputs
}

// isUniform reports whether v is a constant or a per-job input, and so is read from the constant pool.
func (s *selector) isUniform(v ir.Value) bool {
	op := s.f.Nodes[v].Op
	return op == ir.OpConst || op == ir.OpInput && s.f.Uniform(v)
}

// uniformByte returns one byte of such a value.
func (s *selector) uniformByte(source ir.ByteSource, trip int) uniformByte {
	n := &s.f.Nodes[source.Value]
	if n.Op == ir.OpConst {
		return uniformByte{byte: uint8(n.Imm >> (8 * source.Index))}
	}
	return s.inputByte(int(n.Imm), source.Index, trip)
}

// sizeOf is the element size of a type.
func sizeOf(t ir.Type) int {
	if t == ir.TypeResidue {
		return 2
	}
	return t.Size()
}

func (s *selector) value(v ir.Value) Ref {
	if s.refs[v] == NoRef {
		s.refs[v] = s.selectNode(v)
	}
	return s.refs[v]
}

func (s *selector) selectNode(v ir.Value) Ref {
	n := &s.f.Nodes[v]
	size := sizeOf(n.Type)
	if low, high, factor, ok := lower.HalfProducts(s.f, n); ok {
		return s.halfProducts(low, high, factor)
	}
	switch {
	case s.isUniform(v) || n.Op == ir.OpExtract || n.Op == ir.OpConcat:
		s.bounds[v] = ir.Modulus - 1
		return s.assemble(s.sources(v, 0, size))
	case n.Op == ir.OpResult && s.states[n.Args[0]] != nil:
		return s.states[n.Args[0]][n.Imm]
	case n.Op == ir.OpLoad || n.Op == ir.OpFetch:
		return s.load(n)
	case n.Type == ir.TypeResidue:
		return s.residue(v)
	case n.Op == ir.OpLift:
		lifted := s.lift(n.Args[0])
		return s.join(2, lifted, s.at(2).ShiftRight16(lifted, 15))
	}
	args := make([]Ref, len(n.Args))
	for i, a := range n.Args {
		args[i] = s.value(a)
	}
	if n.Op == ir.OpResult {
		return s.add(Node{kind: kindResult, size: size, index: int(n.Imm), Args: args})
	}
	return s.at(size).Select(s.f, n, args)
}
