package arm64

import (
	"adit/internal/compiler/arm64/asm"
	"adit/internal/compiler/vector"
)

// The machine models by which candidate routines are compared. Nothing here was measured: the figures are rounded from
// LLVM's scheduling models, and Apple's core is the wide one without its limits.
const (
	maxLoop     = 6000 // instructions, which is half of the smallest instruction cache
	loadLatency = 6
	loadPorts   = 0b0011_0000
	storePorts  = 0b0000_0011 // a store's data goes through a vector pipe
)

type unitTable[T any] [asm.SHA3 + 1]T

var latencies = unitTable[int32]{asm.ALU: 2, asm.Shifter: 2, asm.Multiplier: 4, asm.Lookup: 6, asm.AES: 2, asm.SHA3: 2}

// A core issues so many instructions a cycle, from a window of the oldest, to the vector pipes that suit each unit.
type core struct {
	pipes         int
	width, window int32
	ports         unitTable[uint8]
}

var (
	narrowCore = core{2, 4, 32, unitTable[uint8]{0, 0b11, 0b10, 0b01, 0b11, 0b01, 0b01}}             // Cortex-A76, Neoverse N1
	wideCore   = core{4, 6, 48, unitTable[uint8]{0, 0b1111, 0b1010, 0b0101, 0b0011, 0b1111, 0b0001}} // Neoverse V1
	appleCore  = core{4, 8, 48, unitTable[uint8]{0, 0b1111, 0b1111, 0b1111, 0b1111, 0b1111, 0b1111}}
)

func (f Features) core() *core {
	switch {
	case f.Has(Apple):
		return &appleCore
	case f.Has(SHA3):
		return &wideCore
	default:
		return &narrowCore
	}
}

// estimate issues each instruction as soon as its sources and a port are ready. A real core picks ports less well, so
// the shorter of two routines that tie is the cheaper.
func (c *core) estimate(code []vector.Inst) (cycles int, cost float64) {
	var busy vector.Timeline
	var ready [32]int32
	issued := make([]int32, c.window)
	var slot, last int32
	for i := range code {
		in, info, oldest := &code[i], asm.Op(code[i].Op).Info(), &issued[int32(i)%c.window]
		slot = max(slot+1, *oldest*c.width)
		at := slot / c.width
		sources := [...]uint8{in.A, in.B, in.C, in.Dst}
		for n, read := range [...]bool{in.Op != vector.OpMove || !in.InMemory, info.Has(asm.Second), info.Has(asm.Third), info.Has(asm.Tied)} {
			if read {
				at = max(at, ready[sources[n]])
			}
		}
		switch {
		case in.Op == vector.OpStore:
			at = busy.Reserve(storePorts, at)
		case in.Op == vector.OpMove && in.InMemory:
			at = busy.Reserve(loadPorts, at)
			ready[in.Dst] = at + loadLatency
		default:
			unit := max(info.Unit, asm.ALU) // few cores rename a copy away
			at = busy.Reserve(c.ports[unit], at)
			ready[in.Dst] = at + latencies[unit]
		}
		last = max(last, at)
		*oldest = last
	}
	return int(last) + 1, float64(last+1) + float64(len(code))/10
}
