package vector

import "slices"

// cacheLine is the alignment of all memory that generated code reads.
const cacheLine = 64

// allocateRows gives each row an offset, and returns the total size. It allocates first-fit over the rows' live ranges,
// so that the same memory is reused and stays in the cache.
func allocateRows(functions []Function, lanes int) (offsets map[int32]int, total int) {
	stride := lanes
	if lanes == Lanes {
		stride += cacheLine // spreads the rows over the sets of the cache
	}
	routines, last := lastUses(functions)
	offsets = map[int32]int{}
	var busyUntil []int // for each stride, the last routine that needs it
	for i, r := range routines {
		for p := range r.rows {
			if _, placed := offsets[p.row]; placed {
				continue
			}
			first, size := 0, int(p.Size)
			for first < len(busyUntil) && slices.Max(busyUntil[first:min(first+size, len(busyUntil))]) >= i {
				first += size
			}
			for len(busyUntil) < first+size {
				busyUntil = append(busyUntil, -1)
			}
			copy(busyUntil[first:], slices.Repeat([]int{last[p.row]}, size))
			offsets[p.row] = first * stride
		}
	}
	return offsets, (len(busyUntil)*stride + cacheLine - 1) / cacheLine * cacheLine
}

// lastUses lists the routines, and finds the last that uses each row. A row that is live into an outer loop stays live
// to the end of that loop, for the next trip.
func lastUses(functions []Function) (routines []*Routine, last map[int32]int) {
	first, last := map[int32]int{}, map[int32]int{}
	for _, f := range functions {
		begin := len(routines)
		routines = append(routines, f.Routines...)
		for i, r := range f.Routines {
			for p := range r.rows {
				if _, seen := first[p.row]; !seen {
					first[p.row] = begin + i
				}
				last[p.row] = begin + i
				if first[p.row] < begin {
					last[p.row] = len(routines) - 1
				}
			}
		}
	}
	return routines, last
}

// rows yields each location in a row that the routine reads or writes.
func (r *Routine) rows(yield func(Location) bool) {
	for _, in := range slices.Concat(r.parts()...) {
		if p := in.Loc.IndexOperand(); p.Area == AreaRows && !yield(p) {
			return
		}
	}
}
