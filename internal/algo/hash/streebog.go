package hash

import (
	"encoding/binary"
	"slices"
	"sync"

	"adit/internal/compiler/ir"
)

// Streebog is GOST R 34.11-2012 (RFC 6986). Messages and digests are the big-endian numbers that the standard prints,
// so the last bytes of a message are hashed first. Inside, a number is eight words, lowest first.

// StreebogBlockSize is the number of bytes that StreebogAbsorb takes in.
const StreebogBlockSize = 64

// StreebogStateSize is the size of what lies between blocks: h, the checksum Σ and the bit count N. Streebog-512
// starts from zeros.
const StreebogStateSize = 64 + 64 + 8

// Streebog512 is Streebog with 64 bytes of digest.
func Streebog512(b *ir.Builder, message []ir.Byte) []ir.Byte { return streebog(b, message, 0) }

// Streebog256 is Streebog with 32 bytes of digest.
func Streebog256(b *ir.Builder, message []ir.Byte) []ir.Byte { return streebog(b, message, 1)[:32] }

func streebog(b *ir.Builder, message []ir.Byte, ivByte byte) []ir.Byte {
	state := zeros[uint8](b, StreebogStateSize)
	copy(state, slices.Repeat(ir.Consts(b, ivByte), 64))
	for rest := len(message) - StreebogBlockSize; rest >= 0; rest -= StreebogBlockSize {
		state, message = StreebogAbsorb(b, state, message[rest:]), message[:rest]
	}
	return StreebogFinish(b, state, message)
}

// StreebogAbsorb takes in at most a block, which it pads if it is short, and returns the next state.
func StreebogAbsorb(b *ir.Builder, state, part []ir.Byte) []ir.Byte {
	h, sum, n := streebogOpen(state)
	m := ir.Regroup[ir.U64](pad(b, reversed(part), 0x01, StreebogBlockSize, nil)[:StreebogBlockSize]...)
	next := slices.Concat(streebogCompress(n, h, m), addWide(sum, m))
	return ir.Regroup[ir.Byte](append(next, n.Add(n.Const(8*uint64(len(part)))))...)
}

// StreebogFinish takes in the start of the message, less than a block, and returns 64 bytes of digest.
func StreebogFinish(b *ir.Builder, state, start []ir.Byte) []ir.Byte {
	h, sum, n := streebogOpen(StreebogAbsorb(b, state, start))
	h = streebogCompress(n.Const(0), h, append([]ir.U64{n}, zeros[uint64](b, 7)...))
	h = streebogCompress(n.Const(0), h, sum)
	return reversed(ir.Regroup[ir.Byte](h...))
}

func streebogOpen(state []ir.Byte) (h, sum []ir.U64, n ir.U64) {
	words := ir.Regroup[ir.U64](state...)
	return words[:8], words[8:16], words[16]
}

// streebogCompress is g_N(h, m).
func streebogCompress(n ir.U64, h, m []ir.U64) []ir.U64 {
	lps := streebogLPS()
	key := lps.apply(append([]ir.U64{h[0].Xor(n)}, h[1:]...))
	state := ir.Repeat(len(streebogC), slices.Concat(key, m), func(t ir.Trip, state []ir.U64) []ir.U64 {
		key, data := state[:8], lps.apply(xorEach(state[8:], state[:8]))
		c := tabulate(8, func(i int) ir.U64 { return ir.TripConst(t, func(round int) uint64 { return streebogC[round][7-i] }) })
		return slices.Concat(lps.apply(xorEach(key, c)), data)
	})
	return xorEach(state[8:], state[:8], h, m)
}

// addWide adds numbers of many words, lowest first, and drops the last carry.
func addWide(xs, ys []ir.U64) []ir.U64 {
	carry := xs[0].Const(0)
	return tabulate(len(xs), func(i int) ir.U64 {
		sum, differ := xs[i].Add(ys[i], carry), xs[i].Xor(ys[i])
		carriesIn := differ.Xor(sum)
		carry = xs[i].And(ys[i]).Or(differ.And(carriesIn)).Shr(63)
		return sum
	})
}

