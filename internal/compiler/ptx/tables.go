package ptx

import (
	"errors"
	"math/bits"
	"slices"

	"adit/internal/compiler/ir"
)

// Tables lie in shared memory in pages of 256 rows, one row for each value of a byte. A row spans the 32 banks once, and
// each lane reads only its own bank, so a warp has no bank conflicts. A page holds one table, replicated across the row,
// or several tables side by side with fewer copies of each. Lanes then visit those tables in different orders, which is
// valid because the results are xored together.
//
// A matrix with no S-box before it is looked up by nibbles instead. A table of 16 entries is one row, and lanes that
// share a bank there read the same word, so it needs no copies. Those rows follow the pages.
const (
	rowBytes  = 128
	pageBytes = 256 * rowBytes
	// maxPerPage is the most tables on a page: the bytes that index them fill two registers.
	maxPerPage = 8
)

// ErrSharedMemory means that a graph needs more kinds of table than fit in the target's shared memory.
var ErrSharedMemory = errors.New("the tables do not fit in shared memory")

type table [256]uint64

// A layer is an S-box, or none, followed by a matrix.
type layer struct {
	sbox   *ir.SBox
	matrix *ir.Matrix
}

func (y layer) width() int { return max(y.matrix.Rows, 4) }

// A tableSet is tables that may share pages: those of one layer, or those of all the single-column layers.
type tableSet struct {
	width        int // bytes in an entry
	singleColumn bool
	rotated      bool // some column rotates its entries, so lanes cannot visit the tables in different orders
	tables       []table
	perPage      int // a power of two
	firstPage    int
}

func (f *tableSet) pages() int { return (len(f.tables) + f.perPage - 1) / f.perPage }

// copies is how many times each table is replicated in a row.
func (f *tableSet) copies() int { return rowBytes / f.width / f.perPage }

// A tableRef says which table serves one column of a layer, and by how many bits to rotate its entries left.
type tableRef struct {
	*tableSet
	index, rotation int
}

// A packing is the speed that a tableLayout may trade for space.
type packing struct {
	// rotation is the step by which an entry may be rotated, so that one table serves several columns of a circulant
	// matrix. A swap of 32-bit halves costs nothing.
	rotation int
	// conflicts lets tables share a page even if that causes bank conflicts.
	conflicts bool
}

var packings = []packing{{32, false}, {16, false}, {8, false}, {8, true}}

type tableLayout struct {
	packing
	sets       []*tableSet
	columns    map[layer][]tableRef
	nibbleRows map[layer]int // the first of two for each column, counted from the end of the pages
	rows       int
	pages      int
}

// layOutTables finds the fastest layout of the layers' tables that fits the budget, in bytes.
func layOutTables(layers []layer, budget int) (*tableLayout, error) {
	for _, p := range packings {
		l := &tableLayout{packing: p, columns: map[layer][]tableRef{}, nibbleRows: map[layer]int{}}
		for _, y := range layers {
			l.add(y)
		}
		if l.fit(budget) {
			return l, nil
		}
	}
	return nil, ErrSharedMemory
}

func (l *tableLayout) add(y layer) {
	if y.sbox == nil {
		l.nibbleRows[y], l.rows = l.rows, l.rows+2*len(y.matrix.Columns)
		return
	}
	own := &tableSet{width: y.width(), singleColumn: len(y.matrix.Columns) == 1, perPage: 1}
	if i := slices.IndexFunc(l.sets, func(f *tableSet) bool { return f.singleColumn && f.width == own.width }); own.singleColumn && i >= 0 {
		own = l.sets[i]
	} else {
		l.sets = append(l.sets, own)
	}
	for _, column := range y.matrix.Columns {
		var t table
		for x, substituted := range y.sbox {
			t[x] = column[substituted]
		}
		ref, found := l.find(own.width, &t)
		if !found {
			ref = tableRef{own, len(own.tables), 0}
			own.tables = append(own.tables, t)
		}
		ref.rotated = ref.rotated || ref.rotation%32 != 0
		l.columns[y] = append(l.columns[y], ref)
	}
}

func (l *tableLayout) find(width int, want *table) (tableRef, bool) {
	for _, f := range l.sets {
		for i := range f.tables {
			for by := 0; by < 8*width && f.width == width; by += l.rotation {
				rotates := func(entry, wanted uint64) bool {
					if width == 4 {
						return uint64(bits.RotateLeft32(uint32(entry), by)) == wanted
					}
					return bits.RotateLeft64(entry, by) == wanted
				}
				if slices.EqualFunc(f.tables[i][:], want[:], rotates) {
					return tableRef{f, i, by}, true
				}
			}
		}
	}
	return tableRef{}, false
}

// fit doubles the tables per page of the largest set until all fit in the budget, and reports whether they do.
func (l *tableLayout) fit(budget int) bool {
	for {
		var largest *tableSet
		l.pages = 0
		for _, f := range l.sets {
			f.firstPage, l.pages = l.pages, l.pages+f.pages()
			staggers := !f.singleColumn && !f.rotated && len(f.tables)%(2*f.perPage) == 0
			if f.pages() > 1 && f.perPage < maxPerPage && (staggers || l.conflicts) && (largest == nil || f.pages() > largest.pages()) {
				largest = f
			}
		}
		if fits := l.pages*pageBytes+l.rows*rowBytes <= budget; fits || largest == nil {
			return fits
		}
		largest.perPage *= 2
	}
}

// nibbleOffset is the byte offset of the table for the low (0) or high (1) nibble of a column.
func (l *tableLayout) nibbleOffset(y layer, column, nibble int) int {
	return l.pages*pageBytes + (l.nibbleRows[y]+2*column+nibble)*rowBytes
}

// image is the contents of shared memory.
func (l *tableLayout) image() *ir.Table {
	words := make([]uint32, (l.pages*pageBytes+l.rows*rowBytes)/4)
	put := func(offset, bytes, width int, entry uint64) {
		for w := range bytes / 4 {
			words[offset/4+w] = uint32(entry >> (32 * w % (8 * width)))
		}
	}
	for _, f := range l.sets {
		for i := range f.tables {
			for x, entry := range &f.tables[i] {
				put(tableRef{f, i, 0}.offset()+x*rowBytes, rowBytes/f.perPage, f.width, entry)
			}
		}
	}
	for y := range l.nibbleRows {
		for column := range y.matrix.Columns {
			for i := range 32 {
				nibble, x := i/16, i%16
				put(l.nibbleOffset(y, column, nibble)+x*y.width(), y.width(), y.width(), y.matrix.Columns[column][x<<(4*nibble)])
			}
		}
	}
	return &ir.Table{Words: words}
}

// offset is the byte offset of the first copy of the table's first entry.
func (r tableRef) offset() int {
	return (r.firstPage+r.index/r.perPage)*pageBytes + r.index%r.perPage*rowBytes/r.perPage
}
