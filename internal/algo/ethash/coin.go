package ethash

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"adit/internal/algo/chain"
	"adit/internal/algo/family"
	"adit/internal/algo/hash"
	"adit/internal/compiler/ir"
	"adit/internal/work"
)

// rules are what a coin has chosen.
type rules struct {
	name    string
	present uint64 // about the chain's height today
	program
	*recipe

	epochBlocks  uint64
	periodBlocks uint64 // for which a program lasts, if it changes
	extraBytes   uint64 // of the dataset, over Ethash's
	// These are set where epochs are not simply counted.
	ofHeight func(height uint64) epoch
	ofSeed   func(seed uint64) epoch
	fixed    *shape // the dataset of a coin that has no epochs

	smallBytes uint64 // see Small
}

// A program is a hash of a header, which gives the hash to compare and then any mix digest.
type program struct {
	spec       family.Spec
	proofSize  int
	entryBytes uint32
	hash       func(b *ir.Builder, r *recipe, period uint64, header []ir.Byte) []ir.Byte
}

// A Coin is a family.Family.
type Coin struct {
	rules
	chains   family.Recent[uint64, *chain.Chain] // by period
	datasets family.Recent[epoch, *ir.Dataset]
}

const (
	// A miner needs the present one, the next, and after a reorganisation the last. Each cache has 100 MiB or more.
	keptDatasets = 3
	keptChains   = 8

	// leadBlocks before an epoch, its dataset is prepared.
	leadBlocks = 10
)

func newCoin(r rules) *Coin {
	if r.ofSeed == nil {
		r.ofSeed = func(seed uint64) epoch { return epoch{seed, seed} }
	}
	if r.ofHeight == nil {
		r.ofHeight = func(height uint64) epoch { return r.ofSeed(height / cmp.Or(r.epochBlocks, math.MaxUint64)) }
	}
	r.periodBlocks, r.spec.Name, r.spec.Vectors = cmp.Or(r.periodBlocks, math.MaxUint64), r.name, r.name
	return &Coin{rules: r}
}

// Program implements family.Family.
func (c *Coin) Program(h work.Header) (family.Program, error) {
	_, err := c.epochOf(h)
	if err := cmp.Or(c.spec.CheckSize(h.Bytes), err); err != nil {
		return nil, err
	}
	period := h.Height / c.periodBlocks
	return c.chains.Get(period, keptChains, func() *chain.Chain {
		stage := chain.Apply(c.name, func(b *ir.Builder, header []ir.Byte) []ir.Byte { return c.hash(b, c.recipe, period, header) })
		sample := c.present
		if period != sample/c.periodBlocks {
			sample = period * c.periodBlocks
		}
		return &chain.Chain{Spec: c.spec, Steps: []chain.Step{stage}, Dataset: byEpoch{c, sample}, Generator: c.generator, ProofSize: c.proofSize}
	}), nil
}

// Sample implements family.Family.
func (c *Coin) Sample() work.Header {
	return work.Header{Bytes: c.spec.SampleHeader().Bytes, Height: c.present}
}

// Small implements family.Generated.
func (c *Coin) Small(bytes uint64) family.Family {
	r := c.rules
	r.smallBytes = max(bytes, 4*headWords)
	return &Coin{rules: r}
}

// Next implements family.Generated.
func (c *Coin) Next(h work.Header) (next []work.Header) {
	now, err := c.epochOf(h)
	if err != nil || c.fixed != nil {
		return nil
	}
	at := func(height uint64) work.Header {
		later := work.Header{Bytes: h.Bytes, Height: height}
		if c.ofHeight(height) == c.ofHeight(h.Height) {
			later.Seed = h.Seed
		}
		return later
	}
	if c.periodBlocks != math.MaxUint64 {
		next = append(next, at((h.Height/c.periodBlocks+1)*c.periodBlocks))
	}
	switch {
	case h.Height == 0 && h.Seed != nil: // the pool tells no height, so the change may come at any time
		seed := now.seed + 1
		for c.ofSeed(seed).size == now.size {
			seed++
		}
		next = append(next, work.Header{Bytes: h.Bytes, Seed: &seeds()[seed]})
	case c.ofHeight(h.Height+leadBlocks) != c.ofHeight(h.Height):
		next = append(next, at((h.Height+leadBlocks)/c.epochBlocks*c.epochBlocks))
	}
	return next
}

// Seed is the one that a pool names for a height.
func (c *Coin) Seed(height uint64) ([32]byte, error) {
	e, err := c.epochOf(work.Header{Height: height})
	return seeds()[e.seed], err
}

// byEpoch is the chain.DatasetSource of a program that serves a height.
type byEpoch struct {
	*Coin
	height uint64
}

func (s byEpoch) Sample(h *work.Header) { h.Height = s.height }

func (s byEpoch) For(h work.Header) *ir.Dataset {
	e, err := s.epochOf(h)
	if err != nil {
		return nil
	}
	return s.datasets.Get(e, keptDatasets, func() *ir.Dataset {
		shape := s.shapeOf(e)
		params := slices.Concat(hash.DivisorWords(shape.cacheItems), hash.DivisorWords(shape.items/(s.entryBytes/itemBytes)))
		return &ir.Dataset{Params: params, Recipe: &ir.Recipe{
			Name: shape.name, Generator: s.generator, Entries: shape.items * (itemBytes / nodeBytes),
			Source: sync.OnceValue(func() *ir.Dataset { return newSource(shape.seed, shape.cacheItems, s.recipe, params) }),
		}}
	})
}