var streebogLPS = sync.OnceValue(func() *byteLayer {
	l := bitMatrix(binary.LittleEndian, func(bit int) uint64 { return streebogA[bit] })
	return &byteLayer{&streebogPi, l, func(word, place int) (int, int) { return place, word }}
})

var streebogPi = ir.SBox{
	252, 238, 221, 17, 207, 110, 49, 22, 251, 196, 250, 218, 35, 197, 4, 77,
	233, 119, 240, 219, 147, 46, 153, 186, 23, 54, 241, 187, 20, 205, 95, 193,
	249, 24, 101, 90, 226, 92, 239, 33, 129, 28, 60, 66, 139, 1, 142, 79,
	5, 132, 2, 174, 227, 106, 143, 160, 6, 11, 237, 152, 127, 212, 211, 31,
	235, 52, 44, 81, 234, 200, 72, 171, 242, 42, 104, 162, 253, 58, 206, 204,
	181, 112, 14, 86, 8, 12, 118, 18, 191, 114, 19, 71, 156, 183, 93, 135,
	21, 161, 150, 41, 16, 123, 154, 199, 243, 145, 120, 111, 157, 158, 178, 177,
	50, 117, 25, 61, 255, 53, 138, 126, 109, 84, 198, 128, 195, 189, 13, 87,
	223, 245, 36, 169, 62, 168, 67, 201, 215, 121, 214, 246, 124, 34, 185, 3,
	224, 15, 236, 222, 122, 148, 176, 188, 220, 232, 40, 80, 78, 51, 10, 74,
	167, 151, 96, 115, 30, 0, 98, 68, 26, 184, 56, 130, 100, 159, 38, 65,
	173, 69, 70, 146, 39, 94, 85, 47, 140, 163, 165, 125, 105, 213, 149, 59,
	7, 88, 179, 64, 134, 172, 29, 247, 48, 55, 107, 228, 136, 217, 231, 137,
	225, 27, 131, 73, 76, 63, 248, 254, 141, 83, 170, 144, 202, 216, 133, 97,
	32, 113, 103, 164, 45, 43, 9, 91, 203, 155, 37, 208, 190, 229, 108, 82,
	89, 166, 116, 210, 230, 244, 180, 192, 209, 102, 175, 194, 57, 75, 99, 182,
}

var streebogA = [64]uint64{
	0x8e20faa72ba0b470, 0x47107ddd9b505a38, 0xad08b0e0c3282d1c, 0xd8045870ef14980e,
	0x6c022c38f90a4c07, 0x3601161cf205268d, 0x1b8e0b0e798c13c8, 0x83478b07b2468764,
	0xa011d380818e8f40, 0x5086e740ce47c920, 0x2843fd2067adea10, 0x14aff010bdd87508,
	0x0ad97808d06cb404, 0x05e23c0468365a02, 0x8c711e02341b2d01, 0x46b60f011a83988e,
	0x90dab52a387ae76f, 0x486dd4151c3dfdb9, 0x24b86a840e90f0d2, 0x125c354207487869,
	0x092e94218d243cba, 0x8a174a9ec8121e5d, 0x4585254f64090fa0, 0xaccc9ca9328a8950,
	0x9d4df05d5f661451, 0xc0a878a0a1330aa6, 0x60543c50de970553, 0x302a1e286fc58ca7,
	0x18150f14b9ec46dd, 0x0c84890ad27623e0, 0x0642ca05693b9f70, 0x0321658cba93c138,
	0x86275df09ce8aaa8, 0x439da0784e745554, 0xafc0503c273aa42a, 0xd960281e9d1d5215,
	0xe230140fc0802984, 0x71180a8960409a42, 0xb60c05ca30204d21, 0x5b068c651810a89e,
	0x456c34887a3805b9, 0xac361a443d1c8cd2, 0x561b0d22900e4669, 0x2b838811480723ba,
	0x9bcf4486248d9f5d, 0xc3e9224312c8c1a0, 0xeffa11af0964ee50, 0xf97d86d98a327728,
	0xe4fa2054a80b329c, 0x727d102a548b194e, 0x39b008152acb8227, 0x9258048415eb419d,
	0x492c024284fbaec0, 0xaa16012142f35760, 0x550b8e9e21f7a530, 0xa48b474f9ef5dc18,
	0x70a6a56e2440598e, 0x3853dc371220a247, 0x1ca76e95091051ad, 0x0edd37c48a08a6d8,
	0x07e095624504536c, 0x8d70c431ac02a736, 0xc83862965601dd1b, 0x641c314b2b8ee083,
}

