package scalar

import "adit/internal/compiler/ir"

// A compiler holds what a graph and the bodies of its loops share: the code and the frame.
type compiler struct {
	assembler
	frame     []uint64
	spare     []slot // free spill slots
	constants map[uint64]slot
	tables    map[tableKey]slot
	err       error
}

type tableKey struct {
	sbox    *ir.SBox
	column  *[256]uint64
	byteMap ir.ByteMap
}

func newCompiler() *compiler {
	return &compiler{frame: make([]uint64, reservedSlot/8), constants: map[uint64]slot{}, tables: map[tableKey]slot{}}
}

// reserve returns the first of count new consecutive slots.
func (c *compiler) reserve(count int) slot {
	first := slot(8 * len(c.frame))
	c.frame = append(c.frame, make([]uint64, count*slotBytes/8)...)
	return first
}

func (c *compiler) reserveEach(count int) []slot {
	slots := make([]slot, count)
	for i := range slots {
		slots[i] = c.reserve(1)
	}
	return slots
}

// spillSlot returns a slot that goes back to spare when its value dies.
func (c *compiler) spillSlot() slot {
	if len(c.spare) == 0 {
		return c.reserve(1)
	}
	s := c.spare[len(c.spare)-1]
	c.spare = c.spare[:len(c.spare)-1]
	return s
}

func (c *compiler) constant(x uint64) slot {
	if c.constants[x] == noSlot {
		s := c.reserve(1)
		c.constants[x], c.frame[s/8] = s, x
	}
	return c.constants[x]
}

// table returns the first slot of a lookup table with a word for each value of a byte.
func (c *compiler) table(key tableKey) slot {
	if c.tables[key] == noSlot {
		first := c.reserve(256 * 8 / slotBytes)
		c.tables[key] = first
		words := c.frame[first/8:]
		for x := range words {
			switch {
			case key.sbox != nil && key.column != nil:
				words[x] = key.column[key.sbox[x]]
			case key.sbox != nil:
				words[x] = uint64(key.sbox[x])
			case key.column != nil:
				words[x] = key.column[x]
			default:
				words[x] = key.byteMap.Apply(uint64(x))
			}
		}
	}
	return c.tables[key]
}
