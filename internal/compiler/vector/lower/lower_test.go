package lower

import (
	"fmt"
	"slices"
	"testing"

	"adit/internal/algo/hash"
	"adit/internal/compiler/ir"
	"adit/internal/compiler/irtest"
	"adit/internal/compiler/opt"
)

var targets = []Target{{}, {Logic3: true, LeadingZeros: true}, {MapBytes: true}, {Logic3: true, MapBytes: true, LeadingZeros: true, OnesCount: true}}

// These run on any processor, and pin a wrong result on one pass.
func TestPassesKeepMeaning(t *testing.T) {
	for _, target := range targets {
		for seed := range uint64(25) {
			t.Run(fmt.Sprint(target, seed), func(t *testing.T) { irtest.CheckPasses(t, irtest.Random(seed, 4), Passes(target)) })
		}
	}
}

func TestByteLayersStayLoopsOfBytes(t *testing.T) {
	for _, name := range []string{"groestl256", "whirlpool", "fugue256"} {
		b := ir.NewBuilder()
		message := ir.Regroup[ir.Byte](ir.Inputs[ir.U32](b, 8, ir.PerNonce)...)
		f := irtest.CheckPasses(t, ir.Finish(b, ir.Regroup[ir.U32](hash.Primitives[name](b, message)...)...), Passes(targets[3]))
		loops := 0
		for _, n := range f.Nodes {
			if n.Op != ir.OpLoop {
				continue
			}
			loops++
			if slices.ContainsFunc(n.Body.Nodes, func(n ir.Node) bool { return n.Type != ir.Type8 }) {
				t.Errorf("%s has a loop with values wider than bytes", name)
			}
		}
		if loops == 0 {
			t.Errorf("%s has no loop left", name)
		}
	}
}

// Grøstl's authors give 16 doublings and 48 xors for MixBytes (Aoki and others, "Byte Slicing Grøstl", 2011).
func TestFactoringComesCloseToTheBestKnown(t *testing.T) {
	b := ir.NewBuilder()
	product := ir.Linear[uint64](ir.AESField.Circulant(2, 2, 3, 4, 5, 3, 5, 7), ir.Inputs[ir.Byte](b, 8, ir.PerNonce)...)
	counts := map[ir.Op]int{}
	for _, n := range opt.Run(ir.Finish(b, product), Passes(Target{})).Nodes {
		counts[n.Op]++
	}
	if counts[ir.OpMapBytes] > 16 || counts[ir.OpXor] > 52 {
		t.Errorf("%d doublings and %d xors", counts[ir.OpMapBytes], counts[ir.OpXor])
	}
}
