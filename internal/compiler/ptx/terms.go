package ptx

import (
	"slices"

	"adit/internal/compiler/ir"
	"adit/internal/compiler/opt"
)

// A term is one table lookup in an xor of several.
type term struct {
	layer
	column int
	index  ir.Value // the byte that is looked up
}

var (
	// identityMatrix completes the layer of an S-box that no matrix follows.
	identityMatrix = ir.NewMatrix(1, 1, func(in []byte) []byte { return in })
	// identityBox marks a layer whose table is not linear, so that it is not looked up by nibbles.
	identityBox = func() (box ir.SBox) {
		for x := range box {
			box[x] = byte(x)
		}
		return box
	}()
)

// termsOf lists the lookups that compute a per-nonce OpLinear or OpSBox, and is empty for any other node.
func termsOf(f *ir.Func, v ir.Value) (terms []term) {
	switch n := &f.Nodes[v]; {
	case f.Uniform(v):
	case n.Op == ir.OpSBox:
		terms = append(terms, term{layer{n.SBox, identityMatrix}, 0, n.Args[0]})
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

// sumsOf gives the lookups of each node. An S-box that only matrices read has none: it is merged into their tables.
func sumsOf(f *ir.Func) [][]term {
	sums, readDirectly := make([][]term, len(f.Nodes)), make([]bool, len(f.Nodes))
	for _, o := range f.Outputs {
		readDirectly[o] = true
	}
	for v := range slices.Backward(sums) {
		n := &f.Nodes[v]
		if n.Op != ir.OpSBox || readDirectly[v] {
			sums[v] = termsOf(f, ir.Value(v))
		}
		for _, a := range n.Args {
			readDirectly[a] = readDirectly[a] || n.Op != ir.OpLinear
		}
	}
	return sums
}

// layersOf lists the layers that f and its loops look up, once each.
func layersOf(f *ir.Func) (layers []layer) {
	for _, part := range f.WithBodies() {
		for _, terms := range sumsOf(part) {
			for _, t := range terms {
				if !slices.Contains(layers, t.layer) {
					layers = append(layers, t.layer)
				}
			}
		}
	}
	return layers
}

// mergeSBoxes makes one lookup of a 64-bit word whose bytes are eight S-boxes of the same byte.
func mergeSBoxes(f *ir.Func) *ir.Func {
	tables := map[[8]*ir.SBox]*ir.Matrix{}
	return opt.Lower(f, func(e *opt.Emitter, n ir.Node) ir.Value {
		word := e.Emit(n)
		if n.Op != ir.OpConcat || n.Type != ir.Type64 {
			return word
		}
		var boxes [8]*ir.SBox
		first := &e.F.Nodes[e.F.Source(word, 0).Value]
		for i := range boxes {
			b := &e.F.Nodes[e.F.Source(word, i).Value]
			boxes[i] = b.SBox
			if b.Op != ir.OpSBox || b.Args[0] != first.Args[0] {
				return word
			}
		}
		if tables[boxes] == nil {
			var t table
			for i, box := range boxes {
				for x := range t {
					t[x] |= uint64(box[x]) << (8 * i)
				}
			}
			tables[boxes] = &ir.Matrix{Rows: 8, Columns: [][256]uint64{t}}
		}
		index := e.Emit(ir.Node{Op: ir.OpSBox, Type: ir.Type8, SBox: &identityBox, Args: first.Args[:1:1]})
		return e.Emit(ir.Node{Op: ir.OpLinear, Type: ir.Type64, Matrix: tables[boxes], Args: []ir.Value{index}})
	})
}
