package vector

import "slices"

// A Routine is a segment after register allocation.
type Routine struct {
	Size                     int    // of its elements
	Copies                   int    // the interleave factor
	Prologue, Body, Epilogue []Inst // straight-line code has only a body
	Trips                    int    // 0 in straight-line code
	SpillBytes, StateBytes   int    // the frame holds the spills, then a loop's state twice
	Records, RecordBytes     int    // where a loop's per-trip constants start in its function's pool, and the size of one trip's

	cycles int     // estimated, for the body
	cost   float64 // for one register's worth of nonces
}

// maxInterleaved is the most values in an interleaved block.
const maxInterleaved = 3600

// tune compiles a segment in several ways, and keeps the one that the model finds fastest.
func (k *Kernel) tune(s segment) *Routine {
	var best *Routine
	for copies := 1; copies <= min(4, k.lanes*s.size/k.target.VectorBytes); copies *= 2 {
		for _, b := range k.blocks(s, copies) {
			if copies > 1 && (copies*len(b.Values) > maxInterleaved || b.boundByMemory()) {
				continue
			}
			if r := b.compile(s.size, copies, k.target); cheaper(best, r) == r {
				best = r
				k.addLoopEdges(r, s, len(b.liveIn))
			}
		}
		if best.Copies < copies || best.saturates(k.target) {
			break
		}
	}
	best.Body = slices.Clone(best.Body) // drops the spare capacity, since it lives until the kernel is encoded
	return best
}

// boundByMemory reports whether the block gathers and scatters so much that interleaving would slow it down, as it
// halves the speed of Lyra2's wandering phase. The cost model does not predict this.
func (b *Block) boundByMemory() bool {
	scattered := 0
	for _, v := range b.Values {
		scattered += bit(v.Loc.Area == AreaScratch && v.Loc.Uniform == nil)
	}
	return 16*scattered > len(b.Values)
}

func (r *Routine) parts() [][]Inst { return [][]Inst{r.Prologue, r.Body, r.Epilogue} }

// Lanes is how many nonces one pass through the routine takes.
func (r *Routine) Lanes(vectorBytes int) int { return r.Copies * vectorBytes / r.Size }

// saturates reports whether the routine leaves the ports too little idle time for interleaving to fill.
func (r *Routine) saturates(t *Target) bool {
	busy := 0
	for _, in := range r.Body {
		busy += bit(t.Ops[in.Op].Ports != 0)
	}
	return float64(busy) > 0.94*float64(t.Ports)*float64(r.cycles)
}

func cheaper(a, b *Routine) *Routine {
	if a == nil || b.cost < a.cost {
		return b
	}
	return a
}

// compile returns the cheapest routine for the block, or for the target's variant of it.
func (b *Block) compile(size, copies int, t *Target) *Routine {
	best := b.bestOrder(size, copies, t)
	if t.Variant != nil {
		if variant := t.Variant(b, best); variant != nil {
			return cheaper(best, variant.bestOrder(size, copies, t))
		}
	}
	return best
}

func (b *Block) bestOrder(size, copies int, t *Target) (best *Routine) {
	registers := b.registers(t)
	compile := func(ordered *Block) *Routine {
		code, spills := allocate(ordered, registers, t.Ops)
		cycles, cost := t.Estimate(code)
		return &Routine{Size: size, Copies: copies, Body: code, SpillBytes: spills * t.VectorBytes, cycles: cycles, cost: cost / float64(copies)}
	}
	var ordered *Block
	for _, order := range orders {
		candidate := b.interleave(order(b), copies, size)
		if r := compile(candidate); cheaper(best, r) == r {
			best, ordered = r, candidate
		}
	}
	return cheaper(best, compile(ordered.interleave(ordered.listOrder(t, registers), 1, size)))
}

// registers is how many the block can use.
func (b *Block) registers(t *Target) int {
	registers := t.Ops[OpMove].Registers
	for _, v := range b.Values {
		registers = min(registers, t.Ops[v.Op].Registers)
	}
	return registers
}

// blocks lists the candidate blocks for a segment: for a loop, with more or less of its state in registers.
func (k *Kernel) blocks(s segment, copies int) []*Block {
	if s.loop == NoRef {
		return []*Block{k.straightBlock(s.nodes)}
	}
	n := &k.Nodes[s.loop]
	inMemory := k.bodyBlock(n, 0)
	switch words, fit := len(n.loop.state), inMemory.registers(k.target)/copies; {
	case words <= fit:
		return []*Block{k.bodyBlock(n, words)}
	case words <= 3*fit:
		return []*Block{k.bodyBlock(n, fit*3/4), inMemory}
	default:
		return []*Block{inMemory}
	}
}
