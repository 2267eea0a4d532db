package x86

import (
	"slices"

	"adit/internal/compiler/ir"
)

// Scratch memory is read and written in blocks of 16 bytes, since shuffles that turn blocks into words are cheap and
// the processor's own gathers are not. The nonces of one register of blocks share a bank of memory.

// ChunkBytes is the bytes that one nonce moves at a time.
const ChunkBytes = 16

// maxInterleavedBytes is the largest memory that is taken to stay in the first caches.
const maxInterleavedBytes = 8 << 10

// A region is where a bank has one shape of memory. In a small one the nonces' blocks are woven together, so that a
// cell which all of them name takes whole registers. In a large one each nonce's cell lies together, so that a cell
// of its own choice takes the fewest cache lines.
type region struct {
	start                               int
	CellStride, chunkStride, LaneStride int
	InDataset                           bool // which all nonces share, and which is in no bank
}

// banks is the scratch memory of a kernel.
type banks struct {
	size    int // of each
	regions map[ir.Memory]region
}

func newBanks(memories []ir.Memory, vectorBytes int) banks {
	b, lanes := banks{regions: map[ir.Memory]region{}}, vectorBytes/ChunkBytes
	for _, m := range memories {
		cell := (int(m.Width)*m.Type.Size() + ChunkBytes - 1) / ChunkBytes * ChunkBytes
		r := region{start: b.size, CellStride: lanes * cell, chunkStride: ChunkBytes, LaneStride: cell}
		if m.Bytes() <= maxInterleavedBytes {
			r.chunkStride, r.LaneStride = vectorBytes, ChunkBytes
		}
		// The padding keeps the banks in different sets of the cache.
		b.regions[m], b.size = r, b.size+int(m.Cells)*r.CellStride+5*cacheLine
	}
	b.regions[ir.DatasetCells] = region{CellStride: ir.EntryBytes, chunkStride: ChunkBytes, InDataset: true}
	return b
}

// An Access is where a load or a store finds its blocks. Its first argument is the number of the cell if that is
// uniform, and else a row with the cell's offset.
type Access struct {
	region
	Offset int   // from that cell
	Bank   int   // of those that one register of its size covers
	after  []Ref // accesses that have to come first
}

// A aliasClass is the accesses that may touch the same bytes, and so have to keep their order.
type aliasClass struct {
	memory      ir.Memory
	chunk, bank int
}

// A lastAccess is what the next access on a track may have to wait for.
type lastAccess struct{ store, loads []Ref }

// load returns an element of a cell.
func (s *selector) load(n *ir.Node) Ref {
	size := n.Type.Size()
	key := loadKey{n.Args[0], n.Cell(), int(n.Imm) * size / ChunkBytes}
	block, ok := s.loaded[key]
	if !ok {
		pieces := make([]Ref, ChunkBytes/accessSize(n.Memory))
		for i := range pieces {
			pieces[i] = s.access(kindLoad, n, i)
		}
		block = s.concat(pieces, accessSize(n.Memory))
		s.loaded[key] = block
	}
	return s.at(size).split(block, int(n.Imm)%(ChunkBytes/size))
}

type loadKey struct {
	contents, cell ir.Value
	chunk          int
}

// store writes a block when it comes to the last of its elements. The builder stores cells whole and in order.
func (s *selector) store(n *ir.Node) {
	size := n.Memory.Type.Size()
	filled := int(n.Imm)*size%ChunkBytes + size
	if filled < ChunkBytes && int(n.Imm) < int(n.Memory.Width)-1 {
		return
	}
	var sources []ir.ByteSource
	for earlier := n; len(sources) < filled; earlier = &s.f.Nodes[earlier.Args[0]] {
		sources = append(s.sources(earlier.Args[2], 0, size), sources...)
	}
	var words []Ref
	for word := range slices.Chunk(slices.Repeat(sources, ChunkBytes)[:ChunkBytes], accessSize(n.Memory)) {
		words = append(words, s.assemble(word))
	}
	for i, piece := range s.at(accessSize(n.Memory)).interleave(words) {
		s.access(kindStore, n, i, piece)
	}
}

// accessSize is the size of the code that moves a memory's blocks.
func accessSize(m ir.Memory) int {
	if m.Type == ir.Type64 {
		return 8
	}
	return 4
}

// access adds a load or a store of one register, from the block that holds n's element.
func (s *selector) access(k kind, n *ir.Node, bank int, stored ...Ref) Ref {
	r, block := s.banks.regions[n.Memory], int(n.Imm)*n.Memory.Type.Size()/ChunkBytes
	cell, constant := s.splitIndex(n.Cell(), n.Memory, r)
	added := Node{
		kind: k, size: accessSize(n.Memory), Args: append([]Ref{s.indexOperand(cell, n.Memory)}, stored...),
		access: &Access{r, r.start + constant*r.CellStride + block*r.chunkStride, bank, nil},
	}
	t := aliasClass{n.Memory, block, bank}
	h, next := s.lastAccesses[t], Ref(len(s.Nodes))
	if k == kindLoad {
		added.access.after, h.loads = h.store, append(h.loads, next)
	} else {
		added.access.after, h = slices.Concat(h.store, h.loads), lastAccess{store: []Ref{next}}
	}
	s.lastAccesses[t] = h
	return s.add(added)
}

// splitIndex takes a small constant off the number of a cell, so that the cells around it share one row of offsets.
func (s *selector) splitIndex(cell ir.Value, m ir.Memory, r region) (rest ir.Value, constant int) {
	const reach = 1 << 20
	if n := &s.f.Nodes[cell]; n.Op == ir.OpAdd {
		if c, ok := s.f.Const(n.Args[1]); ok && c < uint64(min(int(m.Cells), reach/r.CellStride)) {
			return n.Args[0], int(c)
		}
	}
	return cell, 0
}

func (s *selector) indexOperand(cell ir.Value, m ir.Memory) Ref {
	number := s.value(cell)
	if s.Nodes[number].kind == kindUniform {
		return number
	}
	key := offsetKey{number, m}
	if _, ok := s.offsets[key]; !ok {
		e := s.at(4)
		offset := e.Mul(number, s.number(4, uint64(s.banks.regions[m].CellStride)))
		s.offsets[key] = e.join(slices.Repeat([]Ref{offset}, accessSize(m)/4)...)
	}
	return s.offsets[key]
}

type offsetKey struct {
	cell   Ref
	memory ir.Memory
}
