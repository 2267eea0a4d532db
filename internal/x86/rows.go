package x86

import "slices"

// cacheLine is the alignment of all memory that generated code reads.
const cacheLine = 64

// layOutRows gives each row an offset, and returns the bytes that all take. A row takes the lowest gap that no live
// row has, so that the same memory is used over and over and stays in the cache.
func layOutRows(routines []*routine) (offsets map[int32]int, total int) {
	// The padding spreads the rows over the sets of the cache.
	const unit = RowLanes + cacheLine
	last := map[int32]int{}
	for i, r := range routines {
		for s := range r.steps {
			if s.place.area == areaRows {
				last[s.place.row] = i
			}
		}
	}
	offsets = map[int32]int{}
	var busyUntil []int // for each unit, the last routine that needs it
	for i, r := range routines {
		for s := range r.steps {
			if _, placed := offsets[s.place.row]; placed || s.place.area != areaRows {
				continue
			}
			first, size := 0, int(s.place.size)
			for first < len(busyUntil) && slices.Max(busyUntil[first:min(first+size, len(busyUntil))]) >= i {
				first += size
			}
			for len(busyUntil) < first+size {
				busyUntil = append(busyUntil, -1)
			}
			copy(busyUntil[first:], slices.Repeat([]int{last[s.place.row]}, size))
			offsets[s.place.row] = first * unit
		}
	}
	return offsets, len(busyUntil) * unit
}
