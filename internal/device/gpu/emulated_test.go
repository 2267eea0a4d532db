package gpu_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"adit/internal/algo"
	"adit/internal/algo/chain"
	"adit/internal/algo/family"
	"adit/internal/algo/hash"
	"adit/internal/algo/wildkeccak"
	"adit/internal/compiler/ir"
	"adit/internal/device"
	"adit/internal/device/devicetest"
	"adit/internal/device/gpu"
	"adit/internal/device/nvidia/cuda/cudatest"
	"adit/internal/work"
)

// models is one card of each generation, with the shared memory that a block can have there.
var models = []struct{ sm, sharedKiB int }{{61, 48}, {75, 64}, {86, 99}, {89, 99}, {90, 227}, {120, 99}}

// mostSpilled is in bytes. A few spills outside the loops cost nothing that can be measured, but a kernel with too
// many threads for its values spills thousands and runs at half speed.
const mostSpilled = 640

func emulated(model int) *cudatest.Card {
	m := models[model%len(models)]
	return cudatest.NewCard(m.sm, m.sharedKiB<<10)
}

func search(t *testing.T, s device.Searcher, r device.Range) device.Result {
	t.Helper()
	if err := s.Start(r); err != nil {
		t.Fatal(err)
	}
	result, err := s.Finish()
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// expectAsOnTheCPU searches the last nonces of a header with a limit that half of them meet.
func expectAsOnTheCPU(t *testing.T, s device.Searcher, a family.Program, header work.Header, count uint32) {
	t.Helper()
	r := device.Range{Header: header, Limit: 1 << 31, First: -count, Count: count}
	if got, want := search(t, s, r), devicetest.Hash(a, r); !slices.Equal(devicetest.Nonces(got), want) || got.Hashed != count {
		t.Errorf("got %v, want %v of %d", got, want, count)
	}
}

// The algorithms take turns on the models, so that each primitive meets each of them many times.
func TestEveryAlgorithm(t *testing.T) {
	for i, algorithm := range algo.All() {
		a := devicetest.Small(algorithm).Usual()
		if a.Info().Slow {
			continue // see TestCryptoNightInSmall
		}
		t.Run(algorithm.Name, func(t *testing.T) {
			t.Parallel()
			card := emulated(i)
			expectAsOnTheCPU(t, devicetest.Searcher(t, gpu.New(0, card), a), a, a.Sample(), 45)
			if card.SM == 61 && len(card.Loaded()) <= 3 { // the others' kernels have budgets, and long chains repeat them
				t.Run("ptxas", func(t *testing.T) { card.Assemble(t, mostSpilled) })
			}
		})
	}
}

// Only the H100's model has room for a block of Lyra2's matrices, and only some cards of that model have fast doubles.
func TestLargestModel(t *testing.T) {
	for name, fast := range map[string]bool{"lyra2v2": true, "allium": true, "qubit": true, "lyra2v3": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			a, card := devicetest.Chain(t, name), emulated(4)
			d := gpu.New(0, card)
			d.Target.FastDoubles = fast
			expectAsOnTheCPU(t, devicetest.Searcher(t, d, a), a, a.Sample(), 300)
			if doubles := strings.Contains(strings.Join(card.Loaded(), ""), ".f64"); doubles != fast {
				t.Errorf("doubles: %v", doubles)
			}
			t.Run("ptxas", func(t *testing.T) { card.Assemble(t, mostSpilled) })
		})
	}
}

// smallCryptoNight stands in for the real thing, over which the emulator would take hours.
func smallCryptoNight(t *testing.T, blobSize int) *chain.Chain {
	steps := slices.Clone(devicetest.Chain(t, "monero").Steps)
	steps[1] = chain.NewStage("mix", hash.CryptoNight{Cells: 1024, Iterations: 128, TweakBit: 4}.Mix)
	return &chain.Chain{Spec: family.Spec{Name: "small", HeaderSize: blobSize, NonceOffset: 39}, Steps: steps}
}

// The blob is of a size that leaves its last word part empty.
func TestCryptoNightInSmall(t *testing.T) {
	t.Parallel()
	a, card := smallCryptoNight(t, 77), emulated(2)
	expectAsOnTheCPU(t, devicetest.Searcher(t, gpu.New(0, card), a), a, a.Sample(), 24)
	t.Run("ptxas", func(t *testing.T) { card.Assemble(t, mostSpilled) })
}

func smallArgon2d(lanes int) *chain.Chain {
	a := hash.Argon2d{KiB: 16 * lanes, Lanes: lanes, Passes: 2, Version: 0x10}
	return &chain.Chain{Spec: family.Spec{Name: "small", HeaderSize: 80, NonceOffset: 76},
		Steps: []chain.Step{chain.Apply("start", a.Start), chain.Apply("fill", a.Fill), chain.Apply("tag", a.Tag)}}
}

