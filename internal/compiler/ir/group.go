package ir

import "slices"

// A Group is the lanes that share the work of one hash, so that neighbours read neighbouring words. A value that differs
// between them is a slice, with an element for each of Lanes.
type Group struct {
	lanes []U32
	first *U32 // the warp's lane at which the group starts, if it is made of threads
}

// Lanes is the number of each lane that the graph computes: all of them, or on a GPU only the thread's own.
func (g Group) Lanes() []U32 { return g.lanes }

// Broadcast is the value that one lane has.
func (g Group) Broadcast(values []U32, lane U32) U32 {
	if g.first == nil {
		return Pick(lane, slices.Collect(slices.Chunk(values, 1)))[0]
	}
	return fold(OpShuffle, values[0], []U32{g.first.Add(lane)})
}

// Cooperate has a group of lanes, a power of two, turn a nonce's input into its output. The body gets the inputs of one
// or more nonces, whose reads it should interleave, and returns their outputs. Each is the same in all lanes.
//
// On a GPU a group is neighbouring threads, which take their own nonces through the body in turn, so many at once.
// Elsewhere each value of a lane is recorded by itself.
func Cooperate(lanes, atOnce, outputSize int, input []U32, body func(g Group, inputs [][]U32) [][]U32) []U32 {
	b := input[0].b
	if !b.Warps {
		var g Group
		for lane := range uint32(lanes) {
			g.lanes = append(g.lanes, Const(b, lane))
		}
		return body(g, [][]U32{input})[0]
	}
	inWarp := perLane(b, func(lane int) uint32 { return uint32(lane) })
	own := inWarp.And(Const(b, uint32(lanes-1)))
	g := Group{[]U32{own}, new(inWarp.Sub(own))}
	return Repeat(lanes/atOnce, slices.Repeat([]U32{own}, outputSize), func(t Trip, output []U32) []U32 {
		owners, inputs := make([]U32, atOnce), make([][]U32, atOnce)
		for i := range owners {
			owners[i] = TripConst(t, func(trip int) uint32 { return uint32(trip*atOnce + i) })
			for _, word := range input {
				inputs[i] = append(inputs[i], g.Broadcast([]U32{word}, owners[i]))
			}
		}
		for i, result := range body(g, inputs) {
			output = Pick(own.Xor(owners[i]).Min(own.Const(1)), [][]U32{result, output})
		}
		return output
	})
}

// Pick is the list that an index chooses among a power of two of them. Only the index's low bits count.
func Pick(index U32, lists [][]U32) []U32 {
	if known, ok := index.f.Const(index.v); ok {
		return lists[known%uint64(len(lists))]
	}
	for bit := 0; len(lists) > 1; bit++ {
		mask := index.Const(0).Sub(index.Shr(bit).And(index.Const(1)))
		var halved [][]U32
		for pair := range slices.Chunk(lists, 2) {
			chosen := make([]U32, len(pair[0]))
			for i, x := range pair[0] {
				chosen[i] = x.Xor(pair[1][i]).And(mask).Xor(x)
			}
			halved = append(halved, chosen)
		}
		lists = halved
	}
	return lists[0]
}
