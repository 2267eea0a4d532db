package interp

import (
	"encoding/binary"
	"math/bits"

	"adit/internal/compiler/ir"
)

// Apply computes one node that is not an input, a constant, a part of a loop, or an access to memory.
// dst overlaps no argument.
func Apply(n *ir.Node, dst []uint64, args [][]uint64) {
	switch {
	case n.Type == ir.TypeResidue || n.Op == ir.OpLift:
		applyResidue(n.Op, dst, args)
	case n.Op >= ir.OpAdd && n.Op <= ir.OpXor:
		applyBinary(n.Op, n.Type.Ones(), dst, args[0][:len(dst)], args[1][:len(dst)])
	case n.Op >= ir.OpShl && n.Op <= ir.OpRotL || n.Op == ir.OpFunnel:
		applyShift(n, dst, args[0][:len(dst)], args[len(args)-1][:len(dst)])
	case n.Op == ir.OpMulHigh && n.Type == ir.Type64:
		for i := range dst {
			dst[i], _ = bits.Mul64(args[0][i], args[1][i])
		}
	case n.Op >= ir.OpMulHigh && n.Op <= ir.OpOnesCount:
		for i := range dst {
			dst[i] = uint64(apply32(n.Op, uint32(args[0][i]), uint32(args[len(args)-1][i])))
		}
	case n.Op >= ir.OpLogic3:
		applyLowered(n, dst, args)
	default:
		applyBytes(n, dst, args)
	}
}

func applyBinary(op ir.Op, ones uint64, dst, a, b []uint64) {
	switch op {
	case ir.OpAdd:
		for i := range dst {
			dst[i] = (a[i] + b[i]) & ones
		}
	case ir.OpSub:
		for i := range dst {
			dst[i] = (a[i] - b[i]) & ones
		}
	case ir.OpMul:
		for i := range dst {
			dst[i] = a[i] * b[i] & ones
		}
	case ir.OpAnd:
		for i := range dst {
			dst[i] = a[i] & b[i]
		}
	case ir.OpOr:
		for i := range dst {
			dst[i] = a[i] | b[i]
		}
	default:
		for i := range dst {
			dst[i] = a[i] ^ b[i]
		}
	}
}

// applyShift takes b = a for the operations of one argument, which makes a rotation a funnel shift.
func applyShift(n *ir.Node, dst, a, b []uint64) {
	by, width, ones := n.Imm, n.Type.Bits(), n.Type.Ones()
	switch n.Op {
	case ir.OpShl:
		for i := range dst {
			dst[i] = a[i] << (by & 63) & ones
		}
	case ir.OpShr:
		for i := range dst {
			dst[i] = a[i] >> (by & 63)
		}
	default:
		for i := range dst {
			dst[i] = (a[i]<<by | b[i]>>(width-by)) & ones
		}
	}
}

func apply32(op ir.Op, a, b uint32) uint32 {
	switch op {
	case ir.OpMulHigh:
		return uint32(uint64(a) * uint64(b) >> 32)
	case ir.OpMin:
		return min(a, b)
	case ir.OpRotLBy:
		return bits.RotateLeft32(a, int(b%32))
	case ir.OpLeadingZeros:
		return uint32(bits.LeadingZeros32(a))
	default:
		return uint32(bits.OnesCount32(a))
	}
}

