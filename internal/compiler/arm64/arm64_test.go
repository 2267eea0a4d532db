package arm64

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"adit/internal/algo/hash"
	"adit/internal/compiler/ir"
	"adit/internal/compiler/irtest"
	"adit/internal/compiler/vector"
	"adit/internal/testenv"
)

func kernel(t *testing.T, f *ir.Func, features Features) *vector.Kernel {
	t.Helper()
	k, err := vector.NewKernel(f, features.Target())
	if err != nil {
		t.Fatal(err)
	}
	return k
}

// QEMU has no processor without AES, so running the code cannot show this.
func TestCodeKeepsToItsInstructionSets(t *testing.T) {
	for features, extensions := range map[Features]string{NEON: "", NEON | Apple: "", NEON | AES: "+aes"} {
		var code []byte
		for seed := range uint64(4) {
			code = append(code, encode(kernel(t, irtest.Random(seed, 4), features))...)
		}
		text := strings.Join(testenv.DisassembleA64(t, code, extensions), "\n")
		if strings.Contains(text, "aese") != features.Has(AES) {
			t.Errorf("with the features %#b, AES is used or left out wrongly", features)
		}
	}
}

// The truth tables of the inputs stand for all of their values at once.
func TestFormulasGiveTheirTruthTables(t *testing.T) {
	best, costs := formulas()
	for truth, f := range best {
		args := append(slices.Clone(f.args), 0, 0, 0)
		a, b, c := args[0], args[1], args[2]
		results := map[string]uint8{"mvn": ^a, "and": a & b, "bic": a &^ b, "orr": a | b, "orn": a | ^b, "eor": a ^ b, "bsl": c ^ a&(b^c)}
		if f.op != 0 && results[f.op.Info().Name] != uint8(truth) {
			t.Errorf("%#x is not %+v", truth, f)
		}
	}
	const a, b, c = ir.LogicA, ir.LogicB, ir.LogicC
	if majority := costs[a&b|a&c|b&c]; majority != costs[a^b]+costs[selection(a, b, c)] {
		t.Errorf("a majority costs %d, and not an xor and a selection", majority)
	}
}

// A loop is a routine's body, and how often it runs for a row of nonces.
type loop struct {
	text  []string
	trips int
}

// hotLoops returns the loops that run at least a tenth as many instructions as the hottest.
func hotLoops(t *testing.T, k *vector.Kernel) (loops []loop) {
	encode(k)
	most := 0
	for _, f := range k.Functions {
		for _, r := range f.Routines {
			e := &encoder{kernel: k}
			e.emitAll(r.Body)
			l := loop{testenv.DisassembleA64(t, e.Code, "+aes,+sha3"), max(f.Trips, 1) * max(r.Trips, 1) * vector.Lanes / r.Lanes(vectorBytes)}
			loops, most = append(loops, l), max(most, l.trips*len(l.text))
		}
	}
	return slices.DeleteFunc(loops, func(l loop) bool { return 10*l.trips*len(l.text) < most })
}

// simulate returns the cycles that a trip takes in llvm-mca's model of a core.
func simulate(t *testing.T, l loop, model string) float64 {
	const trips = 8
	cmd := exec.Command(testenv.Program(t, "llvm-mca"), "--mtriple=aarch64", "--mcpu="+model, "--mattr=+sha3", fmt.Sprint("--iterations=", trips),
		"--json", "--all-views=false", "--summary-view")
	cmd.Stdin = strings.NewReader(strings.Join(l.text, "\n"))
	output, err := cmd.Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok && bytes.Contains(failed.Stderr, []byte("not a recognized processor")) {
		testenv.Missing(t, "an llvm-mca that knows "+model)
	}
	var report struct {
		CodeRegions []struct{ SummaryView struct{ TotalCycles float64 } }
	}
	if err != nil || json.Unmarshal(output, &report) != nil || len(report.CodeRegions) != 1 {
		t.Fatalf("llvm-mca: %v\n%.500s", err, output)
	}
	return report.CodeRegions[0].SummaryView.TotalCycles / trips
}

// The bound is a loop's vector instructions over the core's vector pipes. Loads, stores and copies do not count, and
// it ignores that only some pipes can shift.
func TestHotLoopsFillTheVectorPipes(t *testing.T) {
	for _, c := range []struct {
		model    string
		pipes    float64
		features Features
		least    float64
	}{
		// The newest is first, so that an older llvm-mca, whose other models differ, skips the test.
		{"neoverse-v2", 4, NEON | AES | SHA3, 0.75}, // keccak's spills take their share of the pipes
		{"neoverse-n1", 2, NEON | AES, 0.8},
		{"neoverse-n2", 2, NEON | AES | SHA3, 0.8},
	} {
		for _, name := range []string{"blake2s", "skein512", "keccak256", "sha256"} {
			b := ir.NewBuilder()
			message := ir.Regroup[ir.Byte](ir.Inputs[ir.U32](b, 16, ir.PerNonce)...)
			var bound, cycles float64
			for _, l := range hotLoops(t, kernel(t, ir.Finish(b, ir.Regroup[ir.U32](hash.Primitives[name](b, message)...)...), c.features)) {
				for _, line := range l.text {
					if strings.Contains(line, " v") && !strings.HasPrefix(line, "mov") {
						bound += float64(l.trips) / c.pipes / vector.Lanes
					}
				}
				cycles += float64(l.trips) * simulate(t, l, c.model) / vector.Lanes
			}
			t.Logf("%s on %s: %.0f cycles a hash, %.0f%% of the bound", name, c.model, cycles, 100*bound/cycles)
			if bound < c.least*cycles {
				t.Fail()
			}
		}
	}
}
