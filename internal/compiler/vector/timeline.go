package vector

import "math/bits"

// A Timeline holds the ports that are busy in each cycle, for a target's cost model.
type Timeline []uint8

// First returns the earliest cycle, from the given one, in which one of the ports is free.
func (t *Timeline) First(ports uint8, cycle int32) int32 {
	for int(cycle) < len(*t) && ports&^(*t)[cycle] == 0 {
		cycle++
	}
	return cycle
}

// Reserve takes one of some ports in the first cycle that has one free.
func (t *Timeline) Reserve(ports uint8, cycle int32) int32 {
	cycle = t.First(ports, cycle)
	for int(cycle) >= len(*t) {
		*t = append(*t, 0)
	}
	(*t)[cycle] |= 1 << bits.TrailingZeros8(ports&^(*t)[cycle])
	return cycle
}
