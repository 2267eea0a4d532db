package x86

import (
	"slices"

	"adit/internal/compiler/ir"
)

// Scratch memory is read and written in blocks of 16 bytes, since shuffles that turn blocks into words are cheap and
// the processor's own gathers are not. The nonces of one register of blocks share a bank of memory.

// blockSize is the bytes that one nonce moves at a time.
const blockSize = 16

// maxWoven is the largest memory that is taken to stay in the first caches.
const maxWoven = 8 << 10

// A region is where a bank has one shape of memory. In a small one the nonces' blocks are woven together, so that a
// cell which all of them name takes whole registers. In a large one each nonce's cell lies together, so that a cell
// of its own choice takes the fewest cache lines.
type region struct {
	start                               int
	cellStride, blockStride, laneStride int
	inDataset                           bool // which all nonces share, and which is in no bank
}

// banks is the scratch memory of a kernel.
type banks struct {
	size    int // of each
	regions map[ir.Memory]region
}

func layOutBanks(memories []ir.Memory, vector int) banks {
	b, lanes := banks{regions: map[ir.Memory]region{}}, vector/blockSize
	for _, m := range memories {
		cell := (int(m.Width)*m.Type.Size() + blockSize - 1) / blockSize * blockSize
		r := region{start: b.size, cellStride: lanes * cell, blockStride: blockSize, laneStride: cell}
		if m.Bytes() <= maxWoven {
			r.blockStride, r.laneStride = vector, blockSize
		}
		// The padding keeps the banks in different sets of the cache.
		b.regions[m], b.size = r, b.size+int(m.Cells)*r.cellStride+5*cacheLine
	}
	b.regions[ir.DatasetCells] = region{cellStride: ir.EntryBytes, blockStride: blockSize, inDataset: true}
	return b
}

// An access is where a load or a store finds its blocks. Its first argument is the number of the cell if that is
// uniform, and else a row with the cell's offset.
type access struct {
	region
	offset int   // from that cell
	bank   int   // of those that one register of its size covers
	after  []ref // accesses that have to come first
}

// A track is the accesses that may touch the same bytes, and so have to keep their order.
type track struct {
	memory      ir.Memory
	block, bank int
}

// A history is what the next access on a track may have to wait for.
type history struct{ store, loads []ref }

// load returns an element of a cell.
func (s *selector) load(n *ir.Node) ref {
	size := n.Type.Size()
	key := loadKey{n.Args[0], n.Cell(), int(n.Imm) * size / blockSize}
	block, ok := s.loaded[key]
	if !ok {
		pieces := make([]ref, blockSize/accessSize(n.Memory))
		for i := range pieces {
			pieces[i] = s.access(kindLoad, n, i)
		}
		block = s.whole(pieces, accessSize(n.Memory))
		s.loaded[key] = block
	}
	return s.at(size).split(block, int(n.Imm)%(blockSize/size))
}

type loadKey struct {
	contents, cell ir.Value
	block          int
}

// store writes a block when it comes to the last of its elements. The builder stores cells whole and in order.
func (s *selector) store(n *ir.Node) {
	size := n.Memory.Type.Size()
	filled := int(n.Imm)*size%blockSize + size
	if filled < blockSize && int(n.Imm) < int(n.Memory.Width)-1 {
		return
	}
	var sources []ir.ByteSource
	for earlier := n; len(sources) < filled; earlier = &s.f.Nodes[earlier.Args[0]] {
		sources = append(s.sources(earlier.Args[2], 0, size), sources...)
	}
	var words []ref
	for word := range slices.Chunk(slices.Repeat(sources, blockSize)[:blockSize], accessSize(n.Memory)) {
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
func (s *selector) access(k kind, n *ir.Node, bank int, stored ...ref) ref {
	r, block := s.banks.regions[n.Memory], int(n.Imm)*n.Memory.Type.Size()/blockSize
	cell, constant := s.splitCell(n.Cell(), n.Memory, r)
	added := node{
		kind: k, size: accessSize(n.Memory), args: append([]ref{s.cellOperand(cell, n.Memory)}, stored...),
		access: &access{r, r.start + constant*r.cellStride + block*r.blockStride, bank, nil},
	}
	t := track{n.Memory, block, bank}
	h, next := s.histories[t], ref(len(s.nodes))
	if k == kindLoad {
		added.access.after, h.loads = h.store, append(h.loads, next)
	} else {
		added.access.after, h = slices.Concat(h.store, h.loads), history{store: []ref{next}}
	}
	s.histories[t] = h
	return s.add(added)
}

// splitCell takes a small constant off the number of a cell, so that the cells around it share one row of offsets.
func (s *selector) splitCell(cell ir.Value, m ir.Memory, r region) (rest ir.Value, constant int) {
	const reach = 1 << 20
	if n := &s.f.Nodes[cell]; n.Op == ir.OpAdd {
		if c, ok := s.f.Const(n.Args[1]); ok && c < uint64(min(int(m.Cells), reach/r.cellStride)) {
			return n.Args[0], int(c)
		}
	}
	return cell, 0
}

func (s *selector) cellOperand(cell ir.Value, m ir.Memory) ref {
	number := s.value(cell)
	if s.nodes[number].kind == kindUniform {
		return number
	}
	key := offsetKey{number, m}
	if _, ok := s.offsets[key]; !ok {
		e := s.at(4)
		offset := e.mul(number, s.number(4, uint64(s.banks.regions[m].cellStride)))
		s.offsets[key] = e.join(slices.Repeat([]ref{offset}, accessSize(m)/4)...)
	}
	return s.offsets[key]
}

type offsetKey struct {
	cell   ref
	memory ir.Memory
}
