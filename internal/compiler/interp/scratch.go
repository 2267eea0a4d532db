package interp

import "adit/internal/compiler/ir"

// memories holds the scratch of a machine and of its loops. Each lane's cells lie together, an element to a number
// and a block to two.
type memories map[ir.Memory][]uint64

func (all memories) of(m ir.Memory, lanes int) []uint64 {
	if all[m] == nil {
		all[m] = make([]uint64, lanes*int(m.Cells)*int(m.Width)*elements(m.Type))
	}
	return all[m]
}

// access runs a load or a store.
func (all memories) access(n *ir.Node, dst []uint64, args [][]uint64) {
	m, cells := n.Memory, args[1]
	lanes, size := len(cells), elements(m.Type)
	memory := all.of(m, lanes)
	own := len(memory) / lanes
	for lane, cell := range cells {
		holder := lane
		if n.Op == ir.OpLoadHead {
			holder, cell = lane&^(ir.RowLength-1)+int(cell%ir.RowLength), cell/ir.RowLength
		}
		element := memory[holder*own:][:own:own][(int(cell)*int(m.Width)+int(n.Imm))*size:][:size]
		for half := range element {
			switch n.Op {
			case ir.OpLoad, ir.OpLoadHead:
				dst[half*lanes+lane] = element[half]
			case ir.OpStore:
				element[half] = args[2][half*lanes+lane]
			default:
				element[half] ^= args[2][half*lanes+lane]
			}
		}
	}
}

func fetch(d *ir.Dataset, n *ir.Node, dst, cells []uint64) {
	for lane, cell := range cells {
		words := d.Words[(int(cell)*n.Memory.CellBytes()+int(n.Imm)*n.Type.Size())/4:]
		dst[lane] = uint64(words[0])
		if n.Type == ir.Type64 {
			dst[lane] |= uint64(words[1]) << 32
		}
	}
}
