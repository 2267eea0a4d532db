package ir

// A Memory is the shape of a nonce's private array of cells. Memories of one shape are the same storage.
type Memory struct {
	Cells uint32
	Width uint16 // elements in a cell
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

// Prefetch says that a cell will soon be read. It need not exist. Only streams and spread graphs are told.
func (s Scratch[V]) Prefetch(cell U32) {
	if cell.b.Streams || cell.b.spread {
		*s.contents = record[contents](cell.b, Node{Op: OpPrefetch, Memory: s.memory}, s.contents.ref, cell.ref)
	}
}

// Cell is the argument that numbers the cell of a load, a store or a fetch.
func (n *Node) Cell() Value { return n.Args[min(1, len(n.Args)-1)] }
