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
func (r *recipe) nodes(b *ir.Builder, indices ...ir.U32) (mixes []ir.U32) {
	parent := func(x ir.U32) []ir.U64 {
		return ir.Fetch[ir.U64](cacheItems(b).Remainder(x).Add(x.Const(headNodes)), nodeBytes/8)
	}
	for _, index := range indices {
		mix := ir.Regroup[ir.U32](parent(index)...)
		mix[0] = mix[0].Xor(index)
		mixes = append(mixes, onWords(b, hash.Keccak512, mix)...)
	}
	mixes = ir.Repeat(r.parents/nodeWords, mixes, func(t ir.Trip, mixes []ir.U32) []ir.U32 {
		first := ir.TripConst(t, func(trip int) uint32 { return uint32(trip * nodeWords) })
		// A step's parents are fetched as soon as they are named, and the rest of the last step is done while they come.
		var last []ir.U64
		finish := func(wanted func(pair int) bool) {
			for i, words := range last {
				if wanted(i % (nodeWords / 2)) {
					copy(mixes[2*i:], fnvEach(mixes[2*i:][:2], ir.Regroup[ir.U32](words)))
				}
			}
		}
		for word := range nodeWords {
			finish(func(pair int) bool { return pair == word/2 })
			var parents []ir.U64
			for i, index := range indices {
				parents = append(parents, parent(fnv(index.Xor(first, first.Const(uint32(word))), mixes[i*nodeWords+word]))...)
			}
			finish(func(pair int) bool { return pair != word/2 })
			last = parents
		}
		finish(func(int) bool { return true })
		return mixes
	})
	for mix := range slices.Chunk(mixes, nodeWords) {
		copy(mix, onWords(b, hash.Keccak512, mix))
	}
	return mixes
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
