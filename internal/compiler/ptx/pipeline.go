package ptx

import (
	"slices"

	"adit/internal/compiler/ir"
	"adit/internal/compiler/opt"
)

func readsHead(n ir.Node) bool   { return n.Op == ir.OpFetch && n.Memory.Cells > 0 }
func readsGlobal(n ir.Node) bool { return n.Op == ir.OpFetch && n.Memory.Cells == 0 }

// pipelineFetches rotates each inner loop that reads both the dataset and its head, so that what a trip fetches from
// global memory is first used in the next trip. ptxas would use it at once to free its registers, and the warp would then wait
// with its reads of shared memory still to do.
func (t Target) pipelineFetches(f *ir.Func) *ir.Func {
	if !t.MemoryBound || t.Tuning.Unpipelined {
		return f
	}
	return opt.WithBodies(f, func(f *ir.Func) *ir.Func {
		return opt.RewriteLoops(f, (*opt.Rewriter).Copy, func(r *opt.Rewriter, _ ir.Value, n ir.Node) []ir.Value {
			l := n.Loop()
			if l.Trips < 2 || len(l.Body.WithBodies()) > 1 || !slices.ContainsFunc(l.Body.Nodes, readsHead) || !slices.ContainsFunc(l.Body.Nodes, readsGlobal) {
				return r.EmitLoop(l)
			}
			front, back := cutAtFetches(l.Body)
			first, rotated := slices.Clone(l.State), ir.Loop{Trips: l.Trips - 1}
			for _, feed := range l.Feeds {
				first, rotated.Feeds = append(first, feed[0]), append(rotated.Feeds, feed[1:])
			}
			rotated.State = r.Inline(front, first)

			e := opt.NewEmitter()
			for _, v := range slices.Concat(rotated.State, first[len(l.State):]) {
				e.F.AddInput(r.Type(v), ir.PerNonce)
			}
			carried, feeds := e.F.Inputs[:len(rotated.State)], e.F.Inputs[len(rotated.State):]
			rotated.Body = e.Finish(e.Inline(front, slices.Concat(e.Inline(back, carried), feeds)))
			return r.Inline(back, r.EmitLoop(rotated))
		})
	})
}

// cutAtFetches splits a body in two. The back is all that depends on a fetch from global memory, and its inputs are the
// outputs of the front.
func cutAtFetches(body *ir.Func) (front, back *ir.Func) {
	front = &ir.Func{Nodes: body.Nodes, Inputs: body.Inputs}
	e, moved, late := opt.NewEmitter(), map[ir.Value]ir.Value{}, make([]bool, len(body.Nodes))
	inBack := func(v ir.Value) ir.Value {
		if _, ok := moved[v]; ok {
			return moved[v]
		}
		if n := body.Nodes[v]; n.Op == ir.OpConst {
			return e.Emit(n)
		}
		moved[v], front.Outputs = e.F.AddInput(body.Nodes[v].Type, ir.PerNonce), append(front.Outputs, v)
		return moved[v]
	}
	inBackEach := func(values []ir.Value) (mapped []ir.Value) {
		for _, v := range values {
			mapped = append(mapped, inBack(v))
		}
		return mapped
	}
	for v, n := range body.Nodes {
		late[v] = slices.ContainsFunc(n.Args, func(a ir.Value) bool { return late[a] || readsGlobal(body.Nodes[a]) })
		if late[v] {
			n.Args = inBackEach(n.Args)
			moved[ir.Value(v)] = e.Emit(n)
		}
	}
	return front, e.Finish(inBackEach(body.Outputs))
}
