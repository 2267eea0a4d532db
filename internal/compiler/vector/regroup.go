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
		return s.join(narrowest, parts...)
	}
	picks, known := make([]Pick, size), NoRef
	for i, source := range sources {
		if !s.isUniform(source.Value) {
			picks[i] = Pick{s.split(size, s.value(source.Value), source.Index/size), source.Index % size}
			continue
		}
		if known == NoRef {
			known = s.uniformBytes(sources)
		}
		picks[i] = Pick{known, i}
	}
	return s.at(size).Shuffle(picks)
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

// join returns the wider value that has these parts of the given size, lowest first.
func (s *selector) join(size int, parts ...Ref) Ref { return s.concat(s.transpose(size, parts), size) }

// transpose turns a register for each part into the registers of the wider value.
func (s *selector) transpose(size int, parts []Ref) (registers []Ref) {
	half := len(parts) / 2
	if half == 0 {
		return parts
	}
	lower, upper := s.transpose(size, parts[:half]), s.transpose(size, parts[half:])
	for i := range half {
		low, high := s.at(size).Zip(lower[i], upper[i], size*half)
		registers = append(registers, low, high)
	}
	return registers
}

// split returns one part, of the given size, of a value that may be wider.
func (s *selector) split(size int, wide Ref, part int) Ref {
	count := s.Nodes[wide].size / size
	if count <= 1 {
		return wide
	}
	registers := make([]Ref, count)
	for i := range registers {
		registers[i] = s.extract(wide, size, i)
	}
	for half := count / 2; half > 0; half /= 2 {
		for i := range half {
			registers[i] = s.at(size).Unzip(registers[2*i], registers[2*i+1], size*half, part&half != 0)
		}
	}
	return registers[0]
}
