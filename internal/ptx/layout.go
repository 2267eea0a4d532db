package ptx

import (
	"errors"
	"math/bits"
	"slices"

	"adit/internal/ir"
)

// Shared memory is laid out in pages of 256 rows, one for each value of a byte. A row spans the 32 banks once, and a
// lane only ever reads its own slot of it, so no two lanes of a warp conflict. A page holds one table, copied into
// every slot, or else several tables side by side with fewer copies of each. Lanes then visit those tables in
// different orders, which is valid because the results are xored together.
const (
	rowBytes  = 128
	pageBytes = 256 * rowBytes
)

// ErrSharedMemory means that a graph needs more kinds of table than fit in the target's shared memory.
var ErrSharedMemory = errors.New("the tables do not fit in shared memory")

type table [256]uint64

// A layer is an S-box, or none, followed by a matrix.
type layer struct {
	sbox   *ir.SBox
	matrix *ir.Matrix
}

// A family is the distinct tables of a layer, which may share pages with each other.
type family struct {
	width     int // bytes in an entry
	tables    []table
	perPage   int // a power of two
	firstPage int
}

func (f *family) pages() int { return (len(f.tables) + f.perPage - 1) / f.perPage }

// copies is how many slots of a row each table has.
func (f *family) copies() int { return rowBytes / f.width / f.perPage }

// A tableRef says which table serves one column of a layer. In a circulant matrix half of the columns are others
// with their 32-bit halves swapped, which costs nothing.
type tableRef struct {
	*family
	index   int
	swapped bool
}

type layout struct {
	families []*family
	columns  map[layer][]tableRef
	image    *ir.Table
}

// add finds or makes the tables of a layer.
func (l *layout) add(y layer) {
	if l.columns[y] != nil {
		return
	}
	own := &family{width: max(y.matrix.Rows, 4), perPage: 1}
	for _, column := range y.matrix.Columns {
		t := table(column)
		if y.sbox != nil {
			for x, substituted := range y.sbox {
				t[x] = column[substituted]
			}
		}
		ref, found := findTable(append(l.families, own), own.width, &t)
		if !found {
			ref = tableRef{own, len(own.tables), false}
			own.tables = append(own.tables, t)
		}
		l.columns[y] = append(l.columns[y], ref)
	}
	if len(own.tables) > 0 {
		l.families = append(l.families, own)
	}
}

func findTable(families []*family, width int, t *table) (tableRef, bool) {
	var swapped table
	for x, entry := range t {
		swapped[x] = bits.RotateLeft64(entry, 32)
	}
	for _, f := range families {
		for i := range f.tables {
			if f.width == width && (f.tables[i] == *t || f.tables[i] == swapped) {
				return tableRef{f, i, f.tables[i] != *t}, true
			}
		}
	}
	return tableRef{}, false
}

// fit packs the largest families ever more tightly until all fit in the budget, and then fills the image.
func (l *layout) fit(budget int) error {
	for {
		pages := 0
		for _, f := range l.families {
			f.firstPage, pages = pages, pages+f.pages()
		}
		if pages*pageBytes <= budget {
			l.fill(pages)
			return nil
		}
		largest := slices.MaxFunc(l.families, func(a, b *family) int { return a.pages() - b.pages() })
		if largest.pages() == 1 || largest.perPage == maxStagger {
			return ErrSharedMemory
		}
		largest.perPage *= 2
	}
}

func (l *layout) fill(pages int) {
	l.image.Words = make([]uint32, pages*pageBytes/4)
	for _, f := range l.families {
		for i, t := range f.tables {
			for x, entry := range t {
				row := l.image.Words[((f.firstPage+i/f.perPage)*pageBytes+x*rowBytes)/4:]
				slots := row[i%f.perPage*rowBytes/f.perPage/4:][:rowBytes/f.perPage/4]
				for w := range slots {
					slots[w] = uint32(entry >> (w * 32 % (8 * f.width)))
				}
			}
		}
	}
}
