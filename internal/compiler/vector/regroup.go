package x86

import (
	"slices"

	"adit/internal/compiler/ir"
	"adit/internal/compiler/x86/asm"
)

// Bytes never leave their 128-bit lane, where shuffles are cheap and the same for every vector length. That fixes
// the order of the nonces: those of a register of narrow values fill the same lane of consecutive wider registers.

// sources finds where some bytes of v were computed.
func (s *selector) sources(v ir.Value, first, count int) []ir.ByteSource {
	sources := make([]ir.ByteSource, count)
	for i := range sources {
		sources[i] = s.f.Source(v, first+i)
	}
	return sources
}

// A Pick is one byte of each element of a register.
type Pick struct {
	From  Ref
	Index int
}

// assemble returns the value that has these bytes.
func (s *selector) assemble(sources []ir.ByteSource) Ref {
	size, narrowest := len(sources), len(sources)
	for _, source := range sources {
		if !s.isUniform(source.Value) {
			narrowest = min(narrowest, s.f.Nodes[source.Value].Type.Size())
		}
	}
	if narrowest < size {
		var parts []Ref
		for part := range slices.Chunk(sources, narrowest) {
			parts = append(parts, s.assemble(part))
		}
		return s.at(narrowest).join(parts...)
	}
	e, picks, known := s.at(size), make([]Pick, size), NoRef
	for i, source := range sources {
		if !s.isUniform(source.Value) {
			picks[i] = Pick{e.split(s.value(source.Value), source.Index/size), source.Index % size}
			continue
		}
		if known == NoRef {
			known = s.uniformBytes(sources)
		}
		picks[i] = Pick{known, i}
	}
	return e.Shuffle(picks)
}

// uniformBytes is the pattern of the sources that are in memory, with zeros for the others.
func (s *selector) uniformBytes(sources []ir.ByteSource) Ref {
	trips := make([][]uniformByte, s.trips)
	for trip := range trips {
		trips[trip] = make([]uniformByte, len(sources))
		for i, source := range sources {
			if s.isUniform(source.Value) {
				trips[trip][i] = s.uniformByte(source, trip)
			}
		}
	}
	return s.uniform(trips...)
}

func unpackOps(size int) (low, high asm.Op) {
	e := emitter{size: size}
	return e.bySize(asm.UnpackLBW, asm.UnpackLWD, asm.UnpackLDQ, asm.UnpackLQDQ),
		e.bySize(asm.UnpackHBW, asm.UnpackHWD, asm.UnpackHDQ, asm.UnpackHQDQ)
}

// join returns the wider value that has these parts, lowest first.
func (e emitter) join(parts ...Ref) Ref { return e.g.concat(e.interleave(parts), e.size) }

func (e emitter) interleave(parts []Ref) (pieces []Ref) {
	half := len(parts) / 2
	if half == 0 {
		return parts
	}
	lower, upper := e.interleave(parts[:half]), e.interleave(parts[half:])
	low, high := unpackOps(e.size * half)
	for i := range half {
		pieces = append(pieces, e.emit(low, lower[i], upper[i]), e.emit(high, lower[i], upper[i]))
	}
	return pieces
}

// split returns one part of a value that may be wider.
func (e emitter) split(wide Ref, part int) Ref {
	count := e.g.Nodes[wide].size / e.size
	if count <= 1 {
		return wide
	}
	pieces := make([]Ref, count)
	for i := range pieces {
		pieces[i] = e.g.extract(wide, e.size, i)
	}
	for half := count / 2; half > 0; half /= 2 {
		for i := range half {
			pieces[i] = e.Unzip(pieces[2*i], pieces[2*i+1], e.size*half, part&half != 0)
		}
	}
	return pieces[0]
}

// Unzip packs the lower or the upper halves, of so many bytes, of the elements of two registers.
func (e emitter) Unzip(a, b Ref, size int, upper bool) Ref {
	op, dwords := asm.UnpackLQDQ, uint8(0b10_00_10_00)
	if upper {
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

// Shuffle returns the value that has these bytes.
func (e emitter) Shuffle(picks []Pick) Ref {
	var sources []Ref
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
	merged := NoRef
	for _, from := range sources {
		mask := e.g.Table(e.size, func(i int) byte { return -bit(picks[i].From == from) })
		moved := e.permute(from, func(i int) int {
			if picks[i].From != from {
				return anyByte
			}
			return picks[i].Index
		})
		if moved == from && len(sources) > 1 && !e.features.Has(AVX512) && e.g.Nodes[from].kind != kindUniform {
			moved = e.And(from, mask)
		}
		switch {
		case merged == NoRef:
			merged = moved
		case e.features.Has(AVX512):
			merged = e.bitSelect(mask, moved, merged)
		default:
			merged = e.or(merged, moved)
		}
	}
	return merged
}

// anyByte is a source that does not matter. If permute has to move anything, such a byte is zero.
const anyByte = -1

// permute gives byte i of each element the value of byte from(i).
func (e emitter) permute(x Ref, from func(i int) int) Ref {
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

func bit(set bool) uint8 {
	if set {
		return 1
	}
	return 0
}
