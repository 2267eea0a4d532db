package ptx

import (
	"slices"

	"adit/internal/compiler/ir"
	"adit/internal/compiler/opt"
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
			switch p.word {
			case a:
				selector |= uint64(p.index) << (4 * i)
			case b:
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

// A shuffler brings bytes from many words together. Told beforehand what it will be asked for, it makes each permute
// serve two requests, as a transposition does.
type shuffler struct {
	*opt.Rewriter
	old *ir.Func
	// pairs lists, for two words of the old function, the pairs of their bytes that are wanted side by side.
	pairs map[[2]ir.ByteSource][][2]int
}

func newShuffler(f *ir.Func) *shuffler {
	return &shuffler{old: f, pairs: map[[2]ir.ByteSource][][2]int{}}
}

// pairOf names two old bytes by their words and their places in them.
func (s *shuffler) pairOf(bytes []ir.Value) (words [2]ir.ByteSource, indexes [2]int) {
	for i := range words {
		words[i] = s.old.Source(bytes[i], 0)
		indexes[i] = words[i].Index & 3
		words[i].Index &^= 3
	}
	return words, indexes
}

// expect announces that these old bytes will be asked for, two by two.
func (s *shuffler) expect(bytes []ir.Value) {
	for i := 0; i+1 < len(bytes); i += 2 {
		if words, indexes := s.pairOf(bytes[i:]); !slices.Contains(s.pairs[words], indexes) {
			s.pairs[words] = append(s.pairs[words], indexes)
		}
	}
}

// pair puts two old bytes side by side in one half of a word, and returns the place of the first.
func (s *shuffler) pair(bytes []ir.Value) place {
	words, indexes := s.pairOf(bytes)
	a, b := placeOf(s.Emitter, s.New[bytes[0]]), placeOf(s.Emitter, s.New[bytes[1]])
	if a.word == b.word && a.index%2 == 0 && b.index == a.index+1 {
		return a
	}
	wanted := s.pairs[words]
	at := slices.Index(wanted, indexes)
	if indexes != [2]int{a.index, b.index} { // rewriting has moved a byte
		wanted, at = [][2]int{{a.index, b.index}}, 0
	}
	var places []place
	for _, p := range wanted[at&^1 : min(at&^1+2, len(wanted))] {
		places = append(places, place{a.word, p[0]}, place{b.word, p[1]})
	}
	return place{gather(s.Emitter, places...), at % 2 * 2}
}

// quad puts four old bytes in a word.
func (s *shuffler) quad(bytes []ir.Value) ir.Value {
	low, high := s.pair(bytes), s.pair(bytes[2:])
	if low.word == high.word && low.index == 0 && high.index == 2 {
		return low.word
	}
	return gather(s.Emitter, low, place{low.word, low.index + 1}, high, place{high.word, high.index + 1})
}

// lowerPermutes builds each per-nonce word that is made of bytes from the registers that hold them.
func lowerPermutes(f *ir.Func) *ir.Func {
	return opt.WithBodies(f, func(f *ir.Func) *ir.Func {
		s := newShuffler(f)
		ofBytes := func(n *ir.Node) bool { return n.Op == ir.OpConcat && n.Type == ir.Type32 && n.Class == ir.PerNonce }
		scattered := make([]bool, len(f.Nodes))
		for v := range f.Nodes {
			if n := &f.Nodes[v]; ofBytes(n) && !slices.ContainsFunc(n.Args, f.Uniform) {
				low, _ := s.pairOf(n.Args)
				high, _ := s.pairOf(n.Args[2:])
				if scattered[v] = low[0] != low[1] && !slices.Contains(low[:], high[0]) && !slices.Contains(low[:], high[1]); scattered[v] {
					s.expect(n.Args)
				}
			}
		}
		return opt.Rewrite(f, func(r *opt.Rewriter, old ir.Value) ir.Value {
			switch s.Rewriter = r; {
			case scattered[old]:
				return s.quad(f.Nodes[old].Args)
			case ofBytes(&f.Nodes[old]):
				return gatherBytes(r.Emitter, r.Node(old).Args)
			default:
				return r.Copy(old)
			}
		})
	})
}

// gatherBytes makes a word of four bytes. Those that are uniform are put in one word beforehand.
func gatherBytes(e *opt.Emitter, bytes []ir.Value) ir.Value {
	uniform := slices.Clone(bytes)
	for i, b := range bytes {
		if !e.F.Uniform(b) {
			uniform[i] = e.Const(ir.Type8, 0)
		}
	}
	places, rest := make([]place, 4), e.Concat(ir.Type32, uniform...)
	for i, b := range bytes {
		if places[i] = (place{rest, i}); !e.F.Uniform(b) {
			places[i] = placeOf(e, b)
		}
	}
	return gather(e, places...)
}
