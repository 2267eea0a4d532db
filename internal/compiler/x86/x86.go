// Package x86 is the AVX2 and AVX-512 target of package vector: feature detection, instruction selection, the cost
// model and the encoder.
package x86

import (
	"adit/internal/compiler/ir"
	"adit/internal/compiler/vector"
	"adit/internal/compiler/vector/lower"
	"adit/internal/compiler/x86/asm"
)

// Compile generates code for a graph whose inputs and outputs are 32-bit words. It fails only if memory cannot be
// allocated, or cannot be made executable.
func Compile(f *ir.Func, features Features) (vector.Program, error) {
	k, err := vector.NewKernel(f, features.Target())
	if err != nil {
		return nil, err
	}
	return k.Load(encode(k, features))
}

// Target describes the instruction sets.
func (f Features) Target() *vector.Target {
	t := &vector.Target{
		Lowering:    lower.Target{Logic3: f.Has(AVX512), MapBytes: f.Has(GFNI), LeadingZeros: f.Has(AVX512), OnesCount: f.Has(VBMI)},
		VectorBytes: f.vectorBytes(),
		Ports:       aluPorts,
		MaxLoop:     opCacheSize,
		FrameBias:   128 * f.vectorBytes(), // doubles the reach of a signed one-byte displacement

		NewEmitter:   func(g *vector.Graph, size int) vector.Emitter { return emitter{g, f, size} },
		UniformBytes: func(op vector.Op, period int) int { return f.readUniform(&asm.Inst{Op: asm.Op(op)}, period) },
		Estimate:     estimate,
	}
	if f.Has(AVX512 | Zen5) {
		t.Variant = unfuse
	}
	for op := range asm.OpCount() {
		info, registers := op.Info(), 16
		if f.Has(AVX512) && !info.Has(asm.Only128) {
			registers = 32
		}
		t.Ops = append(t.Ops, vector.OpInfo{
			Tied:       info.Form == asm.Tied,
			FoldsLoad:  info.Form != asm.Out && !info.Has(asm.MovesLane) && (f.Has(AVX512) || info.Form != asm.Shift),
			Commutes:   info.Has(asm.Commutes),
			TruthTable: isLogic3(op),
			Registers:  registers,
			Ports:      units[info.Unit].ports,
			Latency:    units[info.Unit].latency,
		})
	}
	return t
}
