package ptx

import (
	"slices"

	"adit/internal/compiler/ir"
	"adit/internal/compiler/opt"
)

// lowerLookups turns S-boxes and matrices into loads from the image of shared memory.
func (l *tableLayout) lowerLookups(f *ir.Func, image *ir.Table, slowDot bool) *ir.Func {
	lanes := map[[32]uint32]*ir.Table{}
	return opt.WithBodies(f, func(f *ir.Func) *ir.Func {
		w := &lookupWriter{permuter: newPermuter(f), tableLayout: l, image: image, lanes: lanes, slowDot: slowDot}
		sums := sumsOf(f)
		groups := make([][]lookupGroup, len(f.Nodes))
		for v, terms := range sums {
			groups[v] = l.groupTerms(terms)
			for _, g := range groups[v] {
				w.expect(g.indexes)
			}
		}
		return opt.Rewrite(f, func(r *opt.Rewriter, old ir.Value) ir.Value {
			if sums[old] == nil {
				return r.Copy(old)
			}
			w.Rewriter = r
			return w.sum(f.Nodes[old].Type, sums[old], groups[old])
		})
	})
}

// A lookupGroup is lookups in one page: a single one, or one in each of the page's tables, in their order.
type lookupGroup struct {
	tableRef // of the first
	indexes  []ir.Value
}

func (l *tableLayout) groupTerms(terms []term) (groups []lookupGroup) {
	left := slices.DeleteFunc(slices.Clone(terms), func(t term) bool { return t.sbox == nil })
	for len(left) > 0 {
		ref := l.columns[left[0].layer][left[0].column]
		g, rest := lookupGroup{tableRef: ref}, slices.Clone(left)
		g.index &^= ref.perPage - 1
		for slot := range ref.perPage {
			want := tableRef{ref.tableSet, g.index + slot, ref.rotation}
			if i := slices.IndexFunc(rest, func(t term) bool { return l.columns[t.layer][t.column] == want }); i >= 0 {
				g.indexes = append(g.indexes, rest[i].index)
				rest = slices.Delete(rest, i, i+1)
			}
		}
		if len(g.indexes) < ref.perPage {
			g, rest = lookupGroup{ref, []ir.Value{left[0].index}}, left[1:]
		}
		groups, left = append(groups, g), rest
	}
	return groups
}

// A lookupWriter emits the lookups of one function.
type lookupWriter struct {
	*permuter
	*tableLayout
	image   *ir.Table
	lanes   map[[32]uint32]*ir.Table
	slowDot bool
}

func (w *lookupWriter) sum(t ir.Type, terms []term, groups []lookupGroup) ir.Value {
	zero := w.Const(ir.Type32, 0)
	total := [2]ir.Value{zero, zero}
	add := func(entry ir.Value, rotation int) {
		entry = narrowNode(w.Emitter, ir.Node{Op: ir.OpRotL, Type: w.Type(entry), Imm: uint64(rotation), Args: []ir.Value{entry}})
		for i, half := range w.Split(ir.Type32, entry) {
			total[i] = w.Op(ir.OpXor, total[i], half)
		}
	}
	for _, g := range alternate(groups) {
		for _, entry := range w.lookUpGroup(g) {
			add(entry, g.rotation)
		}
	}
	for _, t := range terms {
		if t.sbox == nil {
			add(w.lookUpNibble(t, 0), 0)
			add(w.lookUpNibble(t, 1), 0)
		}
	}
	return w.Extract(t, w.Concat(ir.Type64, total[:]...), 0)
}

// alternate interleaves entries whose halves are swapped with the others. The halves arrive in an even and an odd
// register, which are in different register banks, and a lop3 with all three inputs in one bank takes 1.5 times as long.
func alternate(groups []lookupGroup) (ordered []lookupGroup) {
	for rest, swapped := slices.Clone(groups), false; len(rest) > 0; swapped = !swapped {
		i := max(slices.IndexFunc(rest, func(g lookupGroup) bool { return (g.rotation == 32) == swapped }), 0)
		ordered, rest = append(ordered, rest[i]), slices.Delete(rest, i, i+1)
	}
	return ordered
}

func (w *lookupWriter) lookUp(width, offset int, word, weights, column ir.Value) ir.Value {
	t := ir.Type32
	if width == 8 {
		t = ir.Type64
	}
	return w.Emit(ir.Node{Op: ir.OpLookup, Type: t, Imm: uint64(offset), Table: w.image, Args: []ir.Value{word, weights, column}})
}

func (w *lookupWriter) lookUpNibble(t term, nibble int) ir.Value {
	at := bytePosOf(w.Emitter, w.New[t.index])
	nibbles := w.OpConst(ir.OpAnd, w.OpImm(ir.OpShr, uint64(4*nibble), at.word), 0x0f*everyByte)
	weights := w.Const(ir.Type32, uint64(t.width())<<(8*at.index))
	return w.lookUp(t.width(), w.nibbleOffset(t.layer, t.column, nibble), nibbles, weights, w.Const(ir.Type32, 0))
}

// lookUpGroup avoids bank conflicts: at step k, a lane reads table k xor skew(lane).
func (w *lookupWriter) lookUpGroup(g lookupGroup) (entries []ir.Value) {
	size := len(g.indexes)
	skew := func(lane int) int { return lane / g.copies() % size }
	var from []bytePos // where each four index bytes are
	switch size {
	case 1:
		from = []bytePos{bytePosOf(w.Emitter, w.New[g.indexes[0]])}
	case 2:
		from = []bytePos{w.pair(g.indexes)}
	case 4:
		from = []bytePos{{w.quad(g.indexes), 0}}
	default:
		low, high := w.quad(g.indexes), w.quad(g.indexes[4:])
		choice := w.perLane(func(lane int) int { return 0x3210 + skew(lane)/4*0x4444 })
		from = []bytePos{{w.Op(ir.OpPermute, low, high, choice), 0}, {w.Op(ir.OpPermute, high, low, choice), 0}}
	}
	for k := range size {
		index := func(lane int) int { return from[k/4].index + (k^skew(lane))%4 }
		word, weights := from[k/4].word, w.perLane(func(lane int) int { return rowBytes << (8 * index(lane)) })
		if w.slowDot && size > 1 { // a dp2a sees only half of the word, so each lane moves its byte there
			word, weights = w.Op(ir.OpPermute, word, word, w.perLane(index)), w.Const(ir.Type32, rowBytes)
		}
		column := w.perLane(func(lane int) int { return ((k^skew(lane))*g.copies() + lane%g.copies()) * g.width })
		entries = append(entries, w.lookUp(g.width, g.offset(), word, weights, column))
	}
	return entries
}

// perLane emits a value that depends only on the lane.
func (w *lookupWriter) perLane(value func(lane int) int) ir.Value {
	var words [32]uint32
	varies := false
	for lane := range words {
		words[lane] = uint32(value(lane))
		varies = varies || words[lane] != words[0]
	}
	if !varies {
		return w.Const(ir.Type32, uint64(words[0]))
	}
	if w.lanes[words] == nil {
		w.lanes[words] = &ir.Table{Words: slices.Clone(words[:])}
	}
	return w.Emit(ir.Node{Op: ir.OpLane, Type: ir.Type32, Table: w.lanes[words]})
}
