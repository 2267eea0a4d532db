package vector

import (
	"slices"

	"adit/internal/compiler/ir"
)

// Bytes never cross a 128-bit lane, since in-lane shuffles are cheap and the same for every vector length. That fixes
// the order of the nonces: one lane of a narrow value expands to the same lane of consecutive wider registers.

// sources finds where some bytes of v were computed.
func (s *selector) sources(v ir.Value, first, count int) []ir.ByteSource {
	sources := make([]ir.ByteSource, count)
	for i := range sources {
		sources[i] = s.f.Source(v, first+i)
	}
	return sources
}

// A Pick is the source of one byte of a shuffle: byte Index of each element of From.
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

// uniformBytes returns the pattern of the uniform sources, with zeros for the others.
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

// join returns the wider value that has these parts, lowest first.
func (e emitter) join(parts ...Ref) Ref { return e.g.concat(e.transpose(parts), e.size) }

// transpose turns a register for each part into the registers of the wider value.
func (e emitter) transpose(parts []Ref) (registers []Ref) {
	half := len(parts) / 2
	if half == 0 {
		return parts
	}
	lower, upper := e.transpose(parts[:half]), e.transpose(parts[half:])
	for i := range half {
		low, high := e.Zip(lower[i], upper[i], e.size*half)
		registers = append(registers, low, high)
	}
	return registers
}

// split returns one part of a value that may be wider.
func (e emitter) split(wide Ref, part int) Ref {
	count := e.g.Nodes[wide].size / e.size
	if count <= 1 {
		return wide
	}
	registers := make([]Ref, count)
	for i := range registers {
		registers[i] = e.g.extract(wide, e.size, i)
	}
	for half := count / 2; half > 0; half /= 2 {
		for i := range half {
			registers[i] = e.Unzip(registers[2*i], registers[2*i+1], e.size*half, part&half != 0)
		}
	}
	return registers[0]
}
