package x86

import (
	"adit/internal/compiler/vector"
	"adit/internal/compiler/x86/asm"
)

// The machine model by which candidate routines are compared. Its figures were measured on Zen 5.
const (
	aluPorts      = 4
	dispatchWidth = 6    // vector instructions a cycle
	window        = 48   // instructions in the scheduler's queue
	opCacheSize   = 6000 // a larger loop misses the µop cache, and decodes under three instructions a cycle
	tiedDelay     = 2    // extra latency measured in chains of three-input instructions
	loadLatency   = 10   // of store-to-load forwarding

	loadPorts  = 0b0011_0000
	thirdPorts = 0b1100_0000 // read a tied operand that is not on the bypass network; a store takes two slots
)

// units gives the ports and the latency of each execution unit.
var units = [...]struct {
	ports   uint8
	latency int32
}{
	asm.ALU:        {0b1111, 2},
	asm.Shifter:    {0b0011, 2},
	asm.Rotator:    {0b1100, 2},
	asm.Multiplier: {0b1100, 3},
	asm.AES:        {0b1100, 4},
	asm.Shuffler:   {0b1010, 2},
	asm.Galois:     {0b1010, 3},
	asm.Permuter:   {0b1010, 5},
}

// estimate corrects the simulation, which picks ports perfectly. In a fit to measured times, each instruction cost a
// tenth of a cycle more, and one of three inputs twice that.
func estimate(code []vector.Inst) (cycles int, cost float64) {
	cycles, overhead := simulate(code), len(code)
	for _, in := range code {
		overhead += int(asm.Bit(asm.Op(in.Op).Info().Form == asm.Tied))
	}
	return cycles, float64(cycles) + float64(overhead)/10
}

// simulate returns the number of cycles that the code takes.
func simulate(code []vector.Inst) int {
	var busy vector.Timeline
	var ready [32]int32
	stored := map[vector.Location]int32{}
	var oldest [window]int32 // the cycle by which each recent instruction and all before it had issued
	dispatched, started := int32(0), int32(0)
	for i := range code {
		s, info := &code[i], asm.Op(code[i].Op).Info()
		dispatched = max(dispatched+1, oldest[i%window]*dispatchWidth)
		at := dispatched / dispatchWidth
		if s.InMemory && s.Op != vector.OpStore {
			if s.Loc.Area == vector.AreaSpills {
				at = max(at, stored[s.Loc])
			}
			at = busy.Reserve(loadPorts, at)
		}
		binary := info.Form == asm.Binary || info.Form == asm.Tied
		if binary || !s.InMemory || s.Op == vector.OpStore {
			at = max(at, ready[s.A])
		}
		if binary && !s.InMemory {
			at = max(at, ready[s.B])
		}
		if info.Form == asm.Tied {
			at = busy.First(units[info.Unit].ports, max(at, ready[s.Dst]))
			if at > ready[s.Dst] {
				at = busy.Reserve(thirdPorts, at)
			}
		}
		switch unit := units[info.Unit]; {
		case s.Op == vector.OpStore:
			at = busy.Reserve(thirdPorts, busy.Reserve(thirdPorts, at))
			if s.Loc.Area == vector.AreaSpills {
				stored[s.Loc] = at + loadLatency
			}
		case info.Unit == asm.Rename:
			ready[s.Dst] = at
		default:
			at = busy.Reserve(unit.ports, at)
			ready[s.Dst] = at + unit.latency + tiedDelay*int32(asm.Bit(info.Form == asm.Tied))
		}
		started = max(started, at)
		oldest[i%window] = started
	}
	if len(code) > opCacheSize {
		return max(int(started), len(code)*3/8)
	}
	return int(started) + 1
}
