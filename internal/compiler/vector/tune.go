package x86

import (
	"iter"
	"slices"

	"adit/internal/compiler/x86/asm"
)

// A Routine is a segment on real registers.
type Routine struct {
	Size, Copies             int
	Prologue, Body, Epilogue []Inst  // straight code has only a body
	Trips                    int     // 0 in straight code
	state, spills            int     // words of a loop's state, and spill slots
	cycles                   int     // of the body, in the model
	cost                     float64 // for one register's worth of nonces
}

// maxInterleaved is the most values that interleaving may bring a block to.
const maxInterleaved = 3600

// tune compiles a segment in several ways, and keeps the one that the model finds fastest.
func (k *Kernel) tune(s segment, f Features) *Routine {
	var best *Routine
	for copies := 1; copies <= min(4, k.lanes*s.size/f.vectorBytes()); copies *= 2 {
		for _, b := range k.blocks(s, copies, f) {
			if copies > 1 && (copies*len(b.Values) > maxInterleaved || b.boundByMemory()) {
				continue
			}
			if r := b.bestRoutine(s.size, copies, f); cheaper(best, r) == r {
				best = r
				k.addLoopEdges(r, s, len(b.liveIn))
			}
		}
		if best.Copies < copies || best.saturates() {
			break
		}
	}
	best.Body = slices.Clone(best.Body) // without the spare room, as it is kept until the whole kernel is done
	return best
}

// boundByMemory reports whether the block moves so many cells lane by lane that interleaving would slow it down: by
// half, in Lyra2's wandering phase. The model does not see why.
func (b *Block) boundByMemory() bool {
	scattered := 0
	for _, v := range b.Values {
		scattered += int(bit(v.Loc.Area == AreaScratch && v.Loc.Uniform == nil))
	}
	return 16*scattered > len(b.Values)
}

// Lanes is how many nonces one pass through the routine takes.
func (r *Routine) Lanes(vectorBytes int) int { return r.Copies * vectorBytes / r.Size }

// count is how many steps of the body have an instruction that matches.
func (r *Routine) count(matches func(*asm.Info) bool) (n float64) {
	for _, s := range r.Body {
		n += float64(bit(matches(s.Op.Info())))
	}
	return n
}

// saturates reports whether the routine leaves the ports too little idle time for interleaving to fill.
func (r *Routine) saturates() bool {
	return r.count(func(i *asm.Info) bool { return i.Unit != asm.Rename }) > 0.94*aluPorts*float64(r.cycles)
}

func cheaper(a, b *Routine) *Routine {
	if a == nil || b.cost < a.cost {
		return b
	}
	return a
}

func (b *Block) bestRoutine(size, copies int, f Features) *Routine {
	best := b.bestOrder(size, copies, f)
	if f.Has(AVX512 | Zen5) {
		if unfused := b.unfuse(best.Body, copies); unfused != nil {
			return cheaper(best, unfused.bestOrder(size, copies, f))
		}
	}
	return best
}

func (b *Block) bestOrder(size, copies int, f Features) (best *Routine) {
	registers := b.registers(f)
	compile := func(ordered *Block) *Routine {
		r := &Routine{Size: size, Copies: copies}
		r.Body, r.spills = allocate(ordered, registers, f.Has(AVX512))
		r.cycles = estimate(r.Body)
		// The model picks ports perfectly. In a fit to measured times, each instruction cost a tenth of a cycle more
		// than it says, and one of three inputs twice that.
		tied := r.count(func(i *asm.Info) bool { return i.Form == asm.Tied })
		r.cost = (float64(r.cycles) + (float64(len(r.Body))+tied)/10) / float64(copies)
		return r
	}
	var ordered *Block
	for _, order := range orders {
		candidate := b.interleave(order(b), copies, size)
		if r := compile(candidate); cheaper(best, r) == r {
			best, ordered = r, candidate
		}
	}
	return cheaper(best, compile(ordered.interleave(ordered.listOrder(registers), 1, size)))
}

// registers is how many the block can use.
func (b *Block) registers(f Features) int {
	if !f.Has(AVX512) || slices.ContainsFunc(b.Values, func(v Value) bool { return v.Op.Info().Has(asm.Only128) }) {
		return 16
	}
	return 32
}

// blocks lists the blocks that a segment could be: for a loop, with more or less of its state in registers.
func (k *Kernel) blocks(s segment, copies int, f Features) []*Block {
	if s.loop == NoRef {
		return []*Block{k.straightBlock(s.nodes)}
	}
	n := &k.Nodes[s.loop]
	inMemory := k.bodyBlock(n, 0)
	switch words, fit := len(n.loop.state), inMemory.registers(f)/copies; {
	case words <= fit:
		return []*Block{k.bodyBlock(n, words)}
	case words <= 3*fit:
		return []*Block{k.bodyBlock(n, fit*3/4), inMemory}
	default:
		return []*Block{inMemory}
	}
}

// insts yields each step of the routine.
func (r *Routine) insts(yield func(*Inst) bool) { pointers(r.Prologue, r.Body, r.Epilogue)(yield) }

func pointers(lists ...[]Inst) iter.Seq[*Inst] {
	return func(yield func(*Inst) bool) {
		for _, code := range lists {
			for i := range code {
				if !yield(&code[i]) {
					return
				}
			}
		}
	}
}
