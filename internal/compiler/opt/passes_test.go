package opt_test

import (
	"testing"

	"adit/internal/compiler/ir"
	"adit/internal/compiler/irtest"
	"adit/internal/compiler/opt"
)

// graph records a function of two per-job words and four per-nonce words.
func graph(build func(job, x []ir.U32) []ir.U32) *ir.Func {
	b := ir.NewBuilder()
	return ir.Finish(b, build(ir.Inputs[ir.U32](b, 2, ir.PerJob), ir.Inputs[ir.U32](b, 4, ir.PerNonce))...)
}

func shape(policy opt.LoopPolicy) func(*ir.Func) *ir.Func {
	return func(f *ir.Func) *ir.Func { return opt.ShapeLoops(f, policy) }
}

// keyed is ten rounds on three words, with a key schedule beside them.
func keyed(key ir.U32, x ...ir.U32) []ir.U32 {
	return ir.Repeat(10, append(x[:3:3], key), func(t ir.Trip, s []ir.U32) []ir.U32 {
		key := s[3].RotL(1).Xor(ir.TripConst(t, func(i int) uint32 { return uint32(i + 1) }))
		return []ir.U32{s[0].Add(s[1]), s[1].Xor(s[2]), s[2].Sub(s[0]).Xor(key), key}
	})[:3]
}

func TestWorkLeftForEachNonce(t *testing.T) {
	for name, c := range map[string]struct {
		pass  func(*ir.Func) *ir.Func
		build func(job, x []ir.U32) []ir.U32
		cost  int
		trips uint64 // of the loop that is left, if any
	}{
		"identities and repeats are free": {opt.Simplify, func(_, x []ir.U32) []ir.U32 {
			return []ir.U32{x[0].Add(x[1].Xor(x[1]), x[2]), x[2].RotL(5).RotR(5).Add(x[0])}
		}, 1, 0},
		"bytes written and read again are free": {opt.Simplify, func(_, x []ir.U32) []ir.U32 {
			return ir.FromBigEndian[uint32](ir.ToBigEndian(x[0].Add(x[1]))...)
		}, 1, 0},
		"a sum's uniform terms meet": {func(f *ir.Func) *ir.Func { return opt.Reassociate(opt.Simplify(f)) }, func(job, x []ir.U32) []ir.U32 {
			return []ir.U32{job[0].Add(x[0], job[1], x[1]).Sub(x[0].Const(7))}
		}, 2, 0},
		"choice is one operation": {opt.FuseLogic, func(_, x []ir.U32) []ir.U32 {
			return []ir.U32{x[0].And(x[1]).Xor(x[0].Not().And(x[2]))}
		}, 1, 0},
		"a shared gate goes into all of its users": {opt.FuseLogic, func(_, x []ir.U32) []ir.U32 {
			shared := x[0].Xor(x[1])
			return []ir.U32{shared.Xor(x[2]), shared.Xor(x[3])}
		}, 2, 0},
		"a key schedule leaves the loop": {shape(opt.LoopPolicy{Peel: 1}), func(job, x []ir.U32) []ir.U32 {
			return keyed(job[0], x...)
		}, 40, 10},
		"a body is repeated": {shape(opt.LoopPolicy{Body: 8, Peel: 1}), func(job, x []ir.U32) []ir.U32 {
			return keyed(job[0], x...)
		}, 40, 5},
		"a first trip that folds is peeled": {shape(opt.LoopPolicy{Peel: 0.3}), func(job, x []ir.U32) []ir.U32 {
			return keyed(job[0], job[0], x[1], job[1])
		}, 2 + 9*4, 9},
		"last trips that are partly dead are peeled": {shape(opt.LoopPolicy{Peel: 0.3}), func(job, x []ir.U32) []ir.U32 {
			return keyed(job[0], x...)[:1]
		}, 8*4 + 2 + 1, 8},
	} {
		t.Run(name, func(t *testing.T) {
			_, kernel := opt.Partition(irtest.CheckPasses(t, graph(c.build), []opt.Pass{{Name: name, Run: c.pass}}))
			var trips uint64
			for _, n := range kernel.Nodes {
				if n.Op == ir.OpLoop {
					trips = n.Imm
				}
			}
			if cost := opt.Cost(kernel); cost != c.cost || trips != c.trips {
				t.Errorf("cost %d with a loop of %d trips, want %d and %d", cost, trips, c.cost, c.trips)
			}
		})
	}
}
