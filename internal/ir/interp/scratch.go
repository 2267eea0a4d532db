package interp

import "adit/internal/ir"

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
func (s *step) access() {
	m, cells := s.node.Memory, s.args[1]
	lanes, size := len(cells), elements(m.Type)
	own := len(s.memory) / lanes
	for lane, cell := range cells {
		element := s.memory[lane*own:][:own:own][(int(cell)*int(m.Width)+int(s.node.Imm))*size:][:size]
		for half := range element {
			if s.node.Op == ir.OpLoad {
				s.dst[half*lanes+lane] = element[half]
			} else {
				element[half] = s.args[2][half*lanes+lane]
			}
		}
	}
}
