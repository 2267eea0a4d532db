package ptx

import (
	"slices"

	"adit/internal/ir"
	"adit/internal/ir/opt"
)

// maxStagger is the most tables that one page holds: their bytes fill two registers.
const maxStagger = 8

// plainByte is the layer of an S-box that no matrix follows.
var plainByte = ir.NewMatrix(1, 1, func(in []byte) []byte { return in })

// A term is one lookup of a sum.
type term struct {
	layer
	column int
	index  ir.Value // the byte that is looked up
}

// termsOf lists the lookups that compute a per-nonce OpLinear or OpSBox, and is empty for any other node.
func termsOf(f *ir.Func, v ir.Value) (terms []term) {
	switch n := &f.Nodes[v]; {
	case f.Uniform(v):
	case n.Op == ir.OpSBox:
		terms = append(terms, term{layer{n.SBox, plainByte}, 0, n.Args[0]})
	case n.Op == ir.OpLinear:
		for column, a := range n.Args {
			if arg := &f.Nodes[a]; arg.Op == ir.OpSBox {
				terms = append(terms, term{layer{arg.SBox, n.Matrix}, column, arg.Args[0]})
			} else if !f.IsConst(a, 0) {
				terms = append(terms, term{layer{nil, n.Matrix}, column, a})
			}
		}
	}
	return terms
}

// sumsOf gives the lookups of each node, but for the S-boxes that only matrices read: those become part of a table.
func sumsOf(f *ir.Func) [][]term {
	sums, readDirectly := make([][]term, len(f.Nodes)), make([]bool, len(f.Nodes))
	for _, o := range f.Outputs {
		readDirectly[o] = true
	}
	for v, n := range slices.Backward(f.Nodes) {
		if n.Op != ir.OpSBox || readDirectly[v] {
			sums[v] = termsOf(f, ir.Value(v))
		}
		for _, a := range n.Args {
			readDirectly[a] = readDirectly[a] || n.Op != ir.OpLinear
		}
	}
	return sums
}

// planTables lays out the tables that f's lookups need in so many bytes of shared memory.
func planTables(f *ir.Func, budget int) (*layout, error) {
	l := &layout{columns: map[layer][]tableRef{}, image: &ir.Table{}}
	for _, part := range f.WithBodies() {
		for _, t := range slices.Concat(sumsOf(part)...) {
			l.add(t.layer)
		}
	}
	return l, l.fit(budget)
}

// lowerLookups turns S-boxes and matrices into conflict-free lookups in the layout's image.
func (l *layout) lowerLookups(f *ir.Func) *ir.Func {
	lanes := map[[32]uint32]*ir.Table{}
	return opt.WithBodies(f, func(f *ir.Func) *ir.Func {
		w := &lookupWriter{layout: l, lanes: lanes, pairs: map[[2]ir.ByteSource][][2]int{}}
		groups := make([][]group, len(f.Nodes))
		for v, terms := range sumsOf(f) {
			groups[v] = l.groupTerms(terms)
			w.notePairs(f, groups[v])
		}
		return opt.Rewrite(f, func(r *opt.Rewriter, old ir.Value) ir.Value {
			if groups[old] == nil {
				return r.Copy(old)
			}
			w.Rewriter = r
			return w.sum(f.Nodes[old].Type, groups[old])
		})
	})
}

// A group is lookups in one page: a single one, or one in each of the page's tables, in their order.
type group struct {
	tableRef // of the first
	indexes  []ir.Value
}

func (l *layout) groupTerms(terms []term) (groups []group) {
	taken := make([]bool, len(terms))
	for i, t := range terms {
		if taken[i] {
			continue
		}
		ref := l.columns[t.layer][t.column]
		whole, members := group{tableRef{ref.family, ref.index &^ (ref.perPage - 1), ref.swapped}, nil}, []int{}
		for slot := range ref.perPage {
			want := tableRef{ref.family, whole.index + slot, ref.swapped}
			for j, other := range terms {
				if !taken[j] && j >= i && l.columns[other.layer][other.column] == want {
					whole.indexes, members = append(whole.indexes, other.index), append(members, j)
					break
				}
			}
		}
		if len(members) < ref.perPage {
			whole, members = group{ref, []ir.Value{t.index}}, []int{i}
		}
		for _, j := range members {
			taken[j] = true
		}
		groups = append(groups, whole)
	}
	return groups
}

// A lookupWriter emits the lookups of one function.
type lookupWriter struct {
	*opt.Rewriter
	*layout
	lanes map[[32]uint32]*ir.Table
	// pairs lists, for two words of the old function, the pairs of their bytes that some group needs side by side.
	// One permute then serves two of them.
	pairs map[[2]ir.ByteSource][][2]int
}

