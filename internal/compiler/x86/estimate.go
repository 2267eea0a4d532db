package x86

import (
	"math/bits"

	"adit/internal/compiler/x86/asm"
)

// The model of a processor that ways to compile a segment are compared on. Its figures were measured on Zen 5.
const (
	aluPorts      = 4
	dispatchWidth = 6    // vector instructions a cycle
	window        = 48   // instructions that can wait for their arguments
	decodedCache  = 6000 // instructions in a loop beyond which under three are decoded in a cycle
	tiedDelay     = 2    // what chains of three-input instructions were found to lose at each
	loadLatency   = 10   // of a load that follows a store

	loadPorts  = 0b0011_0000
	thirdPorts = 0b1100_0000 // read a tied operand that is not fresh from its unit; a store takes two turns
)

// units gives the ports that have each unit, and the cycles that it takes.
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

// A timeline holds the ports that are busy in each cycle.
type timeline []uint8

// first is the first cycle from the given one in which one of some ports is free.
func (t *timeline) first(ports uint8, cycle int32) int32 {
	for int(cycle) < len(*t) && ports&^(*t)[cycle] == 0 {
		cycle++
	}
	return cycle
}

// reserve takes one of some ports in the first cycle that has one free.
func (t *timeline) reserve(ports uint8, cycle int32) int32 {
	cycle = t.first(ports, cycle)
	for int(cycle) >= len(*t) {
		*t = append(*t, 0)
	}
	(*t)[cycle] |= 1 << bits.TrailingZeros8(ports&^(*t)[cycle])
	return cycle
}

// estimate is the number of cycles that the steps take.
func estimate(code []Inst) int {
	var busy timeline
	var ready [32]int32
	stored := map[Location]int32{}
	var oldest [window]int32 // when all instructions up to each had started
	dispatched, started := int32(0), int32(0)
	for i := range code {
		s, info := &code[i], code[i].Op.Info()
		dispatched = max(dispatched+1, oldest[i%window]*dispatchWidth)
		at := dispatched / dispatchWidth
		if s.InMemory && s.Op != asm.Store {
			if s.Loc.Area == AreaSpills {
				at = max(at, stored[s.Loc])
			}
			at = busy.reserve(loadPorts, at)
		}
		binary := info.Form == asm.Binary || info.Form == asm.Tied
		if binary || !s.InMemory || s.Op == asm.Store {
			at = max(at, ready[s.A])
		}
		if binary && !s.InMemory {
			at = max(at, ready[s.B])
		}
		if info.Form == asm.Tied {
			at = busy.first(units[info.Unit].ports, max(at, ready[s.Dst]))
			if at > ready[s.Dst] {
				at = busy.reserve(thirdPorts, at)
			}
		}
		switch unit := units[info.Unit]; {
		case s.Op == asm.Store:
			if at = busy.reserve(thirdPorts, busy.reserve(thirdPorts, at)); s.Loc.Area == AreaSpills {
				stored[s.Loc] = at + loadLatency
			}
		case info.Unit == asm.Rename:
			ready[s.Dst] = at
		default:
			at = busy.reserve(unit.ports, at)
			ready[s.Dst] = at + unit.latency + tiedDelay*int32(bit(info.Form == asm.Tied))
		}
		started = max(started, at)
		oldest[i%window] = started
	}
	if len(code) > decodedCache {
		return max(int(started), len(code)*3/8)
	}
	return int(started) + 1
}
