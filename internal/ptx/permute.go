package ptx

import (
	"slices"

	"adit/internal/ir"
	"adit/internal/ir/opt"
)

// A place is one byte of a 32-bit value.
type place struct {
	word  ir.Value
	index int
}

// placeOf finds a byte in the register that will hold it.
func placeOf(e *opt.Emitter, b ir.Value) place {
	source := e.F.Source(b, 0)
	if e.Type(source.Value) == ir.Type8 {
		zero := e.Const(ir.Type8, 0)
		return place{e.Concat(ir.Type32, b, zero, zero, zero), 0}
	}
	return place{e.Extract(ir.Type32, source.Value, source.Index&^3), source.Index & 3}
}

// gather emits the word whose byte i is at places[i]. Any bytes past the last place are left to chance.
func gather(e *opt.Emitter, places ...place) ir.Value {
	places = slices.Clone(places)
	for {
		// Each permute merges the first two words that the places still name.
		a, b := places[0].word, places[0].word
		if other := slices.IndexFunc(places, func(p place) bool { return p.word != a }); other >= 0 {
			b = places[other].word
		}
		var selector uint64
		for i, p := range places {
			if p.word == a {
				selector |= uint64(p.index) << (4 * i)
			} else if p.word == b {
				selector |= uint64(p.index+4) << (4 * i)
			}
		}
		merged := e.Op(ir.OpPermute, a, b, e.Const(ir.Type32, selector))
		done := true
		for i, p := range places {
			if p.word == a || p.word == b {
				places[i] = place{merged, i}
			} else {
				done = false
			}
		}
		if done {
			return merged
		}
	}
}

// lowerPermutes builds each per-nonce word that is made of bytes from the registers that hold them.
func lowerPermutes(f *ir.Func) *ir.Func {
	return opt.Lower(f, func(e *opt.Emitter, n ir.Node) ir.Value {
		v := e.Emit(n)
		if n = e.F.Nodes[v]; n.Op != ir.OpConcat || n.Type != ir.Type32 || n.Class != ir.PerNonce {
			return v
		}
		// The uniform bytes are put in one word beforehand.
		uniform := slices.Clone(n.Args)
		for i, b := range uniform {
			if !e.F.Uniform(b) {
				uniform[i] = e.Const(ir.Type8, 0)
			}
		}
		places, rest := make([]place, 4), e.Concat(ir.Type32, uniform...)
		for i, b := range n.Args {
			if places[i] = (place{rest, i}); !e.F.Uniform(b) {
				places[i] = placeOf(e, b)
			}
		}
		return gather(e, places...)
	})
}