// pairOf names two bytes by their words and their places in them.
func pairOf(f *ir.Func, bytes []ir.Value) (words [2]ir.ByteSource, indexes [2]int) {
	for i := range words {
		words[i] = f.Source(bytes[i], 0)
		indexes[i] = words[i].Index & 3
		words[i].Index &^= 3
	}
	return words, indexes
}

func (w *lookupWriter) notePairs(f *ir.Func, groups []group) {
	for _, g := range groups {
		for i := 0; i+1 < len(g.indexes); i += 2 {
			if words, indexes := pairOf(f, g.indexes[i:]); !slices.Contains(w.pairs[words], indexes) {
				w.pairs[words] = append(w.pairs[words], indexes)
			}
		}
	}
}

// pair puts two bytes side by side in one half of a word, and returns the first.
func (w *lookupWriter) pair(bytes []ir.Value) place {
	words, indexes := pairOf(w.Old, bytes)
	a, b := placeOf(w.Emitter, w.New[bytes[0]]), placeOf(w.Emitter, w.New[bytes[1]])
	if a.word == b.word && a.index%2 == 0 && b.index == a.index+1 {
		return a
	}
	all := w.pairs[words]
	at := slices.Index(all, indexes)
	if a.index != indexes[0] || b.index != indexes[1] { // a byte has moved since the pairs were noted
		all, at = [][2]int{{a.index, b.index}}, 0
	}
	var places []place
	for _, p := range all[at&^1 : min(at&^1+2, len(all))] {
		places = append(places, place{a.word, p[0]}, place{b.word, p[1]})
	}
	return place{gather(w.Emitter, places...), at % 2 * 2}
}

func (w *lookupWriter) quad(bytes []ir.Value) ir.Value {
	low, high := w.pair(bytes), w.pair(bytes[2:])
	if low.word == high.word && low.index == 0 && high.index == 2 {
		return low.word
	}
	return gather(w.Emitter, low, place{low.word, low.index + 1}, high, place{high.word, high.index + 1})
}

// perLane emits a value that depends only on the lane.
func (w *lookupWriter) perLane(value func(lane int) int) ir.Value {
	var words [32]uint32
	for lane := range words {
		words[lane] = uint32(value(lane))
	}
	if words == [32]uint32(slices.Repeat(words[:1], 32)) {
		return w.Const(ir.Type32, uint64(words[0]))
	}
	if w.lanes[words] == nil {
		w.lanes[words] = &ir.Table{Words: words[:]}
	}
	return w.Emit(ir.Node{Op: ir.OpLane, Type: ir.Type32, Table: w.lanes[words]})
}

// lookups emits a group. At step k, a lane reads table k xor turn(lane).
func (w *lookupWriter) lookups(g group) (results []ir.Value) {
	size := len(g.indexes)
	turn := func(lane int) int { return lane / g.copies() % size }
	var words []ir.Value
	first := 0
	switch size {
	case 1:
		at := placeOf(w.Emitter, w.New[g.indexes[0]])
		words, first = []ir.Value{at.word}, at.index
	case 2:
		at := w.pair(g.indexes)
		words, first = []ir.Value{at.word}, at.index
	case 4:
		words = []ir.Value{w.quad(g.indexes)}
	default:
		low, high := w.quad(g.indexes), w.quad(g.indexes[4:])
		choice := w.perLane(func(lane int) int { return 0x3210 + turn(lane)/4*0x4444 })
		words = []ir.Value{w.Op(ir.OpPermute, low, high, choice), w.Op(ir.OpPermute, high, low, choice)}
	}
	t := ir.Type32
	if g.width == 8 {
		t = ir.Type64
	}
	offset := (g.firstPage+g.index/g.perPage)*pageBytes + g.index%g.perPage*g.copies()*g.width
	for k := range size {
		weights := w.perLane(func(lane int) int { return rowBytes << (8 * (first + (k^turn(lane))%4)) })
		column := w.perLane(func(lane int) int { return ((k^turn(lane))*g.copies() + lane%g.copies()) * g.width })
		results = append(results, w.Emit(ir.Node{
			Op: ir.OpLookup, Type: t, Imm: uint64(offset), Table: w.image, Args: []ir.Value{words[k/4], weights, column},
		}))
	}
	return results
}

func (w *lookupWriter) sum(t ir.Type, groups []group) ir.Value {
	zero := w.Const(ir.Type32, 0)
	total := [2]ir.Value{zero, zero}
	for _, g := range groups {
		for _, entry := range w.lookups(g) {
			halves := w.Split(ir.Type32, entry)
			if g.swapped {
				slices.Reverse(halves)
			}
			for i, half := range halves {
				total[i] = w.Op(ir.OpXor, total[i], half)
			}
		}
	}
	return w.Extract(t, w.Concat(ir.Type64, total[:]...), 0)
}
