package vector

import (
	"slices"

	"adit/internal/compiler/ir"
)

// Scratch memory is read and written in 16-byte chunks, because transposing chunks into words is cheap and gather
// instructions are not. The nonces of one register of chunks share a bank of memory.

// ChunkBytes is the bytes that one nonce moves at a time.
const ChunkBytes = 16

// maxInterleavedBytes is the largest memory per nonce that is assumed to stay in the L1 and L2 caches.
const maxInterleavedBytes = 8 << 10

// A region is the part of a bank that holds one ir.Memory. A small one interleaves the nonces' chunks, so that a
// uniform index moves whole registers. A large one keeps each nonce's cell contiguous, so that a per-nonce index
// touches the fewest cache lines.
type region struct {
	start                               int
	CellStride, chunkStride, LaneStride int
	InDataset                           bool // the dataset is shared by all nonces, and is in no bank
	// Far is set if a cell's offset may pass 31 bits. The target then works it out from the cell's number, in 64 bits.
	Far bool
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
	return b
}

// regionOf finds the region that a load, a store or a fetch accesses.
func (b banks) regionOf(n *ir.Node) region {
	m := n.Memory
	if n.Op != ir.OpFetch {
		return b.regions[m]
	}
	return region{CellStride: m.CellBytes(), chunkStride: ChunkBytes, InDataset: true, Far: m.Cells == 0 && !m.Counted}
}

// An Access is the address of a scratch load or store. The node's first argument is the cell index: the cell's number
// if that is uniform, a row of numbers if the region is far, or else a row of byte offsets.
type Access struct {
	region
	Offset int   // from the start of the cell
	Bank   int   // which of the banks that its nonces span
	after  []Ref // accesses that have to come first
}

// An aliasClass is a set of accesses that may touch the same bytes, and so must keep their order.
type aliasClass struct {
	memory      ir.Memory
	chunk, bank int
}

// A lastAccess is the latest store of an alias class, and the loads since.
type lastAccess struct{ store, loads []Ref }

// load returns an element of a cell.
func (s *selector) load(n *ir.Node) Ref {
	size := n.Type.Size()
	key := loadKey{n.Args[0], n.Cell(), n.Memory, int(n.Imm) * size / ChunkBytes}
	chunk, ok := s.loaded[key]
	if !ok {
		registers := make([]Ref, ChunkBytes/accessSize(n.Memory))
		for i := range registers {
			registers[i] = s.access(kindLoad, n, i)
		}
		chunk = s.concat(registers, accessSize(n.Memory))
		s.loaded[key] = chunk
	}
	return s.split(size, chunk, int(n.Imm)%(ChunkBytes/size))
}

type loadKey struct {
	contents, cell ir.Value
	memory         ir.Memory
	chunk          int
}

// store writes a chunk on reaching its last element. The builder stores cells whole and in order.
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
	for i, register := range s.transpose(accessSize(n.Memory), words) {
		s.access(kindStore, n, i, register)
	}
}

// accessSize is the element size of the code that accesses a memory.
func accessSize(m ir.Memory) int {
	if m.Type == ir.Type64 {
		return 8
	}
	return 4
}

// access adds a load or a store of one register, from the chunk that holds n's element.
func (s *selector) access(k kind, n *ir.Node, bank int, stored ...Ref) Ref {
	r, chunk := s.banks.regionOf(n), int(n.Imm)*n.Memory.Type.Size()/ChunkBytes
	cell, constant := s.splitIndex(n.Cell(), n.Memory, r)
	added := Node{
		kind: k, size: accessSize(n.Memory), Args: append([]Ref{s.indexOperand(cell, n.Memory, r)}, stored...),
		access: &Access{r, r.start + constant*r.CellStride + chunk*r.chunkStride, bank, nil},
	}
	t := aliasClass{n.Memory, chunk, bank}
	h, next := s.lastAccesses[t], Ref(len(s.Nodes))
	if k == kindLoad {
		added.access.after, h.loads = h.store, append(h.loads, next)
	} else {
		added.access.after, h = slices.Concat(h.store, h.loads), lastAccess{store: []Ref{next}}
	}
	s.lastAccesses[t] = h
	return s.add(added)
}

// splitIndex splits a small constant off a cell index, so that neighbouring cells share one row of offsets.
func (s *selector) splitIndex(cell ir.Value, m ir.Memory, r region) (rest ir.Value, constant int) {
	const reach = 1 << 20
	if n := &s.f.Nodes[cell]; n.Op == ir.OpAdd {
		if c, ok := s.f.Const(n.Args[1]); ok && c < uint64(min(int(m.Cells), reach/r.CellStride)) {
			return n.Args[0], int(c)
		}
	}
	return cell, 0
}

func (s *selector) indexOperand(cell ir.Value, m ir.Memory, r region) Ref {
	number := s.value(cell)
	if s.Nodes[number].kind == kindUniform {
		return number
	}
	key := offsetKey{number, m}
	if _, ok := s.offsets[key]; !ok {
		offset := number
		if !r.Far {
			offset = s.at(4).Mul(number, s.number(4, uint64(r.CellStride)))
		}
		s.offsets[key] = s.join(4, slices.Repeat([]Ref{offset}, accessSize(m)/4)...)
	}
	return s.offsets[key]
}

type offsetKey struct {
	cell   Ref
	memory ir.Memory
}
