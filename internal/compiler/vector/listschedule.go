package vector

import (
	"cmp"
	"math/bits"
	"slices"
)

// listOrder is a list scheduler: it fills stall cycles with later instructions that are ready, while there are
// registers for them. Out-of-order execution does the same, but sees only a few dozen instructions ahead.
func (b *Block) listOrder(t *Target, registers int) []int32 {
	const lookahead = 600
	const reserve = 2 // registers left for constants
	const slack = 4   // extra live values allowed where the block spills anyway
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
		for i := 0; i < len(ready) && bits.OnesCount8(busy) <= t.Ports && int(ready[i]-ready[0]) < lookahead; i++ {
			v := ready[i]
			info := &t.Ops[b.Values[v].Op]
			ports := cmp.Or(info.Ports, 1<<t.Ports) &^ busy // loads and stores share one more port
			if start[v] > cycle || ports == 0 || i > 0 && o.growth(v) > max(budget[ready[0]]-o.live, 0) {
				continue
			}
			busy |= ports & -ports
			o.record(v)
			ready = slices.Delete(ready, i, i+1)
			i--
			for _, user := range o.successors(v) {
				// The extra cycle allows for the processor's imperfect choice of ports.
				start[user] = max(start[user], cycle+info.Latency+1)
				if o.pending[user] == 0 {
					if at, listed := slices.BinarySearch(ready, user); !listed {
						ready = slices.Insert(ready, at, user)
					}
				}
			}
		}
	}
	return o.order
}

// A pressure is a scheduler that counts live values.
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

// growth is the change in live values that scheduling v makes. An operand in memory is live from its first read to its
// last.
func (p *pressure) growth(v int32) int {
	growth := bit(p.Values[v].Op != OpStore)
	for a := range p.Values[v].reads {
		if p.Values[a].Loc.Area != AreaPool {
			growth += bit(p.lastUsed[a] == 0) - bit(p.unread[a] == 1)
		}
	}
	return growth
}

func (p *pressure) record(v int32) {
	p.live += p.growth(v)
	p.schedule(v)
}
