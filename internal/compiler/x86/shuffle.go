package x86

import (
	"slices"

	"adit/internal/compiler/vector"
	"adit/internal/compiler/x86/asm"
)

var (
	unpackLow  = [...]asm.Op{1: asm.UnpackLBW, 2: asm.UnpackLWD, 4: asm.UnpackLDQ, 8: asm.UnpackLQDQ}
	unpackHigh = [...]asm.Op{1: asm.UnpackHBW, 2: asm.UnpackHWD, 4: asm.UnpackHDQ, 8: asm.UnpackHQDQ}
)

func (e emitter) Zip(a, b vector.Ref, size int) (low, high vector.Ref) {
	return e.emit(unpackLow[size], a, b), e.emit(unpackHigh[size], a, b)
}

func (e emitter) Unzip(a, b vector.Ref, size int, odd bool) vector.Ref {
	op, dwords := asm.UnpackLQDQ, uint8(0b10_00_10_00)
	if odd {
		op, dwords = asm.UnpackHQDQ, 0b11_01_11_01
	}
	if size == 4 {
		return e.emitImm(asm.ShufPS, dwords, a, b)
	}
	if size < 4 {
		sorted := e.g.Table(16, func(i int) byte { return byte(i%8/size*2*size + i/8*size + i%size) })
		a, b = e.emit(asm.ShufB, a, sorted), e.emit(asm.ShufB, b, sorted)
	}
	return e.emit(op, a, b)
}

func (e emitter) Shuffle(picks []vector.Pick) vector.Ref {
	var sources []vector.Ref
	straddles := e.size == 16
	for i, p := range picks {
		if !slices.Contains(sources, p.From) {
			sources = append(sources, p.From)
		}
		at := picks[0].Index + i
		straddles = straddles && p.Index == at%16 && len(sources) == 1+at/16 && p.From == sources[at/16]
	}
	if straddles && len(sources) == 2 {
		return e.emitImm(asm.AlignR, uint8(picks[0].Index), sources[1], sources[0])
	}
	merged := vector.NoRef
	for _, from := range sources {
		mask := e.g.Table(e.size, func(i int) byte { return -asm.Bit(picks[i].From == from) })
		moved := e.permute(from, func(i int) int {
			if picks[i].From != from {
				return anyByte
			}
			return picks[i].Index
		})
		if moved == from && len(sources) > 1 && !e.features.Has(AVX512) && e.g.Nodes[from].Uniform == nil {
			moved = e.And(from, mask)
		}
		switch {
		case merged == vector.NoRef:
			merged = moved
		case e.features.Has(AVX512):
			merged = e.bitSelect(mask, moved, merged)
		default:
			merged = e.or(merged, moved)
		}
	}
	return merged
}

// anyByte marks a byte whose value does not matter. It becomes zero if permute emits a shuffle.
const anyByte = -1

// permute gives byte i of each element the value of byte from(i).
func (e emitter) permute(x vector.Ref, from func(i int) int) vector.Ref {
	var control [16]byte
	stays, byDwords, dwords := true, true, uint8(0)
	for i := range control {
		if source := from(i % e.size); source == anyByte {
			control[i], byDwords = 0x80, false
		} else {
			control[i] = byte(i - i%e.size + source)
			stays = stays && int(control[i]) == i
			byDwords = byDwords && int(control[i]) == int(control[i&^3]&^3)+i%4
			dwords |= control[i] / 4 & 3 << (i / 4 * 2)
		}
	}
	switch {
	case stays:
		return x
	case byDwords:
		return e.emitImm(asm.ShufD, dwords, x)
	default:
		return e.emit(asm.ShufB, x, e.g.Bytes(control[:]...))
	}
}
