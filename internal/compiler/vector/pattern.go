package vector

import (
	"encoding/binary"
	"slices"
)

// A uniformByte is a byte that is the same for every nonce.
type uniformByte struct {
	job  int32 // 0 for a constant, or else the number of a per-job value, from 1
	byte uint8 // the constant, or which byte of the value
}

// A Pattern is the bytes that a uniform register repeats: one list, or one for each trip of a loop.
type Pattern struct{ trips [][]uniformByte }

// Period is the length of a list: a power of two from 4 up, as a broadcast needs.
func (p *Pattern) Period() int { return len(p.trips[0]) }

// PerTrip reports whether the bytes change from trip to trip.
func (p *Pattern) PerTrip() bool { return len(p.trips) > 1 }

// Is reports whether every byte is the constant b.
func (p *Pattern) Is(b byte) bool {
	return p != nil && len(p.trips) == 1 && !slices.ContainsFunc(p.trips[0], func(c uniformByte) bool { return c != uniformByte{byte: b} })
}

// Constants is so many bytes of a pattern that depends on neither the job nor the trip.
func (p *Pattern) Constants(length int) []byte {
	constants := make([]byte, length)
	for i := range constants {
		constants[i] = p.trips[0][i%p.Period()].byte
	}
	return constants
}

// uniform returns the node for a pattern, at its shortest period. The lists have one length, a power of two.
func (g *Graph) uniform(trips ...[]uniformByte) Ref {
	if !slices.ContainsFunc(trips, func(list []uniformByte) bool { return !slices.Equal(list, trips[0]) }) {
		trips = trips[:1]
	}
	period := max(len(trips[0]), 4)
	for period > 4 && !slices.ContainsFunc(trips, func(c []uniformByte) bool { return !slices.Equal(c[:period/2], c[period/2:period]) }) {
		period /= 2
	}
	p, key := &Pattern{}, []byte{byte(period)}
	for _, list := range trips {
		list = slices.Repeat(list, max(4/len(list), 1))[:period]
		p.trips = append(p.trips, list)
		for _, c := range list {
			key = append(binary.AppendUvarint(key, uint64(c.job)), c.byte)
		}
	}
	r, ok := g.uniforms[string(key)]
	if !ok {
		r = g.add(Node{kind: kindUniform, Uniform: p})
		g.uniforms[string(key)] = r
	}
	return r
}

// Bytes returns the node that repeats some constant bytes.
func (g *Graph) Bytes(constants ...byte) Ref {
	return g.Table(len(constants), func(i int) byte { return constants[i] })
}

// number returns the node that repeats a number of so many bytes.
func (g *Graph) number(size int, x uint64) Ref {
	return g.Bytes(binary.LittleEndian.AppendUint64(nil, x)[:size]...)
}

// Table returns the node that repeats entry(0) to entry(n-1).
func (g *Graph) Table(n int, entry func(i int) byte) Ref {
	entries := make([]uniformByte, n)
	for i := range entries {
		entries[i].byte = entry(i)
	}
	return g.uniform(entries)
}
