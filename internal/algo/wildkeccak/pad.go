package wildkeccak

import (
	"errors"
	"fmt"
	"runtime"
	"slices"

	"adit/internal/compiler/ir"
)

const (
	// maxHistory blocks can be undone, which is as many as a file has room for.
	maxHistory = 10

	// largeEntries is the size from which a dead copy is worth a collection of garbage.
	largeEntries = 16 << 20 / ir.EntryBytes
)

// ErrDetached means that an addendum follows no block that the scratchpad has been at.
var ErrDetached = errors.New("the addendum follows no known block")

// A Block is a place in the chain. The zero one is unknown.
type Block struct {
	ID     [32]byte
	Height uint64
}

// An Addendum is what a block adds.
type Addendum struct {
	Block
	Parent  [32]byte
	Entries []byte
}

// A Pad is the scratchpad after some block. Each block appends a few entries, its addendum, and xors each of them into
// the older entry that its first 64 bits pick. Doing that again undoes it.
//
// A pad never changes, since devices and share checks read it meanwhile.
type Pad struct {
	Tip     Block
	Data    *ir.Dataset
	history []step // oldest first
}

// A step is how to undo a block, as a file has it.
type step struct {
	Before Block
	Lanes  uint64 // added, of 64 bits each
}

func (s step) words() int { return 2 * int(s.Lanes) }

// String gives the size and the block.
func (p *Pad) String() string {
	size := fmt.Sprintf("%d entries (%.1f MiB)", p.Data.Entries(), float64(p.Data.Entries())*ir.EntryBytes/(1<<20))
	if p.Tip.Height == 0 {
		return size
	}
	return fmt.Sprintf("%s at block %d", size, p.Tip.Height)
}

// Depth is how many blocks lie above this one, if it is the tip or can be returned to.
func (p *Pad) Depth(id [32]byte) (depth int, known bool) {
	if id == p.Tip.ID {
		return 0, p.Tip.Height > 0
	}
	i := slices.IndexFunc(p.history, func(s step) bool { return s.Before.ID == id })
	return len(p.history) - i, i >= 0
}

// ancestor is the block at a depth.
func (p *Pad) ancestor(depth int) Block {
	if depth == 0 {
		return p.Tip
	}
	return p.history[len(p.history)-depth].Before
}

// Extend follows a run of addenda. It skips those that the pad has already, and first undoes any blocks that they
// replace. If nothing is new it returns the pad itself.
func (p *Pad) Extend(addenda []Addendum) (*Pad, error) {
	first := slices.IndexFunc(addenda, func(a Addendum) bool {
		_, held := p.Depth(a.ID)
		return !held && a.Height > p.ancestor(len(p.history)).Height
	})
	if first < 0 {
		return p, nil
	}
	addenda = addenda[first:]
	depth, known := p.Depth(addenda[0].Parent)
	if !known {
		return nil, ErrDetached
	}
	last := p.ancestor(depth)
	for _, a := range addenda {
		if a.Parent != last.ID || a.Height != last.Height+1 {
			return nil, fmt.Errorf("the addendum of block %d does not follow block %d", a.Height, last.Height)
		}
		last = a.Block
	}
	if p.Data.Entries() > largeEntries {
		runtime.GC() // the copy before last makes room for this one; left alone, the heap would grow to four of them
	}
	return p.rebuild(depth, addenda)
}

// Add appends one block's entries, for a caller that follows the chain itself.
func (p *Pad) Add(entries []byte) (*Pad, error) { return p.rebuild(0, []Addendum{{Entries: entries}}) }

// Rewind undoes every block that it can. If there is none it returns the pad itself.
func (p *Pad) Rewind() (*Pad, error) {
	if len(p.history) == 0 {
		return p, nil
	}
	return p.rebuild(len(p.history), nil)
}

// rebuild makes one copy, however many blocks it undoes and adds.
func (p *Pad) rebuild(undone int, addenda []Addendum) (*Pad, error) {
	added := 0
	for _, a := range addenda {
		if len(a.Entries)%ir.EntryBytes != 0 {
			return nil, fmt.Errorf("an addendum of %d bytes is not whole entries of %d", len(a.Entries), ir.EntryBytes)
		}
		added += len(a.Entries) / ir.EntryBytes
	}
	if p.Data.Entries()+added > ir.MaxEntries {
		return nil, errTooLarge
	}
	words := append(make([]uint32, 0, len(p.Data.Words)+added*ir.EntryWords), p.Data.Words...)

	kept := len(p.history) - undone
	for _, s := range slices.Backward(p.history[kept:]) {
		patch(words, len(words)-s.words())
		words = words[:len(words)-s.words()]
	}
	next := &Pad{Tip: p.ancestor(undone), history: slices.Clone(p.history[:kept])}
	for _, a := range addenda {
		before := len(words)
		words = ir.AppendEntries(words, a.Entries)
		patch(words, before)
		next.history = append(next.history[max(len(next.history)+1-maxHistory, 0):], step{next.Tip, uint64(len(a.Entries) / 8)})
		next.Tip = a.Block
	}
	next.Data = ir.DatasetIn(words)
	return next, nil
}

// patch xors the entries from a place in a dataset's words on into those before it.
func patch(words []uint32, from int) {
	older := words[ir.EntryWords:from]
	for entry := range slices.Chunk(words[from:], ir.EntryWords) {
		picked := (uint64(entry[1])<<32 | uint64(entry[0])) % uint64(len(older)/ir.EntryWords)
		for i, word := range entry {
			older[int(picked)*ir.EntryWords+i] ^= word
		}
	}
}
