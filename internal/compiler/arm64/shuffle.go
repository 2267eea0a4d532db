package arm64

import (
	"slices"

	"adit/internal/compiler/arm64/asm"
	"adit/internal/compiler/vector"
)

func (e emitter) Zip(a, b vector.Ref, size int) (low, high vector.Ref) {
	return e.sized(asm.Zip1, size, a, b), e.sized(asm.Zip2, size, a, b)
}

func (e emitter) Unzip(a, b vector.Ref, size int, odd bool) vector.Ref {
	if odd {
		return e.sized(asm.Uzp2, size, a, b)
	}
	return e.sized(asm.Uzp1, size, a, b)
}

func (e emitter) Shuffle(picks []vector.Pick) vector.Ref {
	return e.gather(func(i int) vector.Pick {
		p := picks[i%e.size]
		return vector.Pick{From: p.From, Index: i - i%e.size + p.Index}
	})
}

// permute gives byte i of the register the value of byte from(i).
func (e emitter) permute(x vector.Ref, from func(i int) int) vector.Ref {
	return e.gather(func(i int) vector.Pick { return vector.Pick{From: x, Index: from(i)} })
}

// A permutation is an instruction that moves bytes without a register of indices.
type permutation struct {
	op   asm.Op
	imm  uint8
	from func(i int) int // a byte of the first source, or from 16 up of the second
}

var permutations = func() (all []permutation) {
	for size := 1; size <= 8; size *= 2 {
		add := func(op asm.Op, field func(k int) int) {
			all = append(all, permutation{op, log2(size), func(i int) int { return field(i/size)*size + i%size }})
		}
		fields := vectorBytes / size
		if size < 4 {
			add(asm.Rev32, func(k int) int { return k ^ (4/size - 1) })
		}
		if size < 8 {
			add(asm.Rev64, func(k int) int { return k ^ (8/size - 1) })
		}
		for second := range 2 {
			add(asm.Zip1+asm.Op(second), func(k int) int { return k/2 + second*fields/2 + k%2*fields })
			add(asm.Uzp1+asm.Op(second), func(k int) int { return 2*k + second })
			add(asm.Trn1+asm.Op(second), func(k int) int { return k&^1 + second + k%2*fields })
		}
	}
	for by := 1; by < vectorBytes; by++ {
		all = append(all, permutation{asm.Ext, uint8(by), func(i int) int { return i + by }})
	}
	return all
}()

// sources returns the arguments with which the permutation gathers these bytes, or nil if there are none.
func (p *permutation) sources(picks []vector.Pick) []vector.Ref {
	args := [2]vector.Ref{vector.NoRef, vector.NoRef}
	for i, pick := range picks {
		arg := &args[p.from(i)/vectorBytes]
		if pick.From == vector.NoRef {
			continue
		}
		if pick.Index != p.from(i)%vectorBytes || *arg != vector.NoRef && *arg != pick.From {
			return nil
		}
		*arg = pick.From
	}
	if args[1] == vector.NoRef {
		return []vector.Ref{args[0]}
	}
	return []vector.Ref{args[0], args[1]}
}

// gather builds a register from bytes of others, with at most one instruction for each of those.
func (e emitter) gather(pick func(i int) vector.Pick) vector.Ref {
	var picks [vectorBytes]vector.Pick
	var sources, moved []vector.Ref
	for i := range picks {
		picks[i] = pick(i)
		from := picks[i].From
		if !slices.Contains(sources, from) {
			sources = append(sources, from)
		}
		if picks[i].Index != i {
			moved = append(moved, from)
		}
	}
	// The others are merged into a source whose bytes stay where they are, if there is one.
	merged := vector.NoRef
	if i := slices.IndexFunc(sources, func(r vector.Ref) bool { return !slices.Contains(moved, r) }); i >= 0 {
		merged = sources[i]
		sources = slices.Delete(sources, i, i+1)
	}
	for i := 0; i < len(permutations) && len(moved) > 0; i++ {
		if args := permutations[i].sources(picks[:]); args != nil {
			return e.emitImm(permutations[i].op, permutations[i].imm, args...)
		}
	}
	for _, from := range sources {
		indices := e.g.Table(vectorBytes, func(i int) byte {
			if picks[i].From != from {
				return 0xff
			}
			return byte(picks[i].Index)
		})
		if merged == vector.NoRef {
			merged = e.emit(asm.Tbl, from, indices)
		} else {
			merged = e.emit(asm.Tbx, merged, from, indices)
		}
	}
	return merged
}
