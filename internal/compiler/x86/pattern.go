package x86

import (
	"encoding/binary"
	"slices"
)

// A cell is one byte that is the same for every nonce.
type cell struct {
	job  int32 // 0 for a constant, or else the number of a job's value, from 1
	byte uint8 // the constant, or which byte of the value
}

// A pattern is the cells that a register repeats: one list of them, or one for each trip of a loop.
type pattern struct{ trips [][]cell }

// period is a power of two from 4 up, as a broadcast needs.
func (p *pattern) period() int { return len(p.trips[0]) }

// is reports whether every byte is the constant b.
func (p *pattern) is(b byte) bool {
	return p != nil && len(p.trips) == 1 && !slices.ContainsFunc(p.trips[0], func(c cell) bool { return c != cell{byte: b} })
}

// uniform returns the node for these cells, of which each trip has the same power of two.
func (g *graph) uniform(trips ...[]cell) ref {
	if !slices.ContainsFunc(trips, func(cells []cell) bool { return !slices.Equal(cells, trips[0]) }) {
		trips = trips[:1]
	}
	period := max(len(trips[0]), 4)
	for period > 4 && !slices.ContainsFunc(trips, func(c []cell) bool { return !slices.Equal(c[:period/2], c[period/2:period]) }) {
		period /= 2
	}
	p, key := &pattern{}, []byte{byte(period)}
	for _, cells := range trips {
		cells = slices.Repeat(cells, max(4/len(cells), 1))[:period]
		p.trips = append(p.trips, cells)
		for _, c := range cells {
			key = append(binary.AppendUvarint(key, uint64(c.job)), c.byte)
		}
	}
	r, ok := g.uniforms[string(key)]
	if !ok {
		r = g.add(node{kind: kindUniform, uniform: p})
		g.uniforms[string(key)] = r
	}
	return r
}

// bytes returns the node that repeats some constant bytes.
func (g *graph) bytes(constants ...byte) ref {
	cells := make([]cell, len(constants))
	for i, b := range constants {
		cells[i].byte = b
	}
	return g.uniform(cells)
}

// number returns the node that repeats a number of so many bytes.
func (g *graph) number(size int, x uint64) ref {
	return g.bytes(binary.LittleEndian.AppendUint64(nil, x)[:size]...)
}

// table returns the node that repeats entry(0) to entry(n-1).
func (g *graph) table(n int, entry func(i int) byte) ref {
	entries := make([]byte, n)
	for i := range entries {
		entries[i] = entry(i)
	}
	return g.bytes(entries...)
}
