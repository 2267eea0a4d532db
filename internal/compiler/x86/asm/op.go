package asm

// An Op is a vector instruction.
type Op uint8

// A Form says where an instruction's operands go.
type Form uint8

// The forms. Of the sources, only the last can be in memory.
const (
	Unary  Form = iota // dst = op(a)
	Shift              // dst = op(a), where a can be in memory only with AVX-512
	Binary             // dst = op(a, b)
	Tied               // dst = op(dst, a, b)
	Out                // like Unary, but the destination is the operand that can be in memory
)

// A Trait is a property of an instruction.
type Trait uint16

// The traits.
const (
	Commutes   Trait = 1 << iota
	HasImm           // it ends in an immediate byte
	MovesLane        // its operand in memory is one 128-bit lane
	Broadcasts       // it loads one Element into every position
	Only512          // it has no AVX2 form
	Only128          // it works only on XMM0 to XMM15
	OnlyVEX          // it has no AVX-512 form
	wideEVEX         // its W bit is set with AVX-512
	wideVEX          // and with AVX2

	wide = wideEVEX | wideVEX
)

// A Unit is the kind of execution unit that runs an instruction.
type Unit uint8

// The units.
const (
	Rename Unit = iota // no unit: moves, loads and stores
	ALU
	Shifter
	Rotator
	Multiplier
	Shuffler
	Permuter
	Galois
	AES
)

// Info describes an instruction.
type Info struct {
	Form    Form
	Unit    Unit
	Element int // bytes that it can broadcast from memory as the last source, or 0
	Traits  Trait

	name     string // in Go's assembler, for AVX-512 and then, where it differs, for AVX2
	encoding encoding
}

// Has reports whether the instruction has the trait.
func (i *Info) Has(t Trait) bool { return i.Traits&t != 0 }

// Info describes the instruction.
func (o Op) Info() *Info { return &infos[o] }

// An encoding is an opcode with its mandatory prefix, its opcode map, and the /digit of a shift.
type encoding struct{ prefix, table, opcode, digit uint8 }

const prefix66, prefixF3, prefixF2 = 1, 2, 3

func in0F(opcode uint8) encoding         { return encoding{prefix66, 1, opcode, 0} }
func in38(opcode uint8) encoding         { return encoding{prefix66, 2, opcode, 0} }
func in3A(opcode uint8) encoding         { return encoding{prefix66, 3, opcode, 0} }
func group(opcode, digit uint8) encoding { return encoding{prefix66, 1, opcode, digit} }

var infos []Info

func define(form Form, unit Unit, element int, traits Trait, name string, e encoding) Op {
	infos = append(infos, Info{form, unit, element, traits, name, e})
	return Op(len(infos) - 1)
}

// OpCount is one more than the last Op.
func OpCount() Op { return Op(len(infos)) }

