// Package arm64 is the NEON target of package vector: feature detection, instruction selection, the cost model and the
// encoder.
package arm64

import (
	"adit/internal/compiler/arm64/asm"
	"adit/internal/compiler/ir"
	"adit/internal/compiler/vector"
	"adit/internal/compiler/vector/lower"
)

const (
	vectorBytes = 16
	tableBytes  = 4 * vectorBytes // that one instruction looks up in
)

// Compile generates code for a graph whose inputs and outputs are 32-bit words. It fails only if memory cannot be
// allocated, or cannot be made executable.
func Compile(f *ir.Func, features Features) (vector.Program, error) {
	k, err := vector.NewKernel(f, features.Target())
	if err != nil {
		return nil, err
	}
	return k.Load(encode(k))
}

// Target describes the instruction sets, for one kernel.
func (f Features) Target() *vector.Target {
	core, fusion := f.core(), newFusion()
	_, logicCosts := formulas()
	t := &vector.Target{
		Lowering:    lower.Target{LogicCosts: logicCosts, LeadingZeros: true, OnesCount: true},
		VectorBytes: vectorBytes,
		Ports:       core.pipes,
		MaxLoop:     maxLoop,

		NewEmitter: func(g *vector.Graph, size int) vector.Emitter { return emitter{g, f, size, fusion} },
		UniformBytes: func(op vector.Op, _ int) int {
			if asm.Op(op).Info().Has(asm.Table) {
				return tableBytes
			}
			return vectorBytes // a load that broadcasts takes no offset
		},
		Estimate: core.estimate,
	}
	for op := range asm.OpCount() {
		info, registers := op.Info(), 32
		if info.Has(asm.Table) {
			registers = asm.FirstTable
		}
		t.Ops = append(t.Ops, vector.OpInfo{
			Tied:       info.Has(asm.Tied),
			FoldsLoad:  info.Has(asm.Table),
			ReadsTable: info.Has(asm.Table),
			Commutes:   info.Has(asm.Commutes),
			TruthTable: op == asm.Bsl,
			Registers:  registers,
			Ports:      core.ports[info.Unit],
			Latency:    latencies[info.Unit],
		})
	}
	return t
}
