package ir

import "math/bits"

// Unsigned lists the Go types that a Word can stand for.
type Unsigned interface{ uint8 | uint32 | uint64 }

// A Word is a recorded unsigned integer. Its arithmetic wraps.
type Word[T Unsigned] struct{ ref }

// The three sizes of word.
type (
	Byte = Word[uint8]
	U32  = Word[uint32]
	U64  = Word[uint64]
)

func (Word[T]) irType() Type {
	return [...]Type{1: Type8, 4: Type32, 8: Type64}[bits.Len64(uint64(^T(0)))/8]
}

// Const records a constant.
func Const[T Unsigned](b *Builder, c T) Word[T] {
	return record[Word[T]](b, Node{Op: OpConst, Imm: uint64(c)})
}

// Consts records a list of constants.
func Consts[T Unsigned](b *Builder, cs ...T) []Word[T] {
	words := make([]Word[T], len(cs))
	for i, c := range cs {
		words[i] = Const(b, c)
	}
	return words
}

// Const records a constant of x's type, in x's graph.
func (x Word[T]) Const(c T) Word[T] { return Const(x.b, c) }

// Add is x plus each y.
func (x Word[T]) Add(ys ...Word[T]) Word[T] { return fold(OpAdd, x, ys) }

// Sub is x less each y.
func (x Word[T]) Sub(ys ...Word[T]) Word[T] { return fold(OpSub, x, ys) }

// Mul is x times each y.
func (x Word[T]) Mul(ys ...Word[T]) Word[T] { return fold(OpMul, x, ys) }

// And is x and each y.
func (x Word[T]) And(ys ...Word[T]) Word[T] { return fold(OpAnd, x, ys) }

// Or is x or each y.
func (x Word[T]) Or(ys ...Word[T]) Word[T] { return fold(OpOr, x, ys) }

// Xor is x xor each y.
func (x Word[T]) Xor(ys ...Word[T]) Word[T] { return fold(OpXor, x, ys) }

// Not is the complement of x.
func (x Word[T]) Not() Word[T] { return x.Xor(x.Const(^T(0))) }

// Shl shifts left by n bits, fewer than x has.
func (x Word[T]) Shl(n int) Word[T] { return x.with(OpShl, uint64(n)) }

// Shr shifts right by n bits, fewer than x has.
func (x Word[T]) Shr(n int) Word[T] { return x.with(OpShr, uint64(n)) }

// RotL rotates left by any number of bits.
func (x Word[T]) RotL(n int) Word[T] { return x.with(OpRotL, uint64(n)%x.irType().Bits()) }

// RotR rotates right by any number of bits.
func (x Word[T]) RotR(n int) Word[T] { return x.RotL(-n) }

// MulHigh is the upper half of x times y. It and the next four are for U32 only.
func (x Word[T]) MulHigh(y Word[T]) Word[T] { return fold(OpMulHigh, x, []Word[T]{y}) }

// FullProduct is the high and the low half of x times y. Only streams have an instruction for it.
func FullProduct(x, y U64) (high, low U64) {
	if x.b.Streams {
		return x.MulHigh(y), x.Mul(y)
	}
	half := func(w U64) U64 { return w.And(w.Const(1<<32 - 1)) }
	bottom := half(x).Mul(half(y))
	left := x.Shr(32).Mul(half(y)).Add(bottom.Shr(32))
	right := half(x).Mul(y.Shr(32)).Add(half(left))
	return x.Shr(32).Mul(y.Shr(32)).Add(left.Shr(32), right.Shr(32)), right.Shl(32).Or(half(bottom))
}

// Min is the lesser of x and y.
func (x Word[T]) Min(y Word[T]) Word[T] { return fold(OpMin, x, []Word[T]{y}) }

// RotLBy rotates left by y modulo 32.
func (x Word[T]) RotLBy(y Word[T]) Word[T] { return fold(OpRotLBy, x, []Word[T]{y}) }

// LeadingZeros counts the zero bits above x's highest one.
func (x Word[T]) LeadingZeros() Word[T] { return x.with(OpLeadingZeros, 0) }

// OnesCount counts the bits that are set.
func (x Word[T]) OnesCount() Word[T] { return x.with(OpOnesCount, 0) }

// MapBytes applies m to each byte of x.
func (x Word[T]) MapBytes(m ByteMap) Word[T] { return x.with(OpMapBytes, uint64(m)) }

func (x Word[T]) with(op Op, imm uint64) Word[T] {
	return record[Word[T]](x.b, Node{Op: op, Imm: imm}, x.ref)
}

// Of looks x up in the S-box.
func (s *SBox) Of(x Byte) Byte { return record[Byte](x.b, Node{Op: OpSBox, SBox: s}, x.ref) }

// Linear multiplies a column of bytes by m. Result byte i is byte i of the word.
func Linear[T Unsigned](m *Matrix, column ...Byte) Word[T] {
	return record[Word[T]](column[0].b, Node{Op: OpLinear, Matrix: m}, refsOf(column)...)
}

// A Block is a recorded AES state: byte 4c+r is row r of column c. Regroup makes and opens one.
type Block struct{ ref }

func (Block) irType() Type { return TypeBlock }

// Xor is x xor each y.
func (x Block) Xor(ys ...Block) Block { return fold(OpXor, x, ys) }

// AESRound is one full round of AES encryption.
func (x Block) AESRound(key Block) Block { return fold(OpAESRound, x, []Block{key}) }

// MapBytes applies m to each byte of x.
func (x Block) MapBytes(m ByteMap) Block {
	return record[Block](x.b, Node{Op: OpMapBytes, Imm: uint64(m)}, x.ref)
}

// A Residue is a recorded integer modulo 257. It cannot cross the edge of a loop.
type Residue struct{ ref }

func (Residue) irType() Type { return TypeResidue }

// ToResidue reads a byte as a residue.
func ToResidue(x Byte) Residue { return record[Residue](x.b, Node{Op: OpResidue}, x.ref) }

// ConstResidue records any integer as a constant residue.
func ConstResidue(b *Builder, c int) Residue {
	return record[Residue](b, Node{Op: OpConst, Imm: uint64((c%Modulus + Modulus) % Modulus)})
}

// Add is x plus each y.
func (x Residue) Add(ys ...Residue) Residue { return fold(OpAdd, x, ys) }

// Sub is x less each y.
func (x Residue) Sub(ys ...Residue) Residue { return fold(OpSub, x, ys) }

// Times is x times a constant.
func (x Residue) Times(c int) Residue { return fold(OpMul, x, []Residue{ConstResidue(x.b, c)}) }

// Lift is the integer from -128 to 128 that x stands for, in two's complement.
func (x Residue) Lift() U32 { return record[U32](x.b, Node{Op: OpLift}, x.ref) }
