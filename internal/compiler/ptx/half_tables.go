package ptx

import (
	"cmp"
	"math/bits"
	"slices"

	"adit/internal/compiler/ir"
	"adit/internal/compiler/opt"
)

// Half tables. In the table of a matrix with small coefficients, all eight bytes of an entry follow from four: each is
// one of those, or the xor of two. Loading four and permuting trades two slots of shared memory for about three of the
// ALU, which pays in a kernel that leaves the ALU idle.

// A halving is how to get one column's product from four of its bytes.
type halving struct {
	column int
	kept   [4]ir.ByteMap
	// Each half of the product is the xor of two words. terms lists the bytes of those words, as indexes into kept.
	terms    [2][2][4]int
	permutes int
}

const zeroByte = 4 // in terms

// halvingOf finds the cheapest way to halve a column, if there is any.
func halvingOf(m *ir.Matrix, column int) (best halving, found bool) {
	var all [8]ir.ByteMap
	for i := range all {
		all[i] = m.At(i, column)
	}
	for choice := range uint8(255) {
		if bits.OnesCount8(choice) != 4 {
			continue
		}
		h := halving{column: column}
		for i, rest := 0, choice; rest != 0; i, rest = i+1, rest&(rest-1) {
			h.kept[i] = all[bits.TrailingZeros8(rest)]
		}
		// The low or high word needs no permute. Any other choice is sorted, so that columns can share its table.
		if choice != 0x0f && choice != 0xf0 {
			slices.Sort(h.kept[:])
		}
		if h.express(all) && (!found || cmp.Or(h.permutes-best.permutes, slices.Compare(h.kept[:], best.kept[:])) < 0) {
			best, found = h, true
		}
	}
	return best, found
}

// express fills in the terms, and reports whether the kept bytes are enough.
func (h *halving) express(all [8]ir.ByteMap) bool {
	maps := append(h.kept[:4:4], 0)
	for i, want := range all {
		second := zeroByte
		for second >= 0 && !slices.Contains(maps, want^maps[second]) {
			second--
		}
		if second < 0 {
			return false
		}
		h.terms[i/4][0][i%4], h.terms[i/4][1][i%4] = slices.Index(maps, want^maps[second]), second
	}
	for half := range h.terms {
		if h.kept == [4]ir.ByteMap(all[4*half:]) {
			h.terms[half][0] = [4]int{0, 1, 2, 3}
			continue
		}
		h.permutes++
		if slices.Min(h.terms[half][1][:]) != zeroByte {
			h.permutes++
		}
	}
	return true
}

// A halvedMatrix is a matrix split into the columns that use half tables and the rest.
type halvedMatrix struct {
	halvings []halving
	kept     []*ir.Matrix // of each halving
	rest     *ir.Matrix   // the other columns
}

// halve takes the cheapest pairs of columns out of a matrix. In a circulant matrix, columns four apart share a table.
func halve(m *ir.Matrix, pairs int) (h halvedMatrix) {
	for column := range 4 {
		low, lowOK := halvingOf(m, column)
		if high, highOK := halvingOf(m, column+4); lowOK && highOK {
			h.halvings = append(h.halvings, low, high)
		}
	}
	slices.SortStableFunc(h.halvings, func(a, b halving) int { return a.permutes - b.permutes })
	h.halvings = h.halvings[:min(2*pairs, len(h.halvings))]
	for _, halving := range h.halvings {
		h.kept = append(h.kept, ir.NewMatrix(4, 1, func(in []byte) (out []byte) {
			for _, kept := range halving.kept {
				out = append(out, byte(kept.Apply(uint64(in[0]))))
			}
			return out
		}))
	}
	h.rest = &ir.Matrix{Rows: m.Rows, Columns: notHalved(m.Columns, h.halvings)}
	return h
}

func notHalved[E any](columns []E, halvings []halving) (rest []E) {
	for i, column := range columns {
		if !slices.ContainsFunc(halvings, func(h halving) bool { return h.column == i }) {
			rest = append(rest, column)
		}
	}
	return rest
}

// halveTables gives half tables to at most this many pairs of columns of each 64x64-bit matrix.
func halveTables(f *ir.Func, pairs int) *ir.Func {
	matrices := map[*ir.Matrix]halvedMatrix{}
	return opt.Lower(f, func(e *opt.Emitter, n ir.Node) ir.Value {
		substituted := func(a ir.Value) bool { return e.F.Nodes[a].Op == ir.OpSBox && !e.F.Uniform(a) }
		if n.Op != ir.OpLinear || n.Type != ir.Type64 || len(n.Args) != 8 || !slices.ContainsFunc(n.Args, substituted) {
			return e.Emit(n)
		}
		if _, known := matrices[n.Matrix]; !known {
			matrices[n.Matrix] = halve(n.Matrix, pairs)
		}
		m := matrices[n.Matrix]
		sum := e.Split(ir.Type32, e.Emit(ir.Node{Op: ir.OpLinear, Type: ir.Type64, Matrix: m.rest, Args: notHalved(n.Args, m.halvings)}))
		for i, h := range m.halvings {
			kept := e.Emit(ir.Node{Op: ir.OpLinear, Type: ir.Type32, Matrix: m.kept[i], Args: []ir.Value{n.Args[h.column]}})
			bytes := append(e.Split(ir.Type8, kept), e.Const(ir.Type8, 0))
			for half, terms := range h.terms {
				for _, t := range terms {
					sum[half] = e.Op(ir.OpXor, sum[half], e.Concat(ir.Type32, bytes[t[0]], bytes[t[1]], bytes[t[2]], bytes[t[3]]))
				}
			}
		}
		return e.Concat(ir.Type64, sum...)
	})
}
