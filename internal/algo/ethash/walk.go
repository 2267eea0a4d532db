package ethash

import (
	"math/bits"
	"slices"

	"adit/internal/compiler/ir"
)

// laneWords is how much of an entry one lane reads.
const laneWords = 4

// A walk is the part of a hash that reads the dataset: rounds that each mix some entries into a state, which picks the
// next ones. A group of lanes shares it, so that an entry is read in one access. Each lane has a state of its own.
type walk struct {
	*recipe
	lanes      int
	rounds     int
	unrolled   int // rounds that differ in more than their number
	inFlight   int // words of a lane's state and of its reads, which decide how many nonces fit in the registers
	outputSize int

	start func(input []ir.U32, lane ir.U32) []ir.U32
	// index gives the numbers, yet to be reduced, of a round's entries.
	index func(r round, input []ir.U32, states [][]ir.U32) []ir.U32
	// part, if set, says which part of an entry a lane reads, in place of its own.
	part func(r round, lane ir.U32) ir.U32
	// mix takes a lane's part of each entry in turn.
	mix    func(state, parts []ir.U32) []ir.U32
	finish func(g ir.Group, states [][]ir.U32) []ir.U32
}

// A round is number trip × unrolled + step.
type round struct {
	ir.Group
	trip ir.U32
	step int
}

// broadcast is what f makes of one lane's state.
func broadcast(g ir.Group, states [][]ir.U32, lane ir.U32, f func(state []ir.U32) ir.U32) ir.U32 {
	values := make([]ir.U32, len(states))
	for i, state := range states {
		values[i] = f(state)
	}
	return g.Broadcast(values, lane)
}

func word(i int) func(state []ir.U32) ir.U32 { return func(state []ir.U32) ir.U32 { return state[i] } }

func (w walk) run(b *ir.Builder, input []ir.U32) []ir.U32 {
	return ir.Cooperate(w.lanes, atOnce(w.inFlight), w.outputSize, input, func(g ir.Group, inputs [][]ir.U32) (outputs [][]ir.U32) {
		var all []ir.U32 // by nonce, then by lane
		for _, input := range inputs {
			for _, lane := range g.Lanes() {
				all = append(all, w.start(input, lane)...)
			}
		}
		statesOf := func(all []ir.U32, nonce int) [][]ir.U32 {
			size := len(all) / len(inputs)
			return slices.Collect(slices.Chunk(all[nonce*size:][:size], size/len(g.Lanes())))
		}
		all = ir.Repeat(w.rounds/w.unrolled, all, func(t ir.Trip, all []ir.U32) []ir.U32 {
			r := round{Group: g, trip: ir.TripConst(t, func(trip int) uint32 { return uint32(trip) })}
			for r.step = range w.unrolled {
				var parts [][]ir.U32 // all are read before any is used
				for nonce, input := range inputs {
					parts = append(parts, w.read(b, r, w.index(r, input, statesOf(all, nonce)))...)
				}
				for i, state := range slices.Collect(slices.Chunk(all, len(all)/len(parts))) {
					copy(state, w.mix(state, parts[i]))
				}
			}
			return all
		})
		for nonce := range inputs {
			outputs = append(outputs, w.finish(g, statesOf(all, nonce)))
		}
		return outputs
	})
}

// atOnce is how many nonces a lane has room for.
func atOnce(words int) int {
	const registers = 40
	return 1 << (bits.Len(uint(registers/words)) - 1)
}

// read gives each lane its parts of some entries.
func (w walk) read(b *ir.Builder, r round, indices []ir.U32) [][]ir.U32 {
	parts := make([][]ir.U32, len(r.Lanes()))
	for _, index := range indices {
		index = datasetEntries(b).Remainder(index)
		partOf := func(n ir.U32) []ir.U32 {
			return ir.Fetch[ir.U32](index.Mul(n.Const(uint32(w.lanes))).Add(n), laneWords)
		}
		if !b.Warps {
			entry := slices.Collect(slices.Chunk(w.entry(b, index), laneWords))
			partOf = func(n ir.U32) []ir.U32 { return ir.Pick(n, entry) }
		}
		for i, lane := range r.Lanes() {
			if w.part != nil {
				lane = w.part(r, lane)
			}
			parts[i] = append(parts[i], partOf(lane)...)
		}
	}
	return parts
}

// entry reads a whole one, or makes it from the cache.
func (w walk) entry(b *ir.Builder, index ir.U32) []ir.U32 {
	words := w.lanes * laneWords
	if !b.Light {
		return ir.Regroup[ir.U32](ir.Fetch[ir.U64](index, words/2)...)
	}
	nodes := make([]ir.U32, words/nodeWords)
	for i := range nodes {
		nodes[i] = index.Mul(index.Const(uint32(len(nodes)))).Add(index.Const(uint32(i)))
	}
	return w.nodes(b, nodes...)
}
