package cudatest

import (
	"errors"
	"fmt"
)

// memory is a card's global memory. The top half of an address names an allocation. Only words that were written
// take room, and reading any other is a fault.
type memory struct {
	allocations []allocation
	used        uint64
}

type allocation struct {
	bytes uint64
	words map[uint32]uint32
}

func (m *memory) allocate(words int, limit uint64) (uint64, error) {
	bytes := 4 * uint64(words)
	if m.used+bytes > limit {
		return 0, errors.New("out of memory")
	}
	m.used += bytes
	m.allocations = append(m.allocations, allocation{bytes, map[uint32]uint32{}})
	return uint64(len(m.allocations)) << 32, nil
}

func (m *memory) free(address uint64) {
	a := m.find(address)
	m.used -= a.bytes
	*a = allocation{}
}

func (m *memory) find(address uint64) *allocation {
	a := &m.allocations[address>>32-1]
	if address%4 != 0 || uint64(uint32(address)) >= a.bytes {
		panic(fmt.Sprintf("address %#x is misaligned or outside its allocation", address))
	}
	return a
}

func (m *memory) load(address uint64) uint32 {
	word, written := m.find(address).words[uint32(address)]
	if !written {
		panic(fmt.Sprintf("address %#x is read before it is written", address))
	}
	return word
}

func (m *memory) store(address uint64, word uint32) { m.find(address).words[uint32(address)] = word }
