package gpu

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"adit/internal/algo/chain"
	"adit/internal/compiler/ptx"
	"adit/internal/device"
	"adit/internal/device/devicetest"
	"adit/internal/device/nvidia/cuda"
	"adit/internal/device/nvidia/cuda/cudatest"
	"adit/internal/diskcache"
)

func expectRightHashes(t *testing.T, d device.Device, c *chain.Chain) {
	t.Helper()
	s, err := d.Load(c)
	if err != nil {
		t.Fatal(err)
	}
	r := device.Range{Header: c.Sample(), Limit: 1 << 31, Count: 33}
	startErr := s.Start(r)
	got, err := s.Finish()
	if err := errors.Join(startErr, err, s.Close()); err != nil || !slices.Equal(devicetest.Nonces(got), devicetest.Hash(c, r)) {
		t.Errorf("got %v, %v", got, err)
	}
}

// Between them these have tables, staggered barriers, scratch and a dataset with a head.
func TestNoAlternativeChangesAHash(t *testing.T) {
	for name, choices := range map[string][]string{
		"myr-gr":  {"offloading", "block size", "unrolling", "half tables", "table size", "balance of the pipes", "barriers"},
		"lyra2v2": {"doubles", "place of the scratch"},
		"meowpow": {"copies of the dataset's head", "pipelining"},
	} {
		for _, choice := range ptx.Choices {
			if !slices.Contains(choices, choice.Name) {
				continue
			}
			t.Run(name+" "+choice.Name, func(t *testing.T) {
				t.Parallel()
				c := devicetest.Small(devicetest.Algorithm(t, name)).Usual().(*chain.Chain)
				card := cudatest.NewCard(h100.SM, h100.SharedBytes)
				card.Multiprocessors = 1
				d := New(0, card)
				variants := (&tuner{Search: Search{Header: c.Sample()}, best: newProgram(c, h100, tuning{})}).variants(choice)
				if len(variants) == 0 {
					t.Error("no alternative changes the code")
				}
				for _, p := range variants {
					expectRightHashes(t, variantOn{d, p}, c)
				}
			})
		}
	}
}

func TestAKernelJoinsTheOneBeforeItWhereBothFit(t *testing.T) {
	t.Parallel()
	c := &chain.Chain{Spec: devicetest.Chain(t, "x11").Spec, Steps: []chain.Step{
		chain.Primitive("blake512"), chain.Primitive("simd512"), chain.Primitive("echo512"), chain.Primitive("hamsi512"),
	}}
	apart := newPlanner(c, h100, cuts{})
	joined, refused := apart.recut(h100, cuts{Joined: "hamsi512"}), apart.recut(h100, cuts{Joined: "echo512"})
	if len(apart.units) != 4 || len(joined.units) != 3 || len(refused.units) != 4 { // SIMD needs twice the registers
		t.Errorf("the kernels are %s; or %s; or %s", apart, joined, refused)
	}
	expectRightHashes(t, variantOn{New(0, cudatest.NewCard(h100.SM, h100.SharedBytes)), programOf(joined, tuning{})}, c)
}

func searchOf(t *testing.T, c *chain.Chain, score func(*kernel) float64) Search {
	return Search{
		Setup: device.NewSetup(c, c.Sample()), Header: c.Sample(), Limit: time.Hour,
		Score: func(_ context.Context, s device.Searcher) (float64, error) {
			return score(s.(*searcher).kernels[s.(*searcher).planner.units[0]]), nil
		},
		Progress: func(string, int, int, float64) {},
		Refused:  func(err error) { t.Error(err) },
	}
}

// unscanned has no known scans, so its self-test is quick in the emulator.
func unscanned(t *testing.T) *chain.Chain {
	c := devicetest.Chain(t, "blakecoin")
	spec := c.Spec
	spec.Name, spec.Vectors = "unscanned", ""
	return &chain.Chain{Spec: spec, Steps: c.Steps}
}

func loadedKernel(t *testing.T, card *cudatest.Card, disk diskcache.Dir, c *chain.Chain) *kernel {
	s := devicetest.Searcher(t, Rig([]cuda.Card{card}, disk)[0], c).(*searcher)
	return s.kernels[s.planner.units[0]]
}

func TestMiningUsesWhatASearchFinds(t *testing.T) {
	t.Parallel()
	c, disk := unscanned(t), diskcache.Dir{Path: t.TempDir(), Version: "1"}
	d := Rig([]cuda.Card{cudatest.NewCard(86, 99<<10)}, disk)[0].(*Device)
	best := func(k *kernel) bool { return k.Threads == 384 && !strings.Contains(k.Text, "dp2a") }
	gain, err := d.Tune(t.Context(), searchOf(t, c, func(k *kernel) float64 {
		return map[bool]float64{true: 3, false: 1}[k.Threads == 384] * map[bool]float64{true: 1, false: 2}[strings.Contains(k.Text, "dp2a")]
	}))
	if err != nil || gain != 6 {
		t.Fatalf("a gain of %v, %v", gain, err)
	}
	if !best(loadedKernel(t, cudatest.NewCard(86, 99<<10), disk, c)) {
		t.Error("an equal card does not use it")
	}
	if best(loadedKernel(t, cudatest.NewCard(89, 99<<10), disk, c)) || best(loadedKernel(t, cudatest.NewCard(86, 99<<10), diskcache.Dir{Path: disk.Path, Version: "2"}, c)) {
		t.Error("another card or version uses it")
	}

	// The score now rises with every measurement, which fools each step but not the last comparison.
	drift := 1.0
	gain, err = d.Tune(t.Context(), searchOf(t, c, func(*kernel) float64 { drift++; return drift }))
	if k := loadedKernel(t, cudatest.NewCard(86, 99<<10), disk, c); err != nil || gain != 1 || k.Threads != 512 {
		t.Errorf("a drift gave a gain of %v and %d threads, %v", gain, k.Threads, err)
	}
}

// A miscompilingCard gets the kernels of one block size wrong.
type miscompilingCard struct{ *cudatest.Card }

type miscompilingContext struct{ cuda.Context }

func (c miscompilingCard) Open() (cuda.Context, error) {
	ctx, err := c.Card.Open()
	return miscompilingContext{ctx}, err
}

func (c miscompilingContext) Compile(text string) ([]byte, error) {
	if strings.Contains(text, ".maxntid 384") {
		text = strings.Replace(text, "xor.b32", "or.b32", 9)
	}
	return c.Context.Compile(text)
}

func TestAVariantCountsOnlyAfterItsSelfTest(t *testing.T) {
	t.Parallel()
	d := Rig([]cuda.Card{miscompilingCard{cudatest.NewCard(86, 99<<10)}}, diskcache.Dir{Path: t.TempDir()})[0].(*Device)
	s := searchOf(t, unscanned(t), func(k *kernel) float64 { return map[bool]float64{true: 3, false: 1}[k.Threads == 384] })
	var refusals []error
	s.Refused = func(err error) { refusals = append(refusals, err) }
	if gain, err := d.Tune(t.Context(), s); err != nil || gain != 1 || len(refusals) != 1 || !strings.Contains(refusals[0].Error(), "self-test failed") {
		t.Errorf("a gain of %v, %v, after %v", gain, err, refusals)
	}
}
