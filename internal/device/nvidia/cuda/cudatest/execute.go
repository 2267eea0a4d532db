package cudatest

import (
	"encoding/binary"
	"math"
	"math/big"
	"math/bits"
	"slices"
	"strings"
)

// execute runs an instruction in the active lanes. It returns false, and does nothing, for one that alters control.
func (w *warp) execute(in *instruction, active uint32) bool {
	if in.guard >= 0 && in.name != "bra" {
		active &= w.holds(in.guard)
	}
	if w.clock != nil {
		w.keepTime(in)
	}
	if in.compute != nil {
		operand := func(i int) *[lanes]uint64 { return &w.values[in.operands[min(i, len(in.operands)-1)]] }
		dst, a, b, c, d := operand(0), operand(1), operand(2), operand(3), operand(4)
		for ; active != 0; active &= active - 1 {
			l := bits.TrailingZeros32(active) % lanes
			dst[l] = in.compute(a[l], b[l], c[l], d[l], &w.carry[l])
		}
		return true
	}
	switch {
	case in.name == "label" || in.name == "bra" || in.name == "ret" || in.isBarrier():
		return false
	case in.name == "bar.warp.sync" || in.name == "cp.async.wait_all":
		return true // lanes run together here, and copies finish at once
	case in.name == "shfl.sync.idx.b32":
		w.shuffle(in, active)
		return true
	case strings.HasPrefix(in.name, "ld.shared"):
		w.countPasses(in, active)
	}
	for ; active != 0; active &= active - 1 {
		w.move(in, bits.TrailingZeros32(active))
	}
	return true
}

// holds is the lanes in which a predicate is true.
func (w *warp) holds(predicate int) (mask uint32) {
	for lane, value := range w.values[predicate] {
		if value != 0 {
			mask |= 1 << lane
		}
	}
	return mask
}

type operation func(a, b, c, d uint64, carry *uint64) uint64

// word makes an operation on 32-bit operands.
func word(f func(a, b, c uint32) uint32) operation {
	return func(a, b, c, _ uint64, _ *uint64) uint64 { return uint64(f(uint32(a), uint32(b), uint32(c))) }
}

func compare(holds func(a, b uint32) bool) operation {
	return word(func(a, b, _ uint32) uint32 {
		if holds(a, b) {
			return 1
		}
		return 0
	})
}

func setCarry(sum uint64, carry *uint64) uint64 {
	*carry = sum >> 32 & 1
	return uint64(uint32(sum))
}

