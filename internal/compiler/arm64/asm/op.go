// Package asm encodes the A64 instructions that vector code needs, as Arm's Architecture Reference Manual gives them.
package asm

// An Op is a NEON instruction on whole registers.
type Op uint8

// A Form says which operands an instruction has, and what its immediate is.
type Form uint8

// The forms. Each has a destination and one source, and these add to that.
const (
	Second Form = 1 << iota // a second source
	Third                   // and a third
	Tied                    // the destination is a source too
	Commutes

	Sized   // the immediate is log2 of the bytes in a source's element
	Shift   // it is an element's bits plus a shift left, or twice its bits less a shift right
	Counted // it is a count of bytes for Ext, and of bits for Xar
	Table   // it picks four of the registers from FirstTable on, which hold 64 bytes to look up
)

// FirstTable is the first of the sixteen registers that hold a table of 256 bytes.
const FirstTable = 16

// A Unit is the kind of execution unit that runs an instruction.
type Unit uint8

// The units. AES and SHA3 are optional.
const (
	None Unit = iota // for copies, loads and stores
	ALU
	Shifter
	Multiplier
	Lookup
	AES
	SHA3
)

// Info describes an instruction.
type Info struct {
	Name string // in Arm's syntax
	Form Form
	Unit Unit
	bits uint32
}

// Has reports whether the instruction's form includes f.
func (i *Info) Has(f Form) bool { return i.Form&f != 0 }

// Info describes the instruction.
func (o Op) Info() *Info { return &infos[o] }

var infos []Info

func define(name string, bits uint32, unit Unit, form Form) Op {
	infos = append(infos, Info{name, form, unit, bits})
	return Op(len(infos) - 1)
}

// OpCount is one more than the last Op.
func OpCount() Op { return Op(len(infos)) }

// The instructions, numbered in this order. The first three are package vector's OpNone, OpMove and OpStore.
var (
	_     = define("", 0, None, 0)
	Move  = define("mov", 0x4ea01c00, None, 0)
	Store = define("", 0, None, 0) // see Assembler.Access

	Add      = define("add", 0x4e208400, ALU, Second|Sized|Commutes)
	Sub      = define("sub", 0x6e208400, ALU, Second|Sized)
	Umin     = define("umin", 0x6e206c00, ALU, Second|Sized|Commutes)
	Cmge0    = define("cmge", 0x6e208800, ALU, Sized)
	Clz      = define("clz", 0x6e204800, ALU, Sized)
	Cnt      = define("cnt", 0x4e205800, ALU, 0)
	Uaddlp   = define("uaddlp", 0x6e202800, ALU, Sized)
	Mul      = define("mul", 0x4e209c00, Multiplier, Second|Sized|Commutes)
	Sqdmulh  = define("sqdmulh", 0x4e20b400, Multiplier, Second|Sized|Commutes)
	Sqrdmulh = define("sqrdmulh", 0x6e20b400, Multiplier, Second|Sized|Commutes)
	Umull    = define("umull", 0x2e20c000, Multiplier, Second|Sized|Commutes)
	Umull2   = define("umull2", 0x6e20c000, Multiplier, Second|Sized|Commutes)

	Eor = define("eor", 0x6e201c00, ALU, Second|Commutes)
	And = define("and", 0x4e201c00, ALU, Second|Commutes)
	Bic = define("bic", 0x4e601c00, ALU, Second)
	Orr = define("orr", 0x4ea01c00, ALU, Second|Commutes)
	Orn = define("orn", 0x4ee01c00, ALU, Second)
	Mvn = define("mvn", 0x6e205800, ALU, 0)
	Bsl = define("bsl", 0x6e601c00, ALU, Second|Tied)
	Bit = define("bit", 0x6ea01c00, ALU, Second|Tied)
	Bif = define("bif", 0x6ee01c00, ALU, Second|Tied)

	Shl  = define("shl", 0x4f005400, Shifter, Shift)
	Ushr = define("ushr", 0x6f000400, Shifter, Shift)
	Sshr = define("sshr", 0x4f000400, Shifter, Shift)
	Sri  = define("sri", 0x6f004400, Shifter, Shift|Tied)
	Ushl = define("ushl", 0x6e204400, Shifter, Second|Sized)

	Zip1  = define("zip1", 0x4e003800, ALU, Second|Sized)
	Zip2  = define("zip2", 0x4e007800, ALU, Second|Sized)
	Uzp1  = define("uzp1", 0x4e001800, ALU, Second|Sized)
	Uzp2  = define("uzp2", 0x4e005800, ALU, Second|Sized)
	Trn1  = define("trn1", 0x4e002800, ALU, Second|Sized)
	Trn2  = define("trn2", 0x4e006800, ALU, Second|Sized)
	Rev32 = define("rev32", 0x6e200800, ALU, Sized)
	Rev64 = define("rev64", 0x4e200800, ALU, Sized)
	Ext   = define("ext", 0x6e000000, ALU, Second|Counted)
	Tbl   = define("tbl", 0x4e000000, ALU, Second) // of the first source, at the indices in the second
	Tbx   = define("tbx", 0x4e001000, ALU, Second|Tied)
	Tbl4  = define("tbl", 0x4e006000, Lookup, Table)
	Tbx4  = define("tbx", 0x4e007000, Lookup, Table|Tied)

	Aese   = define("aese", 0x4e284800, AES, Tied|Commutes)
	Aesmc  = define("aesmc", 0x4e286800, AES, 0)
	AeseMc = define("", 0, AES, Tied|Commutes) // both, which a core fuses only if they are adjacent

	Eor3 = define("eor3", 0xce000000, SHA3, Second|Third)
	Bcax = define("bcax", 0xce200000, SHA3, Second|Third)
	Rax1 = define("rax1", 0xce608c00, SHA3, Second)
	Xar  = define("xar", 0xce800000, SHA3, Second|Counted|Commutes)
)