// TestALongHashIsResumed has it with one lane.
func TestArgon2dInSmall(t *testing.T) {
	t.Parallel()
	a := smallArgon2d(4)
	expectAsOnTheCPU(t, devicetest.Searcher(t, gpu.New(0, emulated(2)), a), a, a.Sample(), 19)
}

func TestYespowerInSmall(t *testing.T) {
	for name, steps := range map[string][]chain.Step{
		"1.0": {chain.Apply("twice", func(_ *ir.Builder, header []ir.Byte) []ir.Byte { return slices.Concat(header[16:], header[16:]) }),
			chain.Apply("mix", hash.Yespower{N: 8, R: 2}.Mix)},
		"0.5": {chain.Primitive("sha256"), chain.NewStage("mix", hash.Yespower{N: 8, R: 1, Old: true}.MixOld)},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			a := &chain.Chain{Spec: family.Spec{Name: "small", HeaderSize: 80, NonceOffset: 76}, Steps: steps}
			for model := range 2 { // the first has room on chip for only a part of a warp
				card := emulated(model)
				expectAsOnTheCPU(t, devicetest.Searcher(t, gpu.New(0, card), a), a, a.Sample(), 43)
				if onChip := card.Traffic().Ideal > 0; onChip != (name == "0.5") {
					t.Errorf("SM %d: tables on chip: %t", card.SM, onChip)
				}
			}
		})
	}
}

// Its last node is left out.
func TestMinotaursForks(t *testing.T) {
	t.Parallel()
	whole := devicetest.Chain(t, "minotaurx")
	a := &chain.Chain{Spec: family.Spec{Name: "small", HeaderSize: 80, NonceOffset: 76}, Steps: whole.Steps[:len(whole.Steps)-2]}
	expectAsOnTheCPU(t, devicetest.Searcher(t, gpu.New(0, emulated(2)), a), a, a.Sample(), 40)
}

// This card has no room on chip for even a small matrix, so it is where lyra2z330's always is.
func TestLyra2InGlobalMemory(t *testing.T) {
	t.Parallel()
	a, card := devicetest.Chain(t, "lyra2z"), cudatest.NewCard(86, 20<<10)
	expectAsOnTheCPU(t, devicetest.Searcher(t, gpu.New(0, card), a), a, a.Sample(), 70)
}

func TestKnownNoncesOnEveryModel(t *testing.T) {
	for _, name := range []string{"blake2s", "gostcoin", "sha256d", "skein", "skein2", "tribus", "whirlpool"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			a := devicetest.Chain(t, name)
			for model := range models {
				card, known := emulated(model), algo.AnswersOf(a).Scans[model%2]
				hit := known.Nonces[len(known.Nonces)-1]
				r := device.Range{Header: known.Header, Limit: known.Target.Top(), First: hit - 499, Count: 500}
				from, _ := slices.BinarySearch(known.Nonces, r.First)
				if got := devicetest.Nonces(search(t, devicetest.Searcher(t, gpu.New(0, card), a), r)); !slices.Equal(got, known.Nonces[from:]) {
					t.Errorf("SM %d: got %d, want %d", card.SM, got, known.Nonces[from:])
				}
				// Only a first round, with part of its bytes known, may meet a conflict.
				if traffic := card.Traffic(); traffic.Passes*100 > traffic.Ideal*101 {
					t.Errorf("SM %d: bank conflicts: %+v", card.SM, traffic)
				}
				t.Run("ptxas", func(t *testing.T) { card.Assemble(t, mostSpilled) })
			}
		})
	}
}

func TestANewOrderCompilesNothing(t *testing.T) {
	t.Parallel()
	a, card := devicetest.Chain(t, "timetravel"), emulated(2)
	s := devicetest.Searcher(t, gpu.New(0, card), a)
	modules := len(card.Loaded())
	for _, known := range algo.AnswersOf(a).Scans {
		expectAsOnTheCPU(t, s, a, known.Header, 20)
	}
	if now := len(card.Loaded()); now != modules {
		t.Errorf("%d modules became %d", modules, now)
	}
}

func TestRangesUnderWayKeepTheirDatasets(t *testing.T) {
	t.Parallel()
	a := devicetest.Chain(t, "wildkeccak")
	s := devicetest.Searcher(t, gpu.New(0, emulated(0)), a)
	var want [][]uint32
	for _, entries := range []int{7, 5} {
		r := device.Range{Header: work.Header{Bytes: a.Sample().Bytes, Dataset: wildkeccak.MadeUp(entries)}, Limit: 1 << 31, Count: 20}
		if err := s.Start(r); err != nil {
			t.Fatal(err)
		}
		want = append(want, devicetest.Hash(a, r))
	}
	for _, nonces := range want {
		if got, err := s.Finish(); err != nil || !slices.Equal(devicetest.Nonces(got), nonces) {
			t.Errorf("got %v, %v; want %v", got, err, nonces)
		}
	}
}

