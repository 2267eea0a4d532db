package arm64

import (
	"slices"

	"adit/internal/compiler/arm64/asm"
	"adit/internal/compiler/ir"
	"adit/internal/compiler/vector"
	"adit/internal/compiler/vector/stream"
)

func (e *streamEncoder) emitVector(in stream.Inst) {
	if in.Dst.Kind == stream.InMemory {
		e.access(asm.Stores[vectorBytes], e.vector(in.A, 0), in.Dst)
		return
	}
	dst := e.vector(in.Dst, 0)
	if in.Op == stream.OpMove || in.Op == stream.OpInsert {
		if in.A.Kind != stream.Absent {
			e.copy(dst, e.vector(in.A, dst))
		}
		if in.Op == stream.OpInsert {
			e.asm.Insert(dst, in.Element, in.Imm, e.general(in.Element, in.B, spareOperand))
		}
		return
	}
	// The lanes' emitter selects the instructions, in a graph whose leaves stand for the registers in their immediates.
	s := e.emitter
	s.g, s.size = vector.NewGraph(), in.Element
	var args []vector.Ref
	for _, o := range []stream.Operand{in.A, in.B} {
		if o.Kind != stream.Absent {
			args = append(args, s.g.Emit(vector.OpNone, e.vector(o, 0), s.size))
		}
	}
	e.emitGraph(s.g.Nodes, s.selectStream(&in, args), dst)
}

func (e emitter) selectStream(in *stream.Inst, args []vector.Ref) vector.Ref {
	switch in.Op {
	case stream.OpMulHalves:
		return e.mulLow(args[0], args[1])
	case stream.OpShuffle:
		return e.gather(func(i int) vector.Pick {
			if word := int(in.Picks[i/4]); word != int(stream.AnyWord) {
				return vector.Pick{From: args[word/4], Index: word%4*4 + i%4}
			}
			return vector.Pick{From: args[0], Index: i}
		})
	default:
		return e.operation(&ir.Node{Op: in.Op.InGraph(), Imm: uint64(in.Imm)}, args)
	}
}

func (e *streamEncoder) copy(to, from uint8) {
	if to != from {
		e.asm.Emit(asm.Inst{Op: asm.Move, Dst: to, A: from})
	}
}

// emitGraph computes a few nodes in the destination and the spare vectors.
func (e *streamEncoder) emitGraph(nodes []vector.Node, result vector.Ref, dst uint8) {
	choices, registers := []uint8{dst, 0, 1, 2, 3, 4}, make([]uint8, len(nodes))
	for i, n := range nodes {
		// A register is free if no node from some place on reads what it holds.
		freeFrom := func(from int) func(uint8) bool {
			return func(r uint8) bool {
				return !slices.ContainsFunc(nodes[from:], func(later vector.Node) bool {
					return slices.ContainsFunc(later.Args, func(a vector.Ref) bool { return int(a) < i && registers[a] == r })
				})
			}
		}
		info, sources := asm.Op(n.Op).Info(), make([]uint8, 3)
		for k, a := range n.Args {
			sources[k] = registers[a]
		}
		switch {
		case n.Uniform != nil && n.Uniform.Period() > vectorBytes:
			registers[i] = asm.FirstTable
			e.loadSBox()
			continue
		case n.Uniform != nil:
			registers[i] = e.vector(e.constant(n.Uniform.Constants(vectorBytes)), choices[1+slices.IndexFunc(choices[1:], freeFrom(i))])
			continue
		case n.Op == vector.OpNone:
			registers[i] = n.Imm
			continue
		case !info.Has(asm.Tied):
			registers[i] = choices[slices.IndexFunc(choices, freeFrom(i+1))]
		case slices.Contains(choices, sources[0]) && freeFrom(i+1)(sources[0]):
			registers[i], sources = sources[0], append(sources[1:], 0)
		default:
			registers[i] = choices[slices.IndexFunc(choices, freeFrom(i))]
			e.copy(registers[i], sources[0])
			sources = append(sources[1:], 0)
		}
		e.asm.Emit(asm.Inst{Op: asm.Op(n.Op), Imm: n.Imm, Dst: registers[i], A: sources[0], B: sources[1], C: sources[2]})
	}
	e.copy(dst, registers[result])
}

func (e *streamEncoder) loadSBox() {
	for i := uint8(0); i < 16 && !e.hasSBox; i++ {
		e.vector(e.constant(ir.AESSBox[16*i:][:16]), asm.FirstTable+i)
	}
	e.hasSBox = true
}