// The instructions, numbered in this order. The first three are package vector's OpNone, OpMove and OpStore. The names
// of the others are Intel's without the V and the P, except for the moves.
var (
	None        = define(Unary, Rename, 0, 0, "", encoding{})
	Move        = define(Unary, Rename, 0, 0, "VMOVDQU32 VMOVDQU", encoding{prefixF3, 1, 0x6f, 0})
	Store       = define(Out, Rename, 0, 0, "VMOVDQU32 VMOVDQU", encoding{prefixF3, 1, 0x7f, 0})
	Broadcast4  = define(Unary, Rename, 4, Broadcasts, "VPBROADCASTD", in38(0x58))
	Broadcast8  = define(Unary, Rename, 8, Broadcasts|wideEVEX, "VPBROADCASTQ", in38(0x59))
	Broadcast16 = define(Unary, Rename, 16, Broadcasts, "VBROADCASTI32X4 VBROADCASTI128", in38(0x5a))
	ExtractLane = define(Out, Permuter, 0, HasImm|MovesLane, "VEXTRACTI32X4 VEXTRACTI128", in3A(0x39))
	InsertLane  = define(Binary, Shuffler, 0, HasImm|MovesLane, "VINSERTI32X4 VINSERTI128", in3A(0x38))

	AddB    = define(Binary, ALU, 0, Commutes, "VPADDB", in0F(0xfc))
	AddW    = define(Binary, ALU, 0, Commutes, "VPADDW", in0F(0xfd))
	AddD    = define(Binary, ALU, 4, Commutes, "VPADDD", in0F(0xfe))
	AddQ    = define(Binary, ALU, 8, Commutes|wideEVEX, "VPADDQ", in0F(0xd4))
	AddUSB  = define(Binary, ALU, 0, Commutes, "VPADDUSB", in0F(0xdc))
	SubB    = define(Binary, ALU, 0, 0, "VPSUBB", in0F(0xf8))
	SubW    = define(Binary, ALU, 0, 0, "VPSUBW", in0F(0xf9))
	SubD    = define(Binary, ALU, 4, 0, "VPSUBD", in0F(0xfa))
	SubQ    = define(Binary, ALU, 8, wideEVEX, "VPSUBQ", in0F(0xfb))
	MulLW   = define(Binary, Multiplier, 0, Commutes, "VPMULLW", in0F(0xd5))
	MulLD   = define(Binary, Multiplier, 4, Commutes, "VPMULLD", in38(0x40))
	MulLQ   = define(Binary, Multiplier, 8, Commutes|Only512|wide, "VPMULLQ", in38(0x40))
	MulHW   = define(Binary, Multiplier, 0, Commutes, "VPMULHW", in0F(0xe5))
	MulHRSW = define(Binary, Multiplier, 0, Commutes, "VPMULHRSW", in38(0x0b))
	MulUDQ  = define(Binary, Multiplier, 8, Commutes|wideEVEX, "VPMULUDQ", in0F(0xf4))
	MinUD   = define(Binary, ALU, 4, Commutes, "VPMINUD", in38(0x3b))
	LzcntD  = define(Unary, Shifter, 4, Only512, "VPLZCNTD", in38(0x44))
	PopcntD = define(Unary, Shifter, 4, Only512, "VPOPCNTD", in38(0x55))

	AndD     = define(Binary, ALU, 4, Commutes, "VPANDD VPAND", in0F(0xdb))
	AndQ     = define(Binary, ALU, 8, Commutes|wideEVEX, "VPANDQ VPAND", in0F(0xdb))
	AndND    = define(Binary, ALU, 4, 0, "VPANDND VPANDN", in0F(0xdf))
	AndNQ    = define(Binary, ALU, 8, wideEVEX, "VPANDNQ VPANDN", in0F(0xdf))
	OrD      = define(Binary, ALU, 4, Commutes, "VPORD VPOR", in0F(0xeb))
	OrQ      = define(Binary, ALU, 8, Commutes|wideEVEX, "VPORQ VPOR", in0F(0xeb))
	XorD     = define(Binary, ALU, 4, Commutes, "VPXORD VPXOR", in0F(0xef))
	XorQ     = define(Binary, ALU, 8, Commutes|wideEVEX, "VPXORQ VPXOR", in0F(0xef))
	TernlogD = define(Tied, ALU, 4, HasImm|Only512, "VPTERNLOGD", in3A(0x25))
	TernlogQ = define(Tied, ALU, 8, HasImm|Only512|wide, "VPTERNLOGQ", in3A(0x25))

	SllW = define(Shift, Shifter, 0, HasImm, "VPSLLW", group(0x71, 6))
	SllD = define(Shift, Shifter, 4, HasImm, "VPSLLD", group(0x72, 6))
	SllQ = define(Shift, Shifter, 8, HasImm|wideEVEX, "VPSLLQ", group(0x73, 6))
	SrlW = define(Shift, Shifter, 0, HasImm, "VPSRLW", group(0x71, 2))
	SrlD = define(Shift, Shifter, 4, HasImm, "VPSRLD", group(0x72, 2))
	SrlQ = define(Shift, Shifter, 8, HasImm|wideEVEX, "VPSRLQ", group(0x73, 2))
	SraW = define(Shift, Shifter, 0, HasImm, "VPSRAW", group(0x71, 4))
	RolD = define(Shift, Rotator, 4, HasImm|Only512, "VPROLD", group(0x72, 1))
	RolQ = define(Shift, Rotator, 8, HasImm|Only512|wide, "VPROLQ", group(0x72, 1))

	SllVD = define(Binary, Shifter, 4, 0, "VPSLLVD", in38(0x47))
	SrlVD = define(Binary, Shifter, 4, 0, "VPSRLVD", in38(0x45))
	RolVD = define(Binary, Rotator, 4, Only512, "VPROLVD", in38(0x15))

	UnpackLBW  = define(Binary, ALU, 0, 0, "VPUNPCKLBW", in0F(0x60))
	UnpackLWD  = define(Binary, ALU, 0, 0, "VPUNPCKLWD", in0F(0x61))
	UnpackLDQ  = define(Binary, ALU, 4, 0, "VPUNPCKLDQ", in0F(0x62))
	UnpackLQDQ = define(Binary, ALU, 8, wideEVEX, "VPUNPCKLQDQ", in0F(0x6c))
	UnpackHBW  = define(Binary, ALU, 0, 0, "VPUNPCKHBW", in0F(0x68))
	UnpackHWD  = define(Binary, ALU, 0, 0, "VPUNPCKHWD", in0F(0x69))
	UnpackHDQ  = define(Binary, ALU, 4, 0, "VPUNPCKHDQ", in0F(0x6a))
	UnpackHQDQ = define(Binary, ALU, 8, wideEVEX, "VPUNPCKHQDQ", in0F(0x6d))
	ShufB      = define(Binary, Shuffler, 0, 0, "VPSHUFB", in38(0x00))
	ShufD      = define(Unary, ALU, 4, HasImm, "VPSHUFD", in0F(0x70))
	ShufPS     = define(Binary, ALU, 4, HasImm, "VSHUFPS", encoding{0, 1, 0xc6, 0})
	AlignR     = define(Binary, Shuffler, 0, HasImm, "VPALIGNR", in3A(0x0f))
	PermI2B    = define(Tied, Permuter, 0, Only512, "VPERMI2B", in38(0x75))
	PermI2D    = define(Tied, Permuter, 4, Only512, "VPERMI2D", in38(0x76))
	PermD      = define(Binary, Permuter, 4, 0, "VPERMD", in38(0x36))
	PermQ      = define(Unary, Permuter, 8, HasImm|wide, "VPERMQ", in3A(0x00))
	Perm2Lanes = define(Binary, Permuter, 0, HasImm|OnlyVEX, "VPERM2I128", in3A(0x46))
	BlendD     = define(Binary, ALU, 0, HasImm|OnlyVEX, "VPBLENDD", in3A(0x02))

	Affine        = define(Binary, Galois, 8, HasImm|wide, "VGF2P8AFFINEQB", in3A(0xce))
	AffineInv     = define(Binary, Galois, 8, HasImm|wide, "VGF2P8AFFINEINVQB", in3A(0xcf))
	AESEnc        = define(Binary, AES, 0, 0, "VAESENC", in38(0xdc))
	AESEncLast    = define(Binary, AES, 0, 0, "VAESENCLAST", in38(0xdd))
	AESEnc128     = define(Binary, AES, 0, Only128, "VAESENC", in38(0xdc))
	AESEncLast128 = define(Binary, AES, 0, Only128, "VAESENCLAST", in38(0xdd))
)
