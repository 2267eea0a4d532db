package x86

import (
	"slices"

	"adit/internal/compiler/x86/asm"
)

// A pool is the memory that holds uniform operands. Each runner has a copy, in which it fills in the job's values.
type pool struct {
	data  []byte
	holes []hole
}

// A hole is a byte of the pool that depends on the job.
type hole struct {
	offset int32
	cell
}

// An entry is a pattern, repeated to the length that an instruction reads.
type entry struct {
	*pattern
	length int
}

// entryOf makes a step broadcast its uniform operand where it can, and returns what it then reads.
func entryOf(s *step, f Features) entry {
	p, info := s.place.uniform, s.Op.Info()
	switch {
	case s.place.area == areaCells:
		return entry{p, 4}
	case s.Op == asm.Move || s.Op.Loads() > 0:
		for op := asm.Broadcast4; op <= asm.Broadcast16; op++ {
			if op.Loads() == p.period() {
				s.Op = op
				return entry{p, p.period()}
			}
		}
	case info.Has(asm.Only128):
		return entry{p, 16}
	case f.Has(AVX512) && p.period() <= info.Element:
		s.Broadcast = true
		return entry{p, info.Element}
	}
	return entry{p, f.vector()}
}

// addRecords appends a record of the entries for each of some trips. It returns where they start and how long
// each is, and notes where in a record each entry lies.
func (p *pool) addRecords(entries []entry, trips int, offsets map[entry]int) (start, length int) {
	// With the longest first, each is aligned.
	slices.SortStableFunc(entries, func(a, b entry) int { return b.length - a.length })
	p.align(cacheLine)
	start = len(p.data)
	for trip := range trips {
		for _, e := range entries {
			if trip == 0 {
				offsets[e] = len(p.data) - start
			}
			for i := range e.length {
				c := e.trips[trip][i%e.period()]
				if c.job != 0 {
					p.holes = append(p.holes, hole{int32(len(p.data)), c})
				}
				p.data = append(p.data, c.byte)
			}
		}
		if len(entries) > 0 {
			p.align(entries[0].length)
		}
	}
	return start, (len(p.data) - start) / max(trips, 1)
}

func (p *pool) align(to int) { p.data = append(p.data, make([]byte, -len(p.data)&(to-1))...) }
