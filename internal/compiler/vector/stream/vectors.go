package stream

import (
	"encoding/binary"
	"slices"

	"adit/internal/compiler/ir"
)

// computedPart finds a value in a vector that is computed or carried. A pack is there only from its last lane on.
func (s *selector) computedPart(v ir.Value) (part, bool) {
	if p, ok := s.carried[v]; ok {
		return p, true
	}
	n, p := &s.f.Nodes[v], s.packs[v]
	if p != nil && slices.Max(p.lanes) <= s.at {
		return part{s.selectPack(p), slices.Index(p.lanes, v) * n.Type.Size()}, true
	}
	if _, packable := vectorOp(s.f, n); packable && n.Type == ir.TypeBlock {
		s.carried[v] = part{s.selectPack(&pack{lanes: []ir.Value{v}}), 0}
		return s.carried[v], true
	}
	return part{}, false
}

func (s *selector) selectPack(p *pack) *node {
	if p.node != nil {
		return p.node
	}
	first := &s.f.Nodes[p.lanes[0]]
	op, _ := vectorOp(s.f, first)
	p.node = s.selectAt(slices.Max(p.lanes), func() *node {
		var args [2]*node
		for i := range first.Args {
			var bytes []source
			for _, lane := range p.lanes {
				arg := s.f.Nodes[lane].Args[i]
				if op == OpMulHalves {
					arg, _ = lowHalf(s.f, arg)
				}
				bytes = append(bytes, s.bytesOf(arg)...)
			}
			args[i] = s.vector(bytes)
		}
		element := first.Type.Size()
		addsZero := (op == OpAdd || op == OpXor) && args[1].isAll(0)
		if addsZero || args[1] == nil && first.Imm == 0 {
			return args[0]
		}
		return s.pure(instruction{op: op, size: element * len(p.lanes), element: element, imm: int(first.Imm), a: args[0], b: args[1]})
	})
	return p.node
}

// partOf finds four bytes in a vector, if they are a word of one.
func partOf(bytes []source) (p part, ok bool) {
	first := bytes[0]
	if run(bytes) < 4 || first.Index%4 != 0 {
		return part{}, false
	}
	s := first.in
	if n := first.node(); n.Op == ir.OpLoad {
		c, within := chunkOf(s.f, n, s.width)
		p, ok = part{s.load(first.Value, c), within}, true
	} else {
		p, ok = s.computedPart(first.Value)
	}
	p.offset += first.Index
	return p, ok
}

// vector selects some bytes as the start of a vector.
func (s *selector) vector(bytes []source) *node {
	words := slices.Collect(slices.Chunk(bytes, 4))
	parts, constants := make([]part, len(words)), make([]byte, len(bytes))
	var areConstant []int
	for i, word := range words {
		if x, ok := constantOf(word); ok {
			binary.LittleEndian.PutUint32(constants[4*i:], uint32(x))
			areConstant = append(areConstant, i)
		} else if p, ok := partOf(word); ok {
			parts[i] = p
		}
	}
	for _, i := range areConstant {
		parts[i] = part{s.constant(constants), 4 * i}
	}
	for at := 0; at < len(bytes); at += blockBytes {
		s.insertMissing(parts[at/4:][:4], bytes[at:][:blockBytes])
	}
	return s.merge(parts)
}

// insertMissing fills in the parts of a block that are in no vector, from general registers.
func (s *selector) insertMissing(parts []part, bytes []source) {
	var block *node
	var inserted []int
	for i := 0; i < len(parts); i++ {
		if parts[i].vector != nil {
			continue
		}
		in := instruction{op: OpInsert, size: blockBytes, element: 4, a: block}
		if i%2 == 0 && run(bytes[4*i:]) >= 8 {
			in.element = 8
		}
		in.imm, in.b = 4*i/in.element, s.word(bytes[4*i:][:in.element])
		if block == nil && i > 0 {
			in.a = s.constant(make([]byte, blockBytes))
		}
		block, inserted = s.pure(in), append(inserted, i, i+in.element/4-1)
		i += in.element/4 - 1
	}
	for _, i := range inserted {
		parts[i] = part{block, 4 * i}
	}
}

// merge puts words of any vectors in one, two vectors at a time. A word with no vector is left as rubbish.
func (s *selector) merge(parts []part) *node {
	var vectors []*node
	for _, p := range parts {
		if p.vector != nil && !slices.Contains(vectors, p.vector) {
			vectors = append(vectors, p.vector)
		}
	}
	if len(vectors) > 2 {
		parts = slices.Clone(parts)
		for _, half := range [][]*node{vectors[:len(vectors)/2], vectors[len(vectors)/2:]} {
			s.moveInPlace(parts, half)
		}
		return s.merge(parts)
	}
	a, b, size := vectors[0], (*node)(nil), max(4*len(parts), vectors[0].size)
	if len(vectors) == 2 {
		b, size = vectors[1], max(size, vectors[1].size)
	}
	picks := slices.Repeat([]Pick{AnyWord}, size/4)
	for i, p := range parts {
		if p.vector != nil {
			picks[i] = Pick((slices.Index(vectors, p.vector)*size + p.offset) / 4)
		}
	}
	if b != nil && !s.target.ShufflesTwo(picks) {
		parts = slices.Clone(parts)
		s.moveInPlace(parts, vectors[:1])
		s.moveInPlace(parts, vectors[1:])
		return s.merge(parts)
	}
	return s.shuffle(a, b, picks)
}

// moveInPlace replaces the parts that are in some vectors by those of one that has each in its place.
func (s *selector) moveInPlace(parts []part, vectors []*node) {
	theirs := make([]part, len(parts))
	for i, p := range parts {
		if slices.Contains(vectors, p.vector) {
			theirs[i] = p
		}
	}
	merged := s.merge(theirs)
	for i, p := range theirs {
		if p.vector != nil {
			parts[i] = part{merged, 4 * i}
		}
	}
}

func (s *selector) shuffle(a, b *node, picks []Pick) *node {
	data, moves := make([]byte, max(len(picks), a.size/4)), false
	for i := range data {
		pick := AnyWord
		if i < len(picks) {
			pick = picks[i]
		}
		data[i], moves = byte(pick), moves || pick != AnyWord && int(pick) != i
	}
	if !moves && a.size == 4*len(data) {
		return a
	}
	return s.pure(instruction{op: OpShuffle, size: 4 * len(data), element: 4, data: string(data), a: a, b: b})
}
