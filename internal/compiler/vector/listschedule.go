package x86

import (
	"cmp"
	"math/bits"
	"slices"

	"adit/internal/compiler/x86/asm"
)

// listOrder fills the cycles in which the next instruction waits for its arguments with later ones that do not,
// while there are registers for them. The processor does the same, but looks only some dozens of instructions ahead.
func (b *Block) listOrder(registers int) []int32 {
	const lookahead = 600
	const reserve, slack = 2, 4 // registers left for constants; and what may be added where there are too few anyway
	inOrder, o := newPressure(b), newPressure(b)
	budget := make([]int, len(b.Values))
	for v := range b.end() {
		if !inOrder.done[v] {
			inOrder.record(v)
		}
		budget[v] = max(registers-reserve, inOrder.live+slack)
	}

	var ready []int32 // ascending
	for v := range b.end() {
		if !o.done[v] && o.pending[v] == 0 {
			ready = append(ready, v)
		}
	}
	start := make([]int32, len(b.Values))
	for cycle := int32(0); len(ready) > 0; cycle++ {
		var busy uint8
		for i := 0; i < len(ready) && bits.OnesCount8(busy) <= aluPorts && int(ready[i]-ready[0]) < lookahead; i++ {
			v := ready[i]
			unit := units[b.Values[v].Op.Info().Unit]
			ports := cmp.Or(unit.ports, thirdPorts&-thirdPorts) &^ busy
			if start[v] > cycle || ports == 0 || i > 0 && o.growth(v) > max(budget[ready[0]]-o.live, 0) {
				continue
			}
			busy |= ports & -ports
			o.record(v)
			ready = slices.Delete(ready, i, i+1)
			i--
			for _, user := range o.successors(v) {
				// The extra cycle allows for the processor's choice of ports, which is not the best.
				if start[user] = max(start[user], cycle+unit.latency+1); o.pending[user] == 0 {
					if at, listed := slices.BinarySearch(ready, user); !listed {
						ready = slices.Insert(ready, at, user)
					}
				}
			}
		}
	}
	return o.order
}

// A pressure is a scheduler that counts the values which want a register.
type pressure struct {
	*scheduler
	live int
}

func newPressure(b *Block) *pressure {
	p := &pressure{newScheduler(b), len(b.liveIn)}
	for _, v := range b.liveIn {
		p.lastUsed[v] = 1
	}
	return p
}

// growth is how many more values want a register after v. One in memory does from its first read to its last.
func (p *pressure) growth(v int32) int {
	growth := int(bit(p.Values[v].Op != asm.Store))
	for a := range p.Values[v].reads {
		if p.Values[a].Loc.Area != AreaPool {
			growth += int(bit(p.lastUsed[a] == 0)) - int(bit(p.unread[a] == 1))
		}
	}
	return growth
}

func (p *pressure) record(v int32) {
	p.live += p.growth(v)
	p.schedule(v)
}
