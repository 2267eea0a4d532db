package ptx

import (
	"slices"

	"adit/internal/compiler/ir"
	"adit/internal/compiler/opt"
)

// A bytePos is one byte of a 32-bit value.
type bytePos struct {
	word  ir.Value
	index int
}

// bytePosOf finds a byte in the register that will hold it.
func bytePosOf(e *opt.Emitter, b ir.Value) bytePos {
	source := e.F.Source(b, 0)
	if e.Type(source.Value) == ir.Type8 {
		zero := e.Const(ir.Type8, 0)
		return bytePos{e.Concat(ir.Type32, b, zero, zero, zero), 0}
	}
	return bytePos{e.Extract(ir.Type32, source.Value, source.Index&^3), source.Index & 3}
}

// gather emits the word whose byte i is at positions[i]. Any bytes past the last position are undefined.
func gather(e *opt.Emitter, positions ...bytePos) ir.Value {
	positions = slices.Clone(positions)
	for {
		// Each permute merges the first two words that the positions still name.
		a, b := positions[0].word, positions[0].word
		if other := slices.IndexFunc(positions, func(p bytePos) bool { return p.word != a }); other >= 0 {
			b = positions[other].word
		}
		var selector uint64
		for i, p := range positions {
			switch p.word {
			case a:
				selector |= uint64(p.index) << (4 * i)
			case b:
				selector |= uint64(p.index+4) << (4 * i)
			}
		}
		merged := e.Op(ir.OpPermute, a, b, e.Const(ir.Type32, selector))
		done := true
		for i, p := range positions {
			if p.word == a || p.word == b {
				positions[i] = bytePos{merged, i}
			} else {
				done = false
			}
		}
		if done {
			return merged
		}
	}
}

// A permuter gathers bytes from many words. It is told all requests beforehand, so that each prmt can serve two of them,
// as in a transposition. "Old" values are those of the function before this pass.
type permuter struct {
	*opt.Rewriter
	old *ir.Func
	// pairs lists, for two words of the old function, the pairs of their bytes that are wanted side by side.
	pairs map[[2]ir.ByteSource][][2]int
}

func newPermuter(f *ir.Func) *permuter {
	return &permuter{old: f, pairs: map[[2]ir.ByteSource][][2]int{}}
}

// pairOf gives the words that hold two old bytes, and their indexes in those words.
func (s *permuter) pairOf(bytes []ir.Value) (words [2]ir.ByteSource, indexes [2]int) {
	for i := range words {
		words[i] = s.old.Source(bytes[i], 0)
		indexes[i] = words[i].Index & 3
		words[i].Index &^= 3
	}
	return words, indexes
}

// expect announces that these old bytes will be asked for, two by two.
func (s *permuter) expect(bytes []ir.Value) {
	for i := 0; i+1 < len(bytes); i += 2 {
		if words, indexes := s.pairOf(bytes[i:]); !slices.Contains(s.pairs[words], indexes) {
			s.pairs[words] = append(s.pairs[words], indexes)
		}
	}
}

// pair puts two old bytes side by side in one half of a word, and returns the position of the first.
func (s *permuter) pair(bytes []ir.Value) bytePos {
	words, indexes := s.pairOf(bytes)
	a, b := bytePosOf(s.Emitter, s.New[bytes[0]]), bytePosOf(s.Emitter, s.New[bytes[1]])
	if a.word == b.word && a.index%2 == 0 && b.index == a.index+1 {
		return a
	}
	wanted := s.pairs[words]
	at := slices.Index(wanted, indexes)
	if indexes != [2]int{a.index, b.index} { // rewriting has moved a byte
		wanted, at = [][2]int{{a.index, b.index}}, 0
	}
	var positions []bytePos
	for _, p := range wanted[at&^1 : min(at&^1+2, len(wanted))] {
		positions = append(positions, bytePos{a.word, p[0]}, bytePos{b.word, p[1]})
	}
	return bytePos{gather(s.Emitter, positions...), at % 2 * 2}
}

// quad puts four old bytes in a word.
func (s *permuter) quad(bytes []ir.Value) ir.Value {
	low, high := s.pair(bytes), s.pair(bytes[2:])
	if low.word == high.word && low.index == 0 && high.index == 2 {
		return low.word
	}
	return gather(s.Emitter, low, bytePos{low.word, low.index + 1}, high, bytePos{high.word, high.index + 1})
}

// lowerPermutes builds each per-nonce word that is made of bytes from the registers that hold them.
func lowerPermutes(f *ir.Func) *ir.Func {
	return opt.WithBodies(f, func(f *ir.Func) *ir.Func {
		s := newPermuter(f)
		ofBytes := func(n *ir.Node) bool { return n.Op == ir.OpConcat && n.Type == ir.Type32 && n.Class == ir.PerNonce }
		scattered := make([]bool, len(f.Nodes))
		for v := range f.Nodes {
			if n := &f.Nodes[v]; ofBytes(n) && !slices.ContainsFunc(n.Args, f.Uniform) {
				low, _ := s.pairOf(n.Args)
				high, _ := s.pairOf(n.Args[2:])
				if low[0] != low[1] && !slices.Contains(low[:], high[0]) && !slices.Contains(low[:], high[1]) {
					scattered[v] = true
					s.expect(n.Args)
				}
			}
		}
		return opt.Rewrite(f, func(r *opt.Rewriter, old ir.Value) ir.Value {
			s.Rewriter = r
			switch {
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
	positions, rest := make([]bytePos, 4), e.Concat(ir.Type32, uniform...)
	for i, b := range bytes {
		positions[i] = bytePos{rest, i}
		if !e.F.Uniform(b) {
			positions[i] = bytePosOf(e, b)
		}
	}
	return gather(e, positions...)
}
