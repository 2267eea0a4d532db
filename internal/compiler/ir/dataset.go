package ir

// A Dataset is a table that all nonces read. It never changes. Either the host holds its words, or a device makes them.
type Dataset struct {
	Words  []uint32
	Recipe *Recipe
	// Params are inputs of the job, such as the dataset's size, so that one kernel serves every dataset of an algorithm.
	Params []uint32
}

// A Recipe makes a dataset that is too large to send, entry by entry.
type Recipe struct {
	Name string // the same only for the same words: "kawpow epoch 626"
	*Generator
	Entries uint32
	// Source is the smaller dataset that the generator reads, or nil. It may take seconds the first time.
	Source func() *Dataset
}

// A Generator computes entries. A device compiles it once for all the recipes that share it.
type Generator struct {
	Params, EntryWords int
	// Entry records the entry of an index. It reads the recipe's source.
	Entry func(b *Builder, index U32) []U32
}

// Bytes is the size of the dataset.
func (d *Dataset) Bytes() uint64 {
	if d.Recipe == nil {
		return 4 * uint64(len(d.Words))
	}
	return 4 * uint64(d.Recipe.EntryWords) * uint64(d.Recipe.Entries)
}

// Light is what the host has to check a hash with: the recipe's source, or else the dataset itself.
func (d *Dataset) Light() *Dataset {
	if d == nil || d.Recipe == nil {
		return d
	}
	return d.Recipe.Source()
}

// Graph records the generator. Its inputs are the Params, per job, and the index. Its outputs are the entry's words.
// It sets Builder.Warps as told.
func (g *Generator) Graph(warps bool) *Func {
	b := NewBuilder()
	b.Warps = warps
	b.Params = Inputs[U32](b, g.Params, PerJob)
	return Finish(b, g.Entry(b, Inputs[U32](b, 1, PerNonce)[0])...)
}

// Fetch reads a cell of the job's dataset, seen as cells of so many elements. The cell must exist.
func Fetch[V Var](cell U32, width int) []V {
	return fetch[V](cell, Memory{Width: uint16(width), Type: typeOf[V]()})
}

func fetch[V Var](cell U32, m Memory) []V {
	elements := make([]V, m.Width)
	for i := range elements {
		elements[i] = record[V](cell.b, Node{Op: OpFetch, Memory: m, Imm: uint64(i)}, cell.ref)
	}
	return elements
}

// FetchHead reads one of the dataset's first words, a power of two of them, by the index's low bits. They are few
// enough for a device to keep on chip. The fetch's Memory has their number as its Cells, which is otherwise 0.
func FetchHead(index U32, words uint32) U32 {
	return record[U32](index.b, Node{Op: OpFetch, Memory: Memory{Cells: words, Width: 1, Type: Type32}}, index.And(index.Const(words-1)).ref)
}

// CellBytes is the size of one cell.
func (m Memory) CellBytes() int { return int(m.Width) * m.Type.Size() }
