package ir

// A Memory is the shape of a nonce's private array of cells. Memories of one shape are the same storage.
type Memory struct {
	Cells uint32
	Width uint16 // elements in a cell
	Head  uint16 // see NewHeadedScratch
	Type  Type   // of an element
	// Gap is set if the graph can make cells again. It then keeps one in so many, which is what Cells counts.
	Gap uint8
	// Counted is set in a fetch from a counted dataset.
	Counted bool
}

// Bytes is the size of the memory.
func (m Memory) Bytes() uint64 { return uint64(m.Cells) * uint64(m.Width) * uint64(m.Type.Size()) }

// Memories lists the shapes of memory that f uses, once each.
func (f *Func) Memories() (memories []Memory) {
	seen := map[Memory]bool{}
	for i := range f.Nodes {
		if n := &f.Nodes[i]; n.Op == OpScratch && !seen[n.Memory] {
			seen[n.Memory], memories = true, append(memories, n.Memory)
		}
	}
	return memories
}

// ScratchBytes is the memory that f needs for each nonce.
func (f *Func) ScratchBytes() (bytes uint64) {
	for _, m := range f.Memories() {
		bytes += m.Bytes()
	}
	return bytes
}

// A Scratch is recorded memory. Its contents are a value that each store replaces and each load reads, which keeps
// the accesses in order through every pass; the builder carries that value through loops.
//
// A back end may take apart a sum that numbers a cell, so such a sum may wrap only by a constant term.
type Scratch[V Var] struct {
	memory   Memory
	contents *contents
}

type contents struct{ ref }

func (contents) irType() Type { return TypeScratch }

// NewScratch records memory whose cells hold rubbish until they are stored to. A graph has one scratch at a time.
func NewScratch[V Var](b *Builder, cells, width int) Scratch[V] {
	return newScratch[V](b, Memory{Cells: uint32(cells), Width: uint16(width), Type: typeOf[V]()})
}

// NewThinScratch is NewScratch for a definition that can make a cell again from an earlier one. It has room for one
// cell in each gap, which the device chooses.
func NewThinScratch[V Var](b *Builder, cells, width int) (s Scratch[V], gap int) {
	gap = max(b.LookupGap, 1)
	return newScratch[V](b, Memory{Cells: uint32(cells / gap), Width: uint16(width), Type: typeOf[V](), Gap: uint8(gap)}), gap
}

// NewHeadedScratch is NewScratch with cells of one element, of which the first few become a table that is read far more
// than the rest: the head. The lanes of a spread graph each have one cell in four, and all can read the whole head.
func NewHeadedScratch[V Var](b *Builder, cells, head int) Scratch[V] {
	return newScratch[V](b, Memory{Cells: uint32(cells), Width: 1, Head: uint16(head), Type: typeOf[V]()})
}

func newScratch[V Var](b *Builder, memory Memory) Scratch[V] {
	first := record[contents](b, Node{Op: OpScratch, Memory: memory})
	b.scratch = &first
	return Scratch[V]{memory, &first}
}

// Release ends the scratch's life, so that later loops need not carry it.
func (s Scratch[V]) Release() { s.contents.b.scratch = nil }

// Load reads a cell.
func (s Scratch[V]) Load(cell U32) []V {
	elements := make([]V, s.memory.Width)
	for i := range elements {
		elements[i] = record[V](cell.b, Node{Op: OpLoad, Memory: s.memory, Imm: uint64(i)}, s.contents.ref, cell.ref)
	}
	return elements
}

// Store writes a cell.
func (s Scratch[V]) Store(cell U32, elements []V) {
	for i, x := range elements {
		*s.contents = record[contents](cell.b, Node{Op: OpStore, Memory: s.memory, Imm: uint64(i)}, s.contents.ref, cell.ref, refOf(x))
	}
}

// KeepHead says that the head is finished, so that a GPU can copy it on chip.
func (s Scratch[V]) KeepHead() {
	if b := s.contents.b; b.spread {
		*s.contents = record[contents](b, Node{Op: OpKeepHead, Memory: s.memory}, s.contents.ref)
	}
}

// LoadHead reads an element of the head. In a spread graph it must follow KeepHead.
func (s Scratch[V]) LoadHead(index U32) V {
	if !index.b.spread {
		return s.Load(index)[0]
	}
	return record[V](index.b, Node{Op: OpLoadHead, Memory: s.memory}, s.contents.ref, index.ref)
}

// Prefetch says that a cell will soon be read. Only streams and spread graphs are told, and for streams it need not exist.
func (s Scratch[V]) Prefetch(cell U32) {
	if cell.b.Streams || cell.b.spread {
		*s.contents = record[contents](cell.b, Node{Op: OpPrefetch, Memory: s.memory}, s.contents.ref, cell.ref)
	}
}

// Cell is the argument that numbers the cell of a load, a store or a fetch.
func (n *Node) Cell() Value { return n.Args[min(1, len(n.Args)-1)] }
