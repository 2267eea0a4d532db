package ethash

import (
	"encoding/binary"
	"slices"

	"adit/internal/algo/family"
	"adit/internal/algo/hash"
	"adit/internal/compiler/interp"
	"adit/internal/compiler/ir"
)

const fnvPrime = 0x01000193

// fnv is Ethash's, which multiplies first.
func fnv(x ir.U32, ys ...ir.U32) ir.U32 {
	for _, y := range ys {
		x = x.Mul(x.Const(fnvPrime)).Xor(y)
	}
	return x
}

func fnvEach(xs, ys []ir.U32) []ir.U32 {
	mixed := make([]ir.U32, len(xs))
	for i, x := range xs {
		mixed[i] = fnv(x, ys[i])
	}
	return mixed
}

// A job's parameters are two divisors: the items in the cache, and the entries that a hash picks from.
const paramWords = 6

func cacheItems(b *ir.Builder) hash.Divisor {
	d, _ := hash.DivisorIn(b.Params)
	return d
}

func datasetEntries(b *ir.Builder) hash.Divisor {
	_, rest := hash.DivisorIn(b.Params)
	d, _ := hash.DivisorIn(rest)
	return d
}

// A recipe makes each node of a dataset from so many items of the cache.
type recipe struct {
	parents   int
	generator *ir.Generator
	onHost    *family.Routine // takes the parameters and an index to a node
}

var from256, from512 = newRecipe(256), newRecipe(512)

func newRecipe(parents int) *recipe {
	r := &recipe{parents: parents}
	r.generator = &ir.Generator{Params: paramWords, EntryWords: nodeWords, Entry: func(b *ir.Builder, index ir.U32) []ir.U32 { return r.nodes(b, index) }}
	r.onHost = family.NewRoutine(4*(paramWords+1), func(b *ir.Builder, input []ir.Byte) []ir.Byte {
		words := ir.Regroup[ir.U32](input...)
		b.Params = words[:paramWords]
		return ir.Regroup[ir.Byte](r.nodes(b, words[paramWords])...)
	})
	return r
}

// nodes is calc_dataset_item, for several at once so that their reads of the cache overlap.
func (r *recipe) nodes(b *ir.Builder, indices ...ir.U32) []ir.U32 {
	var seeded []ir.U32 // each index, and then its mix
	for _, index := range indices {
		mix := ir.Regroup[ir.U32](ir.Fetch[ir.U64](cacheItem(b, index), nodeWords/2)...)
		mix[0] = mix[0].Xor(index)
		seeded = slices.Concat(seeded, []ir.U32{index}, onWords(b, hash.Keccak512, mix))
	}
	const lanes, atOnce = nodeWords / laneWords, 2
	mixes := ir.Cooperate(lanes, atOnce, nodeWords*len(indices), seeded, func(g ir.Group, inputs [][]ir.U32) [][]ir.U32 {
		return slices.Collect(slices.Chunk(r.mixParents(b, g, slices.Concat(inputs...)), nodeWords*len(indices)))
	})
	for mix := range slices.Chunk(mixes, nodeWords) {
		copy(mix, onWords(b, hash.Keccak512, mix))
	}
	return mixes
}

// cacheItem is the place in the source of the item that a number names.
func cacheItem(b *ir.Builder, x ir.U32) ir.U32 {
	return cacheItems(b).Remainder(x).Add(x.Const(headNodes))
}

// mixParents takes each index and its mix to the final mix. Each lane has its own part of every mix, so that a GPU reads
// a parent in one access.
func (r *recipe) mixParents(b *ir.Builder, g ir.Group, seeded []ir.U32) (whole []ir.U32) {
	var indices, mixes []ir.U32
	for node := range slices.Chunk(seeded, 1+nodeWords) {
		indices = append(indices, node[0])
		for _, lane := range g.Lanes() {
			mixes = append(mixes, ir.Pick(lane, slices.Collect(slices.Chunk(node[1:], laneWords)))...)
		}
	}
	held := laneWords * len(g.Lanes()) // words of a mix, by the lanes that the graph computes
	wordOf := func(mixes []ir.U32, node, w int) ir.U32 {
		return broadcast(g, slices.Collect(slices.Chunk(mixes[node*held:][:held], laneWords)), ir.Const(b, uint32(w/laneWords)), word(w%laneWords))
	}
	parent := func(x ir.U32) []ir.U64 {
		part := cacheItem(b, x)
		if held < nodeWords {
			part = part.Mul(x.Const(uint32(nodeWords / held))).Add(g.Lanes()[0])
		}
		return ir.Fetch[ir.U64](part, held/2)
	}
	mixes = ir.Repeat(r.parents/nodeWords, mixes, func(t ir.Trip, mixes []ir.U32) []ir.U32 {
		first := ir.TripConst(t, func(trip int) uint32 { return uint32(trip * nodeWords) })
		// A step's parents are fetched as soon as they are named, and the rest of the last step is done while they come.
		var last []ir.U64
		finish := func(wanted func(pair int) bool) {
			for i, words := range last {
				if wanted(i % (held / 2)) {
					copy(mixes[2*i:], fnvEach(mixes[2*i:][:2], ir.Regroup[ir.U32](words)))
				}
			}
		}
		for w := range nodeWords {
			finish(func(pair int) bool { return pair == w%held/2 })
			var parents []ir.U64
			for node, index := range indices {
				parents = append(parents, parent(fnv(index.Xor(first, first.Const(uint32(w))), wordOf(mixes, node, w)))...)
			}
			finish(func(pair int) bool { return pair != w%held/2 })
			last = parents
		}
		finish(func(int) bool { return true })
		return mixes
	})
	for i := range nodeWords * len(indices) {
		whole = append(whole, wordOf(mixes, i/nodeWords, i%nodeWords))
	}
	return whole
}

// fillHead makes the dataset's first nodes from the cache behind them.
func (r *recipe) fillHead(source *ir.Dataset, params []uint32) {
	for node := range uint32(headNodes) {
		input, _ := binary.Append(nil, binary.LittleEndian, append(slices.Clip(params), node)) // words always encode
		output, _ := r.onHost.Run(interp.Portable, source, input)                              // the interpreter cannot fail
		_, _ = binary.Decode(output, binary.LittleEndian, source.Words[node*nodeWords:][:nodeWords])
	}
}

func onWords(b *ir.Builder, f hash.Func, message []ir.U32) []ir.U32 {
	return ir.Regroup[ir.U32](f(b, ir.Regroup[ir.Byte](message...))...)
}