func TestNoCandidateIsLostInAFlood(t *testing.T) {
	a := devicetest.Chain(t, "blake2s")
	expectAsOnTheCPU(t, devicetest.Searcher(t, gpu.New(0, emulated(0)), a), a, a.Sample(), 20_001)
}

func TestASmallCardTakesARangeInBatches(t *testing.T) {
	t.Parallel()
	a, card := devicetest.Chain(t, "quark"), emulated(1)
	card.MemoryBytes = 1 << 20
	expectAsOnTheCPU(t, devicetest.Searcher(t, gpu.New(0, card), a), a, a.Sample(), 500)
}

func TestScratchFitsTheCardOrSaysWhatItNeeds(t *testing.T) {
	t.Parallel()
	a, card := devicetest.Chain(t, "scrypt"), emulated(2)
	card.MemoryBytes = 2 << 20 // two streams of one block, at a gap that leaves 8 of a thread's 128 KiB
	if granule := devicetest.Searcher(t, gpu.New(0, card), a).Shape().Granule; granule != 64 {
		t.Errorf("a batch of %d", granule)
	}
	card.MemoryBytes = 1 << 30
	if _, err := gpu.New(0, card).Load(devicetest.Chain(t, "scrypt:21")); err == nil || !strings.Contains(err.Error(), "needs 4096 MiB") {
		t.Errorf("got %v", err)
	}
}

func TestEveryLookupGapGivesTheSameHashes(t *testing.T) {
	t.Parallel()
	a := devicetest.Chain(t, "scrypt-jane:6")
	for i, kibibytes := range []uint64{1600, 800, 400, 200} {
		card := cudatest.NewCard(models[i].sm, 20<<10) // too little shared memory for a warp's cells
		card.MemoryBytes = kibibytes << 10
		expectAsOnTheCPU(t, devicetest.Searcher(t, gpu.New(0, card), a), a, a.Sample(), 20)
		t.Run("ptxas", func(t *testing.T) { card.Assemble(t, mostSpilled) })
	}
}

func TestDroppedNoncesAreNotCounted(t *testing.T) {
	t.Parallel()
	a := devicetest.Chain(t, "quark")
	s := devicetest.Searcher(t, gpu.New(0, emulated(4)), a)
	r := device.Range{Header: a.Sample(), Limit: 1<<32 - 1, Count: 400, MayDrop: true}
	finished := search(t, s, r)
	if n := len(finished.Candidates); n != int(finished.Hashed) || n < 150 || n > 250 {
		t.Fatalf("%d of 400 were hashed, and %d met a limit that all meet; want about half, twice", finished.Hashed, n)
	}
	r.Limit = 1 << 30
	want := slices.DeleteFunc(devicetest.Hash(a, r), func(n uint32) bool { return !slices.Contains(devicetest.Nonces(finished), n) })
	if got := devicetest.Nonces(search(t, s, r)); !slices.Equal(got, want) {
		t.Errorf("got %d, want %d", got, want)
	}
}

func TestProfileFollowsTheNonces(t *testing.T) {
	t.Parallel()
	a := devicetest.Chain(t, "quark")
	parts, err := devicetest.Searcher(t, gpu.New(0, emulated(4)), a).(device.Profiler).Profile(device.Range{Header: a.Sample(), Count: 100})
	if err != nil {
		t.Fatal(err)
	}
	passes := map[string]uint32{}
	for _, part := range parts {
		for _, stage := range part.Stages {
			passes[stage] += part.Nonces
		}
	}
	// Each nonce of quark takes nine stages, and one of blake and bmw twice.
	var all uint32
	for _, n := range passes {
		all += n
	}
	if all != 900 || passes["blake512"]+passes["bmw512"] != 300 {
		t.Errorf("got %v", passes)
	}
}

func TestFaultsAreErrors(t *testing.T) {
	a, card := devicetest.Chain(t, "blake2s"), emulated(0)
	fault := errors.New("illegal address")
	card.Fault = func() error { return fault }
	if _, err := device.Open(t.Context(), gpu.New(0, card), a); !errors.Is(err, fault) {
		t.Errorf("a failed launch: got %v", err)
	}
	if _, err := gpu.New(0, cudatest.NewCard(52, 48<<10)).Load(a); err == nil || !strings.Contains(err.Error(), "5.2 is too old") {
		t.Errorf("an old card: got %v", err)
	}
}