func applyBytes(n *ir.Node, dst []uint64, args [][]uint64) {
	a := args[0]
	switch n.Op {
	case ir.OpExtract:
		a = a[int(n.Imm/8)*len(dst):]
		shift, ones := n.Imm%8*8, n.Type.Ones()
		for i := range dst {
			dst[i] = a[i] >> shift & ones
		}
	case ir.OpConcat:
		clear(dst)
		for j, part := range args {
			offset := j * n.Type.Size() / len(args)
			half := dst[offset/8*len(part):]
			for i, x := range part {
				half[i] |= x << (offset % 8 * 8)
			}
		}
	case ir.OpSBox:
		for i := range dst {
			dst[i] = uint64(n.SBox[byte(a[i])])
		}
	case ir.OpLinear:
		clear(dst)
		for j, bytes := range args {
			column := &n.Matrix.Columns[j]
			for i, x := range bytes {
				dst[i] ^= column[byte(x)]
			}
		}
	case ir.OpMapBytes:
		for i := range dst {
			dst[i] = ir.ByteMap(n.Imm).Apply(a[i])
		}
	case ir.OpAESRound:
		lanes := len(dst) / 2
		for i := range lanes {
			low, high := aesRound(a[i], a[lanes+i])
			dst[i], dst[lanes+i] = low^args[1][i], high^args[1][lanes+i]
		}
	default:
		panic("interp: cannot apply " + n.Op.String())
	}
}

func aesRound(low, high uint64) (uint64, uint64) {
	var block [16]byte
	binary.LittleEndian.PutUint64(block[:], low)
	binary.LittleEndian.PutUint64(block[8:], high)
	var columns [4]uint64
	for c := range columns {
		for r := range 4 {
			columns[c] ^= ir.AESMixColumn.Columns[r][ir.AESSBox[block[ir.AESShiftRows(r, c)]]]
		}
	}
	return columns[0] | columns[1]<<32, columns[2] | columns[3]<<32
}

// A residue is held as the number from 0 to 256.
func applyResidue(op ir.Op, dst []uint64, args [][]uint64) {
	a, b := args[0], args[len(args)-1]
	for i := range dst {
		switch op {
		case ir.OpAdd:
			dst[i] = (a[i] + b[i]) % ir.Modulus
		case ir.OpSub:
			dst[i] = (a[i] + ir.Modulus - b[i]) % ir.Modulus
		case ir.OpMul:
			dst[i] = a[i] * b[i] % ir.Modulus
		case ir.OpLift:
			dst[i] = uint64(uint32((a[i]+128)%ir.Modulus - 128))
		default:
			dst[i] = a[i]
		}
	}
}

func applyLowered(n *ir.Node, dst []uint64, args [][]uint64) {
	for i := range dst {
		if n.Op == ir.OpLane {
			dst[i] = uint64(n.Table.Words[i%ir.WarpLanes])
			continue
		}
		switch a, b, c := args[0][i], args[1][i], args[len(args)-1][i]; n.Op {
		case ir.OpShuffle:
			dst[i] = args[0][i&^(ir.WarpLanes-1)+int(b)]
		case ir.OpLogic3:
			dst[i] = logic3(n.Imm, a, b, c) & n.Type.Ones()
		case ir.OpPermute:
			dst[i] = permute(b<<32|a, c)
		case ir.OpDot:
			dst[i] = dot[int8](a, b, c)
		default:
			dst[i] = load(n, n.Imm+dot[uint8](a, b, c))
		}
	}
}

func logic3(truth, a, b, c uint64) (result uint64) {
	for row := range uint64(8) {
		// Each factor is the argument where the row has its bit, and the complement where not.
		result |= -(truth >> row & 1) & (a ^ (row>>2&1 - 1)) & (b ^ (row>>1&1 - 1)) & (c ^ (row&1 - 1))
	}
	return result
}

func permute(bytes, selector uint64) (result uint64) {
	for i := range 4 {
		nibble := selector >> (4 * i)
		x := byte(bytes >> (nibble & 7 * 8))
		if nibble&8 != 0 {
			x = byte(int8(x) >> 7)
		}
		result |= uint64(x) << (8 * i)
	}
	return result
}

func dot[Weight int8 | uint8](word, weights, sum uint64) uint64 {
	for shift := 0; shift < 32; shift += 8 {
		sum += word >> shift & 0xff * uint64(Weight(weights>>shift))
	}
	return uint64(uint32(sum))
}

func load(n *ir.Node, offset uint64) uint64 {
	value := uint64(n.Table.Words[offset/4])
	if n.Type == ir.Type64 {
		value |= uint64(n.Table.Words[offset/4+1]) << 32
	}
	return value
}
