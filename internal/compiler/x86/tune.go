package x86

import (
	"iter"
	"slices"

	"adit/internal/compiler/x86/asm"
)

// A routine is a segment on real registers.
type routine struct {
	size, ways         int
	enter, body, leave []step  // straight code has only a body
	trips              int     // 0 in straight code
	state, spills      int     // words of a loop's state, and spill slots
	cycles             int     // of the body, in the model
	cost               float64 // for one register's worth of nonces
}

// maxInterleaved is the most values that interleaving may bring a block to.
const maxInterleaved = 3600

// tune compiles a segment in several ways, and keeps the one that the model finds fastest.
func (k *kernel) tune(s segment, f Features) *routine {
	var best *routine
	for ways := 1; ways <= min(4, k.lanes*s.size/f.vector()); ways *= 2 {
		for _, b := range k.blocks(s, ways, f) {
			if ways > 1 && (ways*len(b.values) > maxInterleaved || b.boundByMemory()) {
				continue
			}
			if r := b.bestRoutine(s.size, ways, f); cheaper(best, r) == r {
				best = r
				k.addLoopEdges(r, s, len(b.entering))
			}
		}
		if best.ways < ways || best.saturates() {
			break
		}
	}
	best.body = slices.Clone(best.body) // without the spare room, as it is kept until the whole kernel is done
	return best
}

// boundByMemory reports whether the block moves so many cells lane by lane that interleaving would slow it down: by
// half, in Lyra2's wandering phase. The model does not see why.
func (b *block) boundByMemory() bool {
	scattered := 0
	for _, v := range b.values {
		scattered += int(bit(v.place.area == areaCells && v.place.uniform == nil))
	}
	return 16*scattered > len(b.values)
}

// lanes is how many nonces one pass through the routine takes.
func (r *routine) lanes(vector int) int { return r.ways * vector / r.size }

// count is how many steps of the body have an instruction that matches.
func (r *routine) count(matches func(*asm.Info) bool) (n float64) {
	for _, s := range r.body {
		n += float64(bit(matches(s.Op.Info())))
	}
	return n
}

// saturates reports whether the routine leaves the ports too little idle time for interleaving to fill.
func (r *routine) saturates() bool {
	return r.count(func(i *asm.Info) bool { return i.Unit != asm.Rename }) > 0.94*aluPorts*float64(r.cycles)
}

func cheaper(a, b *routine) *routine {
	if a == nil || b.cost < a.cost {
		return b
	}
	return a
}

func (b *block) bestRoutine(size, ways int, f Features) *routine {
	best := b.bestOrder(size, ways, f)
	if f.Has(AVX512 | Zen5) {
		if unfused := b.unfuse(best.body, ways); unfused != nil {
			return cheaper(best, unfused.bestOrder(size, ways, f))
		}
	}
	return best
}

func (b *block) bestOrder(size, ways int, f Features) (best *routine) {
	registers := b.registers(f)
	compile := func(ordered *block) *routine {
		r := &routine{size: size, ways: ways}
		r.body, r.spills = allocate(ordered, registers, f.Has(AVX512))
		r.cycles = estimate(r.body)
		// The model picks ports perfectly. In a fit to measured times, each instruction cost a tenth of a cycle more
		// than it says, and one of three inputs twice that.
		tied := r.count(func(i *asm.Info) bool { return i.Form == asm.Tied })
		r.cost = (float64(r.cycles) + (float64(len(r.body))+tied)/10) / float64(ways)
		return r
	}
	var ordered *block
	for _, order := range orders {
		candidate := b.interleave(order(b), ways, size)
		if r := compile(candidate); cheaper(best, r) == r {
			best, ordered = r, candidate
		}
	}
	return cheaper(best, compile(ordered.interleave(ordered.overlapOrder(registers), 1, size)))
}

// registers is how many the block can use.
func (b *block) registers(f Features) int {
	if !f.Has(AVX512) || slices.ContainsFunc(b.values, func(v value) bool { return v.op.Info().Has(asm.Only128) }) {
		return 16
	}
	return 32
}

// blocks lists the blocks that a segment could be: for a loop, with more or less of its state in registers.
func (k *kernel) blocks(s segment, ways int, f Features) []*block {
	if s.loop == unselected {
		return []*block{k.straightBlock(s.nodes)}
	}
	n := &k.nodes[s.loop]
	inMemory := k.bodyBlock(n, 0)
	switch words, fit := len(n.loop.state), inMemory.registers(f)/ways; {
	case words <= fit:
		return []*block{k.bodyBlock(n, words)}
	case words <= 3*fit:
		return []*block{k.bodyBlock(n, fit*3/4), inMemory}
	default:
		return []*block{inMemory}
	}
}

// steps yields each step of the routine.
func (r *routine) steps(yield func(*step) bool) { pointers(r.enter, r.body, r.leave)(yield) }

func pointers(lists ...[]step) iter.Seq[*step] {
	return func(yield func(*step) bool) {
		for _, steps := range lists {
			for i := range steps {
				if !yield(&steps[i]) {
					return
				}
			}
		}
	}
}
