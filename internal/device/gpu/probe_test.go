package gpu_test

import (
	"strings"
	"testing"

	"adit/internal/device/devicetest"
	"adit/internal/device/gpu"
	"adit/internal/device/nvidia/cuda"
	"adit/internal/device/nvidia/cuda/cudatest"
	"adit/internal/diskcache"
)

// codeOn hashes on a card that is measured first, unless the disk knows it, and returns the hashing kernels' text.
func codeOn(t *testing.T, card *cudatest.Card, disk diskcache.Dir, name string) (code string, probed bool) {
	a := devicetest.Chain(t, name)
	expectAsOnTheCPU(t, devicetest.Searcher(t, gpu.Rig([]cuda.Card{card}, disk)[0], a), a, a.Sample(), 40)
	for _, text := range card.Loaded() {
		if strings.Contains(text, "%clock") {
			probed = true
		} else {
			code += text
		}
	}
	return code, probed
}

func TestTheCardsSpeedsDecideItsInstructions(t *testing.T) {
	for _, c := range []struct {
		instruction string
		cost        cudatest.Cost
		algorithm   string
		sign        string // of the choice, in the code
	}{
		{"dp4a.u32.u32", cudatest.Cost{Pipe: "FMA", Cycles: 33}, "x15", "dp4a"}, // as owners of CMP cards report
		{"dp4a.u32.u32", cudatest.Cost{Pipe: "FMA", Cycles: 33}, "gostcoin", "dp4a"},
		{"mad.lo.u32", cudatest.Cost{Pipe: "ALU", Cycles: 6}, "blake2s", "dp2a"},
		{"mul.rz.f32", cudatest.Cost{Pipe: "FMA", Cycles: 32}, "sha256d", "mul.rz.f32"},
		{"mul.rz.f64", cudatest.Cost{Pipe: "FP64", Cycles: 2}, "lyra2v2", "mul.rz.f64"},
	} {
		t.Run(c.algorithm, func(t *testing.T) {
			t.Parallel()
			unusual := emulated(2)
			unusual.Costs[c.instruction] = c.cost
			code, _ := codeOn(t, unusual, diskcache.Dir{}, c.algorithm)
			usual, _ := codeOn(t, emulated(2), diskcache.Dir{}, c.algorithm)
			cheaper := c.cost.Cycles < emulated(2).Costs[c.instruction].Cycles
			if strings.Contains(code, c.sign) != cheaper || strings.Contains(usual, c.sign) == cheaper {
				t.Errorf("%s at %v does not decide on %s", c.instruction, c.cost, c.sign)
			}
			t.Run("ptxas", func(t *testing.T) { unusual.Assemble(t, mostSpilled) })
		})
	}
}

func TestAKindOfCardIsMeasuredOnce(t *testing.T) {
	t.Parallel()
	disk := diskcache.Dir{Path: t.TempDir()}
	slow, twin, updated := emulated(2), emulated(2), emulated(2)
	slow.Costs["dp4a.u32.u32"], updated.Driver = cudatest.Cost{Pipe: "FMA", Cycles: 33}, 13010
	first, _ := codeOn(t, slow, disk, "fugue256")
	if code, probed := codeOn(t, twin, disk, "fugue256"); probed || code != first {
		t.Errorf("an equal card was measured: %v; its code is the same: %v", probed, code == first)
	}
	if _, probed := codeOn(t, updated, disk, "fugue256"); !probed {
		t.Error("a new driver was not measured")
	}
}