var arithmetic = map[string]operation{
	"mov.u32":    word(func(a, _, _ uint32) uint32 { return a }),
	"add.u32":    word(func(a, b, _ uint32) uint32 { return a + b }),
	"sub.u32":    word(func(a, b, _ uint32) uint32 { return a - b }),
	"min.u32":    word(func(a, b, _ uint32) uint32 { return min(a, b) }),
	"max.u32":    word(func(a, b, _ uint32) uint32 { return max(a, b) }),
	"mul.lo.u32": word(func(a, b, _ uint32) uint32 { return a * b }),
	"mul.hi.u32": word(func(a, b, _ uint32) uint32 { return uint32(uint64(a) * uint64(b) >> 32) }),
	"clz.b32":    word(func(a, _, _ uint32) uint32 { return uint32(bits.LeadingZeros32(a)) }),
	"popc.b32":   word(func(a, _, _ uint32) uint32 { return uint32(bits.OnesCount32(a)) }),
	"mad.lo.u32": word(func(a, b, c uint32) uint32 { return a*b + c }),
	"and.b32":    word(func(a, b, _ uint32) uint32 { return a & b }),
	"or.b32":     word(func(a, b, _ uint32) uint32 { return a | b }),
	"xor.b32":    word(func(a, b, _ uint32) uint32 { return a ^ b }),
	"shl.b32":    word(func(a, b, _ uint32) uint32 { return a << b }),
	"shr.u32":    word(func(a, b, _ uint32) uint32 { return a >> b }),
	"mul.rz.f32": word(multiplyTowardZero),
	"prmt.b32":   word(permute),

	"shf.l.wrap.b32":  word(func(low, high, n uint32) uint32 { return high<<(n%32) | low>>(32-n%32) }),
	"shf.r.wrap.b32":  word(func(low, high, n uint32) uint32 { return low>>(n%32) | high<<(32-n%32) }),
	"dp4a.u32.u32":    word(dot[uint8]),
	"dp4a.u32.s32":    word(dot[int8]),
	"dp2a.lo.u32.u32": dotHalves[uint16](0),
	"dp2a.hi.u32.u32": dotHalves[uint16](16),
	"dp2a.lo.s32.u32": dotHalves[int16](0),
	"dp2a.hi.s32.u32": dotHalves[int16](16),

	"setp.lt.u32": compare(func(a, b uint32) bool { return a < b }),
	"setp.gt.u32": compare(func(a, b uint32) bool { return a > b }),
	"setp.ge.u32": compare(func(a, b uint32) bool { return a >= b }),
	"setp.eq.u32": compare(func(a, b uint32) bool { return a == b }),
	"setp.ne.u32": compare(func(a, b uint32) bool { return a != b }),

	"mov.u64":      func(a, _, _, _ uint64, _ *uint64) uint64 { return a },
	"cvt.u64.u32":  func(a, _, _, _ uint64, _ *uint64) uint64 { return a },
	"mad.lo.u64":   func(a, b, c, _ uint64, _ *uint64) uint64 { return a*b + c },
	"add.u64":      func(a, b, _, _ uint64, _ *uint64) uint64 { return a + b },
	"sub.u64":      func(a, b, _, _ uint64, _ *uint64) uint64 { return a - b },
	"mul.lo.u64":   func(a, b, _, _ uint64, _ *uint64) uint64 { return a * b },
	"mul.wide.u32": func(a, b, _, _ uint64, _ *uint64) uint64 { return a * b },
	"mad.wide.u32": func(a, b, c, _ uint64, _ *uint64) uint64 { return a*b + c },
	"mad.wide.s32": func(a, b, c, _ uint64, _ *uint64) uint64 { return uint64(int64(int32(a))*int64(int32(b))) + c },
	"add.cc.u32":   func(a, b, _, _ uint64, carry *uint64) uint64 { return setCarry(a+b, carry) },
	"madc.lo.u32":  func(a, b, c, _ uint64, carry *uint64) uint64 { return uint64(uint32(a*b + c + *carry)) },
	"addc.u32":     func(a, b, _, _ uint64, carry *uint64) uint64 { return uint64(uint32(a + b + *carry)) },
	"mul.rz.f64":   multiplyDoublesTowardZero,
	"lop3.b32":     func(a, b, c, truth uint64, _ *uint64) uint64 { return uint64(uint32(logic(a, b, c, truth))) },
}

func logic(a, b, c, truth uint64) uint64 {
	choose := func(by, one, zero uint64) uint64 { return by&one | ^by&zero }
	ofC := func(row int) uint64 { return choose(c, -(truth >> (row + 1) & 1), -(truth >> row & 1)) }
	return choose(a, choose(b, ofC(6), ofC(4)), choose(b, ofC(2), ofC(0)))
}

func permute(a, b, selector uint32) uint32 {
	source := binary.LittleEndian.AppendUint64(make([]byte, 0, 8), uint64(b)<<32|uint64(a))
	var result [4]byte
	for i := range result {
		result[i] = source[selector>>(4*i)&7]
		if selector>>(4*i)&8 != 0 {
			result[i] = result[i] >> 7 * 0xff
		}
	}
	return binary.LittleEndian.Uint32(result[:])
}

func dot[Weight int8 | uint8](a, b, sum uint32) uint32 {
	for ; a != 0; a, b = a>>8, b>>8 {
		sum += a & 0xff * uint32(Weight(b))
	}
	return sum
}

func multiplyTowardZero(a, b, _ uint32) uint32 {
	exact := float64(math.Float32frombits(a)) * float64(math.Float32frombits(b))
	nearest := float32(exact)
	if math.Abs(float64(nearest)) > math.Abs(exact) {
		nearest = math.Nextafter32(nearest, 0)
	}
	return math.Float32bits(nearest)
}

func multiplyDoublesTowardZero(a, b, _, _ uint64, _ *uint64) uint64 {
	const bothMantissas = 106
	exact := new(big.Float).SetPrec(bothMantissas).Mul(big.NewFloat(math.Float64frombits(a)), big.NewFloat(math.Float64frombits(b)))
	nearest, accuracy := exact.Float64()
	if int(accuracy) == exact.Sign() {
		nearest = math.Nextafter(nearest, 0)
	}
	return math.Float64bits(nearest)
}

// dotHalves multiplies the halves of a word by two bytes of another, from this bit on.
func dotHalves[Half int16 | uint16](bit int) operation {
	return word(func(a, b, sum uint32) uint32 {
		return sum + uint32(Half(a))*(b>>bit&0xff) + uint32(Half(a>>16))*(b>>(bit+8)&0xff)
	})
}

