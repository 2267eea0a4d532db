package ir

import "encoding/binary"

// An SBox is a substitution of bytes. Passes tell S-boxes apart by address, so make each one once.
type SBox [256]byte

// A ByteMap is a GF(2)-linear map of a byte. Its byte k is the image of bit k.
type ByteMap uint64

// Identity maps each byte to itself.
const Identity ByteMap = 0x8040201008040201

// NewByteMap tabulates a function, which must be linear.
func NewByteMap(linear func(byte) byte) ByteMap {
	return NewMatrix(1, 1, func(in []byte) []byte { return []byte{linear(in[0])} }).At(0, 0)
}

// Image is the image of bit k.
func (m ByteMap) Image(k int) byte { return byte(m >> (8 * k)) }

// Apply maps each of the eight bytes of x.
func (m ByteMap) Apply(x uint64) (y uint64) {
	for k := range 8 {
		y ^= (x >> k & 0x0101010101010101) * uint64(m.Image(k))
	}
	return y
}

// A Matrix is a GF(2)-linear map from some bytes to a word. Passes tell matrices apart by address.
type Matrix struct {
	Rows    int           // bytes in the result: 1, 4 or 8
	Columns [][256]uint64 // for each input byte, what each of its values adds to the result
}

// NewMatrix tabulates a function from columns bytes to rows bytes, which must be linear.
func NewMatrix(rows, columns int, linear func(in []byte) []byte) *Matrix {
	m := &Matrix{Rows: rows, Columns: make([][256]uint64, columns)}
	for j := range m.Columns {
		column := &m.Columns[j]
		for bit := 1; bit < 256; bit *= 2 {
			in := make([]byte, columns)
			in[j] = byte(bit)
			var out [8]byte
			copy(out[:rows], linear(in))
			for low := range bit {
				column[bit+low] = column[low] ^ binary.LittleEndian.Uint64(out[:])
			}
		}
	}
	return m
}

// At is the map from input byte j to result byte i.
func (m *Matrix) At(i, j int) (at ByteMap) {
	for k := range 8 {
		at |= ByteMap(byte(m.Columns[j][1<<k]>>(8*i))) << (8 * k)
	}
	return at
}

// A Field is GF(2^8), named by the bits of its reduction polynomial.
type Field uint16

// Mul multiplies in the field.
func (p Field) Mul(a, b byte) (product byte) {
	for x := Field(a); b != 0; b >>= 1 {
		product ^= byte(x) * (b & 1)
		if x <<= 1; x >= 0x100 {
			x ^= p
		}
	}
	return product
}

// Times is multiplication by a constant.
func (p Field) Times(c byte) ByteMap { return NewByteMap(func(x byte) byte { return p.Mul(x, c) }) }

// Circulant is the square matrix that has the given first row, and each later row rotated right once more.
func (p Field) Circulant(row ...byte) *Matrix {
	n := len(row)
	return NewMatrix(n, n, func(in []byte) []byte {
		out := make([]byte, n)
		for i := range out {
			for j, x := range in {
				out[i] ^= p.Mul(x, row[(j-i+n)%n])
			}
		}
		return out
	})
}
