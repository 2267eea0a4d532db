package vector

import "slices"

// A constantPool holds the uniform operands. Each runner has a copy, which it patches with the job's values.
type constantPool struct {
	data    []byte
	patches []patch
}

// A patch is a byte of the pool that depends on the job.
type patch struct {
	offset int32
	uniformByte
}

// A poolEntry is a pattern, repeated to the length that an instruction reads.
type poolEntry struct {
	*Pattern
	length int
}

func (t *Target) poolEntry(in *Inst) poolEntry {
	if in.Loc.Area == AreaScratch {
		return poolEntry{in.Loc.Uniform, 4} // a cell number
	}
	return poolEntry{in.Loc.Uniform, t.UniformBytes(in.Op, in.Loc.Uniform.Period())}
}

// poolEntries lists, once each, the uniform operands of some code that change from trip to trip, or those that do not.
func (t *Target) poolEntries(perTrip bool, code ...[]Inst) (entries []poolEntry) {
	seen := map[poolEntry]bool{}
	for _, in := range slices.Concat(code...) {
		if in.Loc.Uniform == nil || in.Loc.Uniform.PerTrip() != perTrip {
			continue
		}
		if e := t.poolEntry(&in); !seen[e] {
			entries, seen[e] = append(entries, e), true
		}
	}
	return entries
}

// addRecords appends one record of the entries for each trip. It returns the offset of the first record and the size of
// each, and stores each entry's offset within a record in offsets.
func (p *constantPool) addRecords(entries []poolEntry, trips int, offsets map[poolEntry]int) (start, length int) {
	// Sorting by descending length aligns every entry.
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
