package x86

import "slices"

// A copier copies values from one block to another.
type copier struct {
	*block
	from  *block
	moved []int32
	args  []int32 // of all the copies, in one allocation
}

func newCopier(to, from *block) *copier {
	return &copier{to, from, make([]int32, len(from.values)), make([]int32, 0, 3*len(from.values))}
}

func (c *copier) of(values ...int32) []int32 {
	first := len(c.args)
	for _, v := range values {
		c.args = append(c.args, c.moved[v])
	}
	return slices.Clip(c.args[first:])
}

func (c *copier) copy(old int32) *value {
	v := c.from.values[old]
	v.args = c.of(v.args...)
	c.moved[old] = c.add(v)
	if after := c.from.after[old]; after != nil {
		c.order(c.moved[old], c.of(after...))
	}
	return &c.values[c.moved[old]]
}

// finish appends the copy's state to that of the new block.
func (c *copier) finish() {
	c.entering, c.leaving = append(c.entering, c.of(c.from.entering...)...), append(c.leaving, c.of(c.from.leaving...)...)
}

// interleave returns the block in the given order, with a copy of each instruction for each of several registers'
// worth of nonces. The copies do not wait for each other.
func (b *block) interleave(order []int32, ways, size int) *block {
	all, copiers := &block{values: make([]value, 0, ways*len(b.values))}, make([]*copier, ways)
	for way := range copiers {
		copiers[way] = newCopier(all, b)
	}
	for _, old := range order {
		for way := range copiers {
			if c := copiers[way]; way > 0 && b.values[old].place.area == areaUniform {
				c.moved[old] = copiers[0].moved[old]
			} else {
				v := c.copy(old)
				v.place = v.place.inWay(way, size)
			}
		}
	}
	for way := range copiers {
		copiers[way].finish()
	}
	return all
}

// inWay moves a place on by some registers' worth of nonces, in a segment of the given size.
func (p place) inWay(way, size int) place {
	p.slot += int32(way * int(p.size) / size)
	return p
}