func (w *warp) shuffle(in *instruction, active uint32) {
	if uint64(active|w.absent) != w.values[in.operands[4]][0] {
		panic("a shuffle's lanes are not those of its mask")
	}
	from, sources := w.values[in.operands[1]], &w.values[in.operands[2]]
	for lane := range lanes {
		kept := w.values[in.operands[3]][lane] >> 8 // the bits of a lane's number that name its segment
		w.values[in.operands[0]][lane] = from[(uint64(lane)&kept|sources[lane]&^kept)%lanes]
	}
}

// move runs the instructions that only move data, in one lane.
func (w *warp) move(in *instruction, lane int) {
	operand := func(i int) *uint64 { return &w.values[in.operands[i]][lane] }
	last := len(in.operands) - 1
	switch {
	case in.name == "mov.b64" && in.vector:
		*operand(0), *operand(1) = uint64(uint32(*operand(2))), *operand(2)>>32
	case in.name == "mov.b64":
		*operand(0) = *operand(1) | *operand(2)<<32
	case in.name == "atom.global.add.u32":
		address := *operand(1) + in.offsets[0]
		*operand(0) = uint64(w.global.load(address))
		w.global.store(address, uint32(*operand(0)+*operand(2)))
	case in.name == "red.shared.add.u32":
		*w.sharedWord(*operand(0) + in.offsets[0]) += uint32(*operand(1))
	case in.name == "red.shared.xor.b32":
		*w.sharedWord(*operand(0) + in.offsets[0]) ^= uint32(*operand(1))
	case in.name == "atom.shared.add.u32":
		word := w.sharedWord(*operand(1) + in.offsets[0])
		*operand(0), *word = uint64(*word), *word+uint32(*operand(2))
	case in.name == "atom.shared.exch.b32":
		word := w.sharedWord(*operand(1) + in.offsets[0])
		*operand(0), *word = uint64(*word), uint32(*operand(2))
	case in.name == "prefetch.global.L2":
		w.global.find(*operand(0) + in.offsets[0])
	case in.name == "cp.async.cg.shared.global":
		to, from := aligned(*operand(0)+in.offsets[0], 4), aligned(*operand(1)+in.offsets[1], 4)
		for i := range uint64(4) {
			*w.sharedWord(to + 4*i) = w.global.load(from + 4*i)
		}
	case in.name == "ld.param.u64" || in.name == "ld.const.u64":
		address := aligned(*operand(1)+in.offsets[0], 2)
		*operand(0) = uint64(w.load(in.name[3], address)) | uint64(w.load(in.name[3], address+4))<<32
	case strings.HasPrefix(in.name, "ld."):
		address := aligned(*operand(last)+in.offsets[0], last)
		for i := range last {
			*operand(i) = uint64(w.load(in.name[3], address+4*uint64(i)))
		}
	case strings.HasPrefix(in.name, "st."):
		address := aligned(*operand(0)+in.offsets[0], last)
		for i := range uint64(last) {
			if value := uint32(*operand(1 + int(i))); strings.HasPrefix(in.name, "st.shared") {
				*w.sharedWord(address + 4*i) = value
			} else {
				w.global.store(address+4*i, value)
			}
		}
	default:
		panic("unknown instruction " + in.name)
	}
}

func aligned(address uint64, words int) uint64 {
	if address%(4*uint64(words)) != 0 {
		panic("misaligned address")
	}
	return address
}

func (w *warp) sharedWord(address uint64) *uint32 {
	return &w.shared[(aligned(address, 1)-sharedBase)/4]
}

// load reads from the state space whose name starts with this letter.
func (w *warp) load(space byte, address uint64) uint32 {
	switch space {
	case 's':
		return *w.sharedWord(address)
	case 'c':
		return w.constants[address/4]
	case 'p':
		return binary.LittleEndian.Uint32(w.parameter[address:])
	default:
		return w.global.load(address)
	}
}

// countPasses models the 32 banks: lanes are served 128 bytes' worth at a time, in as many passes as the busiest bank
// has different addresses to read.
func (w *warp) countPasses(in *instruction, active uint32) {
	words := len(in.operands) - 1
	addresses := &w.values[in.operands[words]]
	for first := 0; first < lanes; first += lanes / words {
		var depth [32]int
		for lane := first; lane < first+lanes/words; lane++ {
			bank := addresses[lane] / 4 % 32
			if active>>lane&1 != 0 && (depth[bank] == 0 || !slices.Contains(addresses[first:lane], addresses[lane])) {
				depth[bank]++
			}
		}
		w.traffic.Passes += slices.Max(depth[:])
		w.traffic.Ideal++
	}
}
