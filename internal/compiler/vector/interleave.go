package vector

import "slices"

// A Copier copies values from one block to another.
type Copier struct {
	*Block
	from *Block
	New  []int32 // what each old value became
	args []int32 // backs the arguments of all the copies
}

// NewCopier returns a copier that appends to the block to.
func NewCopier(to, from *Block) *Copier {
	return &Copier{to, from, make([]int32, len(from.Values)), make([]int32, 0, 3*len(from.Values))}
}

// Map returns the copies of some old values.
func (c *Copier) Map(values ...int32) []int32 {
	first := len(c.args)
	for _, v := range values {
		c.args = append(c.args, c.New[v])
	}
	return slices.Clip(c.args[first:])
}

// Copy appends a copy of an old value.
func (c *Copier) Copy(old int32) *Value {
	v := c.from.Values[old]
	v.Args = c.Map(v.Args...)
	c.New[old] = c.Add(v)
	if after := c.from.after[old]; after != nil {
		c.addDependencies(c.New[old], c.Map(after...))
	}
	return &c.Values[c.New[old]]
}

// Finish copies the live-in and live-out lists.
func (c *Copier) Finish() {
	c.liveIn, c.liveOut = append(c.liveIn, c.Map(c.from.liveIn...)...), append(c.liveOut, c.Map(c.from.liveOut...)...)
}

// interleave returns the block in the given order, with each instruction repeated for several registers' worth of
// nonces. The copies are independent, so they hide each other's latency.
func (b *Block) interleave(order []int32, copies, size int) *Block {
	all, copiers := &Block{Values: make([]Value, 0, copies*len(b.Values))}, make([]*Copier, copies)
	for nth := range copiers {
		copiers[nth] = NewCopier(all, b)
	}
	for _, old := range order {
		for nth := range copiers {
			if c := copiers[nth]; nth > 0 && b.Values[old].Loc.Area == AreaPool {
				c.New[old] = copiers[0].New[old]
			} else {
				v := c.Copy(old)
				v.Loc = v.Loc.forCopy(nth, size)
			}
		}
	}
	for nth := range copiers {
		copiers[nth].Finish()
	}
	return all
}

// forCopy returns the location that the nth interleaved copy uses, in a segment of the given element size.
func (p Location) forCopy(nth, size int) Location {
	p.Slot += int32(nth * int(p.Size) / size)
	return p
}
