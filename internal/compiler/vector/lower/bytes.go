package lower

import (
	"slices"

	"adit/internal/compiler/ir"
	"adit/internal/compiler/opt"
)

// sliceBytes replaces each matrix by operations on bytes, and splits the logic around S-boxes and matrices into
// bytes too. Logic costs the same at any size, and this way the bytes need not be transposed into words and back.
func (t Target) sliceBytes(f *ir.Func) *ir.Func { return t.slice(f, false) }

// slice splits all bytewise operations, or if all is false only those next to byte values.
func (t Target) slice(f *ir.Func, all bool) *ir.Func {
	wanted := wantedAsBytes(f)
	return rewriteLoops(f, func(r *opt.Rewriter, old ir.Value) ir.Value {
		n := r.Node(old)
		switch {
		case n.Class != ir.PerNonce && !all:
		case n.Op == ir.OpLinear:
			return r.Concat(n.Type, t.multiply(r.Emitter, n.Matrix, n.Args)...)
		case bytewise(&n) && n.Type != ir.Type8:
			some, every := madeOfBytes(r.F, n.Args)
			if all || every || some && wanted[old] {
				return splitNode(r.Emitter, n)
			}
		}
		return r.Emit(n)
	}, t.sliceLoop)
}

// bytewise reports whether each byte of the result is a function of one byte of each argument.
func bytewise(n *ir.Node) bool {
	return n.Op.Bitwise() || n.Op == ir.OpMapBytes || n.Op == ir.OpRotL && n.Imm%8 == 0
}

func readsBytes(n ir.Node) bool { return n.Op == ir.OpSBox || n.Op == ir.OpLinear }

// isByteLayer reports whether a loop's body has S-boxes or matrices, and nothing that needs whole words.
func isByteLayer(body *ir.Func) bool {
	return !IsOuterLoop(body) && slices.ContainsFunc(body.Nodes, readsBytes) && !slices.ContainsFunc(body.Nodes, func(n ir.Node) bool {
		return n.Op != ir.OpInput && n.Op != ir.OpConst && !regroups(n.Op) && !bytewise(&n) && !readsBytes(n) && n.Type != ir.Type8
	})
}

// wantedAsBytes marks the values that reach an S-box or a matrix through nothing but bytewise operations.
func wantedAsBytes(f *ir.Func) []bool {
	wanted := make([]bool, len(f.Nodes))
	for v, n := range slices.Backward(f.Nodes) {
		if readsBytes(n) || n.Op == ir.OpLoop && isByteLayer(n.Body) || wanted[v] && (bytewise(&n) || regroups(n.Op)) {
			for _, a := range n.Args {
				wanted[a] = true
			}
		}
	}
	return wanted
}

// madeOfBytes reports whether some, and whether all, of the values' per-nonce bytes were computed as bytes.
func madeOfBytes(f *ir.Func, values []ir.Value) (some, every bool) {
	every = true
	for _, v := range values {
		for i := range f.Nodes[v].Type.Size() {
			if source := f.Source(v, i).Value; !f.Uniform(source) {
				isByte := f.Nodes[source].Type == ir.Type8
				some, every = some || isByte, every && isByte
			}
		}
	}
	return some, some && every
}

func splitNode(e *opt.Emitter, n ir.Node) ir.Value {
	bytes := e.Split(ir.Type8, n.Args[0])
	if n.Op == ir.OpRotL {
		cut := len(bytes) - int(n.Imm/8)
		return e.Concat(n.Type, slices.Concat(bytes[cut:], bytes[:cut])...)
	}
	for i, x := range bytes {
		if n.Op == ir.OpMapBytes {
			bytes[i] = e.OpImm(n.Op, n.Imm, x)
		} else {
			bytes[i] = e.Op(n.Op, x, e.Extract(ir.Type8, n.Args[1], i))
		}
	}
	return e.Concat(n.Type, bytes...)
}

// sliceLoop splits the state and the feeds of a byte layer's loop into bytes. A byte of a feed that is the same
// constant in every trip, as most of a round constant often is, becomes a constant of the body.
func (t Target) sliceLoop(e *opt.Emitter, l ir.Loop) []ir.Value {
	if IsOuterLoop(l.Body) {
		l.Body = t.sliceBytes(l.Body)
	}
	if !isByteLayer(l.Body) {
		return e.EmitLoop(l)
	}
	body, sliced := opt.NewEmitter(), ir.Loop{Trips: l.Trips}
	var inputs []ir.Value
	for _, v := range l.State {
		bytes := e.Split(ir.Type8, v)
		sliced.State = append(sliced.State, bytes...)
		for i := range bytes {
			bytes[i] = body.F.AddInput(ir.Type8, ir.PerNonce)
		}
		inputs = append(inputs, body.Concat(e.Type(v), bytes...))
	}
	for _, feed := range l.Feeds {
		bytes := make([]ir.Value, e.Type(feed[0]).Size())
		for i := range bytes {
			column := make([]ir.Value, l.Trips)
			for trip, v := range feed {
				column[trip] = e.Extract(ir.Type8, v, i)
			}
			if c, ok := e.F.Const(column[0]); ok && ir.Invariant(column) {
				bytes[i] = body.Const(ir.Type8, c)
				continue
			}
			bytes[i] = body.F.AddInput(ir.Type8, max(e.F.Nodes[feed[0]].Class, ir.PerJob))
			sliced.Feeds = append(sliced.Feeds, column)
		}
		inputs = append(inputs, body.Concat(e.Type(feed[0]), bytes...))
	}
	var outputs []ir.Value
	for _, v := range body.Inline(l.Body, inputs) {
		outputs = append(outputs, body.Split(ir.Type8, v)...)
	}
	sliced.Body = t.slice(body.Finish(outputs), true)

	bytes, results := e.EmitLoop(sliced), make([]ir.Value, len(l.State))
	for i, v := range l.State {
		size := e.Type(v).Size()
		results[i], bytes = e.Concat(e.Type(v), bytes[:size]...), bytes[size:]
	}
	return results
}
