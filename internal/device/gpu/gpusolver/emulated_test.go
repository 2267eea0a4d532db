package gpusolver

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"testing"

	"adit/internal/algo/equihash"
	"adit/internal/algo/equihash/equihashtest"
	"adit/internal/compiler/ptx"
	"adit/internal/compiler/scalar"
	"adit/internal/device/nvidia/cuda"
	"adit/internal/device/nvidia/cuda/cudatest"
	"adit/internal/work"
)

var small = equihashtest.Small

func targetOf(card cuda.Card) ptx.Target {
	return ptx.Target{SM: card.Describe().SM, SharedBytes: card.Describe().SharedBytes}
}

func load(card cuda.Card, target ptx.Target) (equihash.Solver, error) {
	p, err := Compile(target)
	if err != nil {
		return nil, err
	}
	return loadOn(card, p)
}

func loadOn(card cuda.Card, p *Program) (equihash.Solver, error) {
	ctx, err := card.Open()
	if err != nil {
		return nil, err
	}
	return p.Load(ctx, card.Describe().Multiprocessors)
}

func open(t *testing.T, card cuda.Card, target ptx.Target) equihash.Solver {
	t.Helper()
	s, err := load(card, target)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return s
}

// A small list strays further from its mean than Zcash's, so its buckets need this much room to lose nothing.
const roomy = 1.5

// openSmall makes a solver of the small size, whose buckets hold so many times the mean.
func openSmall(t *testing.T, card *cudatest.Card, bucketBits int, room float64) equihash.Solver {
	t.Helper()
	l := newLayout(small, bucketBits)
	for h := range l.layers {
		l.layers[h].slots = int(room * float64(l.meanSlots()))
	}
	l.assignOffsets()
	s, err := loadOn(card, newProgram(targetOf(card), l))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func someHeader() []byte { return equihashtest.Blocks()["zcash"][:equihash.HeaderSize] }

func TestOnePassFindsWhatWagnersAlgorithmDoes(t *testing.T) {
	const first, count = 1<<32 - 2, 2
	card := cudatest.NewCard(90, 227<<10)
	card.Multiprocessors = (count + 1) * multiprocessorsPerNonce
	header := equihashtest.Blocks()["hush"][:equihash.HeaderSize]
	got := equihashtest.Solve(t, openSmall(t, card, 3, roomy), header, first, count)
	if want := equihashtest.SmallSolutions(header, first, count); !reflect.DeepEqual(got, want) || len(want) == 0 {
		t.Errorf("got %d solutions, want %d", len(got), len(want))
	}
	for _, solution := range got {
		if err := small.Verify(scalar.Native, equihashtest.Block(header, solution)); err != nil {
			t.Error(err)
		}
	}
}

func TestBatchesKeepTheirHeadersAndOrder(t *testing.T) {
	const count = 2
	s, headers := openSmall(t, cudatest.NewCard(61, 48<<10), 5, roomy), [][]byte{someHeader(), make([]byte, equihash.HeaderSize)}
	s.(*solver).idle[0].mostPasses = count - 1 // so the first batch is queued in two parts, around the second
	for _, header := range headers {
		if err := s.Start(header, 100, count); err != nil {
			t.Fatal(err)
		}
	}
	for i, header := range headers {
		got, err := s.Finish()
		if want := equihashtest.SmallSolutions(header, 100, count); err != nil || !reflect.DeepEqual(got, want) || len(want) == 0 {
			t.Errorf("batch %d: got %d solutions, want %d: %v", i, len(got), len(want), err)
		}
	}
}

// With room for only the average, every second bucket and segment overflows. The emulator faults on any stray access.
func TestOverflowOnlyLosesSolutions(t *testing.T) {
	const first, count = 100, 4
	got := equihashtest.Solve(t, openSmall(t, cudatest.NewCard(89, 99<<10), 4, 1), someHeader(), first, count)
	all := equihashtest.SmallSolutions(someHeader(), first, count)
	for _, solution := range got {
		if !slices.ContainsFunc(all, func(s work.Candidate) bool { return reflect.DeepEqual(s, solution) }) {
			t.Errorf("a solution of nonce %d is made up", solution.Nonce)
		}
	}
	if len(got) == 0 || len(got) == len(all) {
		t.Errorf("%d of %d solutions were found, so this shows nothing", len(got), len(all))
	}
}

func TestKernelsAssembleForEveryGeneration(t *testing.T) {
	const mostSpilled = 160 // bytes
	for sm, sharedKiB := range map[int]int{61: 48, 75: 64, 86: 99, 89: 99, 90: 227, 120: 99} {
		t.Run(fmt.Sprintf("sm_%d", sm), func(t *testing.T) {
			t.Parallel()
			card := cudatest.NewCard(sm, sharedKiB<<10)
			open(t, card, targetOf(card))
			card.Assemble(t, mostSpilled)
		})
	}
}

func TestAnEmptyBatchHasNoSolutions(t *testing.T) {
	if solutions := equihashtest.Solve(t, openSmall(t, cudatest.NewCard(86, 99<<10), 4, 1), someHeader(), 0, 0); len(solutions) > 0 {
		t.Errorf("got %d", len(solutions))
	}
}

func TestAFaultIsReported(t *testing.T) {
	card, fault := cudatest.NewCard(86, 99<<10), errors.New("the card fell off the bus")
	card.Fault = func() error { return fault }
	s := openSmall(t, card, 4, 1)
	if err := s.Start(someHeader(), 0, 1); err != nil {
		t.Fatal(err)
	}
	if _, err := s.Finish(); !errors.Is(err, fault) {
		t.Errorf("got %v", err)
	}
}

func TestAPassShrinksToFitTheCard(t *testing.T) {
	for memory, want := range map[uint64]uint32{80 << 30: 5, 2 << 30: 2, 768 << 20: 1} {
		card := cudatest.NewCard(61, 48<<10)
		card.Multiprocessors, card.MemoryBytes = 132, memory
		if _, granule := open(t, card, targetOf(card)).Shape(); granule != want {
			t.Errorf("%d nonces in %d MiB, want %d", granule, memory>>20, want)
		}
	}
}

func TestAnUnfitCardIsToldWhatItLacks(t *testing.T) {
	poor := cudatest.NewCard(61, 48<<10)
	poor.MemoryBytes = 256 << 20
	for want, card := range map[string]*cudatest.Card{
		`needs 6\d\d MiB of the card's memory`: poor,
		`needs 4\d{4} bytes of shared memory`:  cudatest.NewCard(61, 32<<10),
	} {
		if _, err := load(card, targetOf(card)); err == nil || !regexp.MustCompile(want).MatchString(err.Error()) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
