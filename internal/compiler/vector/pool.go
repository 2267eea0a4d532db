package x86

import (
	"slices"

	"adit/internal/compiler/x86/asm"
)

// A constantPool is the memory that holds uniform operands. Each runner has a copy, in which it fills in the job's values.
type constantPool struct {
	data    []byte
	patches []patch
}

// A patch is a byte of the pool that depends on the job.
type patch struct {
	offset int32
	uniformByte
}

// An poolEntry is a pattern, repeated to the length that an instruction reads.
type poolEntry struct {
	*Pattern
	length int
}

// entryOf makes a step broadcast its uniform operand where it can, and returns what it then reads.
func entryOf(s *Inst, f Features) poolEntry {
	p, info := s.Loc.Uniform, s.Op.Info()
	switch {
	case s.Loc.Area == AreaScratch:
		return poolEntry{p, 4}
	case s.Op == asm.Move || s.Op.Loads() > 0:
		for op := asm.Broadcast4; op <= asm.Broadcast16; op++ {
			if op.Loads() == p.Period() {
				s.Op = op
				return poolEntry{p, p.Period()}
			}
		}
	case info.Has(asm.Only128):
		return poolEntry{p, 16}
	case f.Has(AVX512) && p.Period() <= info.Element:
		s.Broadcast = true
		return poolEntry{p, info.Element}
	}
	return poolEntry{p, f.vectorBytes()}
}

// addRecords appends a record of the entries for each of some trips. It returns where they start and how long
// each is, and notes where in a record each entry lies.
func (p *constantPool) addRecords(entries []poolEntry, trips int, offsets map[poolEntry]int) (start, length int) {
	// With the longest first, each is aligned.
	slices.SortStableFunc(entries, func(a, b poolEntry) int { return b.length - a.length })
	p.align(cacheLine)
	start = len(p.data)
	for trip := range trips {
		for _, e := range entries {
			if trip == 0 {
				offsets[e] = len(p.data) - start
			}
			for i := range e.length {
				c := e.trips[trip][i%e.Period()]
				if c.job != 0 {
					p.patches = append(p.patches, patch{int32(len(p.data)), c})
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

func (p *constantPool) align(to int) { p.data = append(p.data, make([]byte, -len(p.data)&(to-1))...) }