// streebogC holds the round constants as the standard prints them, highest word first.
var streebogC = [12][8]uint64{
	{0xb1085bda1ecadae9, 0xebcb2f81c0657c1f, 0x2f6a76432e45d016, 0x714eb88d7585c4fc,
		0x4b7ce09192676901, 0xa2422a08a460d315, 0x05767436cc744d23, 0xdd806559f2a64507},
	{0x6fa3b58aa99d2f1a, 0x4fe39d460f70b5d7, 0xf3feea720a232b98, 0x61d55e0f16b50131,
		0x9ab5176b12d69958, 0x5cb561c2db0aa7ca, 0x55dda21bd7cbcd56, 0xe679047021b19bb7},
	{0xf574dcac2bce2fc7, 0x0a39fc286a3d8435, 0x06f15e5f529c1f8b, 0xf2ea7514b1297b7b,
		0xd3e20fe490359eb1, 0xc1c93a376062db09, 0xc2b6f443867adb31, 0x991e96f50aba0ab2},
	{0xef1fdfb3e81566d2, 0xf948e1a05d71e4dd, 0x488e857e335c3c7d, 0x9d721cad685e353f,
		0xa9d72c82ed03d675, 0xd8b71333935203be, 0x3453eaa193e837f1, 0x220cbebc84e3d12e},
	{0x4bea6bacad474799, 0x9a3f410c6ca92363, 0x7f151c1f1686104a, 0x359e35d7800fffbd,
		0xbfcd1747253af5a3, 0xdfff00b723271a16, 0x7a56a27ea9ea63f5, 0x601758fd7c6cfe57},
	{0xae4faeae1d3ad3d9, 0x6fa4c33b7a3039c0, 0x2d66c4f95142a46c, 0x187f9ab49af08ec6,
		0xcffaa6b71c9ab7b4, 0x0af21f66c2bec6b6, 0xbf71c57236904f35, 0xfa68407a46647d6e},
	{0xf4c70e16eeaac5ec, 0x51ac86febf240954, 0x399ec6c7e6bf87c9, 0xd3473e33197a93c9,
		0x0992abc52d822c37, 0x06476983284a0504, 0x3517454ca23c4af3, 0x8886564d3a14d493},
	{0x9b1f5b424d93c9a7, 0x03e7aa020c6e4141, 0x4eb7f8719c36de1e, 0x89b4443b4ddbc49a,
		0xf4892bcb929b0690, 0x69d18d2bd1a5c42f, 0x36acc2355951a8d9, 0xa47f0dd4bf02e71e},
	{0x378f5a541631229b, 0x944c9ad8ec165fde, 0x3a7d3a1b25894224, 0x3cd955b7e00d0984,
		0x800a440bdbb2ceb1, 0x7b2b8a9aa6079c54, 0x0e38dc92cb1f2a60, 0x7261445183235adb},
	{0xabbedea680056f52, 0x382ae548b2e4f3f3, 0x8941e71cff8a78db, 0x1fffe18a1b336103,
		0x9fe76702af69334b, 0x7a1e6c303b7652f4, 0x3698fad1153bb6c3, 0x74b4c7fb98459ced},
	{0x7bcd9ed0efc889fb, 0x3002c6cd635afe94, 0xd8fa6bbbebab0761, 0x2001802114846679,
		0x8a1d71efea48b9ca, 0xefbacd1d7d476e98, 0xdea2594ac06fd85d, 0x6bcaa4cd81f32d1b},
	{0x378ee767f11631ba, 0xd21380b00449b17a, 0xcda43c32bcdf1d77, 0xf82012d430219f9b,
		0x5d80ef9d1891cc86, 0xe71da4aa88e12852, 0xfaf417d5d9b21b99, 0x48bc924af11bd720},
}
