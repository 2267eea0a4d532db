package x86

import (
	"fmt"
	"math/bits"
	"slices"

	"adit/internal/compiler/ir"
	"adit/internal/compiler/vector/lower"
	"adit/internal/compiler/x86/asm"
)

// A selector turns a lowered function into a graph of instructions.
type selector struct {
	*Graph
	features Features
	f        *ir.Func
	refs     []Ref // what each value became, or unselected
	bounds   []int // for a residue, the most that the number which stands for it can be from zero

	trips     int
	inputByte func(input, index, trip int) uniformByte // finds a byte of a uniform input

	banks   banks
	loaded  map[loadKey]Ref
	offsets map[offsetKey]Ref
	states  map[ir.Value][]Ref // of nests
}

const NoRef Ref = -1

func newSelector(g *Graph, f *ir.Func, features Features, b banks, trips int) *selector {
	return &selector{
		Graph: g, features: features, f: f, trips: trips, banks: b,
		refs: slices.Repeat([]Ref{NoRef}, len(f.Nodes)), bounds: make([]int, len(f.Nodes)),
		loaded: map[loadKey]Ref{}, offsets: map[offsetKey]Ref{}, states: map[ir.Value][]Ref{},
	}
}

// selectKernel takes a function whose per-nonce inputs come first, and returns its graph and that graph's outputs.
func selectKernel(f *ir.Func, features Features, b banks) (g *Graph, outputs []Ref) {
	s, rows := newSelector(newGraph(), f, features, b, 1), 0
	s.inputByte = func(input, index, _ int) uniformByte { return uniformByte{int32(input - rows + 1), uint8(index)} }
	for ; rows < len(f.Inputs) && !f.Uniform(f.Inputs[rows]); rows++ {
		s.refs[f.Inputs[rows]] = s.add(Node{kind: kindInput, size: 4, index: rows})
	}
	for i, r := range s.selectAll() {
		outputs = append(outputs, s.add(Node{kind: kindOutput, size: 4, index: i, Args: []Ref{r}}))
	}
	return &Graph{Nodes: s.Nodes}, outputs // the rest is only for adding nodes
}

// selectAll keeps the order of the source, which is often a good one. It returns the function's outputs,
// but for a scratch.
func (s *selector) selectAll() (outputs []Ref) {
	for v, n := range s.f.Nodes {
		switch {
		case n.Op == ir.OpStore:
			s.store(&n)
		case n.Op == ir.OpLoop:
			s.selectLoop(ir.Value(v), n.Loop())
		case n.Op == ir.OpExtract || n.Op == ir.OpConcat: // only when an operation needs the result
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

// isUniform reports whether v is known before the kernel starts.
func (s *selector) isUniform(v ir.Value) bool {
	op := s.f.Nodes[v].Op
	return op == ir.OpConst || op == ir.OpInput && s.f.Uniform(v)
}

// uniformByte finds a byte that is in memory.
func (s *selector) uniformByte(source ir.ByteSource, trip int) uniformByte {
	n := &s.f.Nodes[source.Value]
	if n.Op == ir.OpConst {
		return uniformByte{byte: uint8(n.Imm >> (8 * source.Index))}
	}
	return s.inputByte(int(n.Imm), source.Index, trip)
}

// sizeOf is the bytes that a value takes in a register.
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
	e := s.at(sizeOf(n.Type))
	if low, high, factor, ok := lower.HalfProducts(s.f, n); ok {
		return s.halfProducts(low, high, factor)
	}
	switch {
	case s.isUniform(v) || n.Op == ir.OpExtract || n.Op == ir.OpConcat:
		s.bounds[v] = ir.Modulus - 1
		return s.assemble(s.sources(v, 0, e.size))
	case n.Op == ir.OpResult && s.states[n.Args[0]] != nil:
		return s.states[n.Args[0]][n.Imm]
	case n.Op == ir.OpLoad || n.Op == ir.OpFetch:
		return s.load(n)
	case n.Type == ir.TypeResidue:
		return s.residue(v)
	case n.Op == ir.OpLift:
		lifted := s.lift(n.Args[0])
		return s.at(2).join(lifted, s.at(2).emitImm(asm.SraW, 15, lifted))
	}
	args := make([]Ref, len(n.Args))
	for i, a := range n.Args {
		args[i] = s.value(a)
	}
	switch n.Op {
	case ir.OpResult:
		return s.add(Node{kind: kindResult, size: e.size, index: int(n.Imm), Args: args})
	case ir.OpAdd:
		return e.Add(args[0], args[1])
	case ir.OpSub:
		return e.Sub(args[0], args[1])
	case ir.OpMul:
		// Zen multiplies words in three cycles, but Intel's cores take ten or more.
		slow := e.size == 8 || e.size == 4 && !s.features.Has(Zen5)
		if c, ok := s.f.Const(n.Args[1]); ok && slow && c > 1 && bits.OnesCount64(c-1) == 1 {
			return e.Add(e.shiftLeft(args[0], bits.TrailingZeros64(c-1)), args[0])
		}
		return e.Mul(args[0], args[1])
	case ir.OpAnd:
		return e.And(args[0], args[1])
	case ir.OpOr:
		return e.or(args[0], args[1])
	case ir.OpXor:
		return e.xor(args...)
	case ir.OpLogic3:
		return e.logic3(uint8(n.Imm), args...)
	case ir.OpShl:
		return e.shiftLeft(args[0], int(n.Imm))
	case ir.OpShr:
		return e.shiftRight(args[0], int(n.Imm))
	case ir.OpRotL:
		return e.rotate(args[0], int(n.Imm))
	case ir.OpSBox:
		return e.sbox(args[0], n.SBox)
	case ir.OpMapBytes:
		return e.mapBytes(args[0], ir.ByteMap(n.Imm))
	case ir.OpAESRound:
		return e.aes(asm.AESEnc, asm.AESEnc128, args[0], args[1])
	default:
		panic(fmt.Sprintf("x86: no instruction for %v", n.Op))
	}
}
