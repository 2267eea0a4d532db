package ir

// Op is what a node computes. Below, a, b and c are its arguments, which have the node's type unless stated.
type Op uint8

// The operations that the builder records.
const (
	OpInput Op = iota // input number Imm
	OpConst           // Imm; a constant block is an OpConcat of constant words

	OpAdd
	OpSub
	OpMul // of residues, one factor is a constant
	OpAnd
	OpOr
	OpXor // with all ones, it is the complement
	OpShl // by Imm bits, as are the next two
	OpShr
	OpRotL

	// These are of 32 bits only, but see FullProduct.
	OpMulHigh      // the upper half of the product
	OpMin          // unsigned
	OpRotLBy       // a, by b modulo 32
	OpLeadingZeros // 32 for 0
	OpOnesCount

	OpExtract // the bytes of a wider a from offset Imm, a multiple of the node's size
	OpConcat  // narrower values of one type, lowest first

	OpSBox     // SBox[a]
	OpLinear   // Matrix times the column of bytes in Args
	OpMapBytes // ByteMap(Imm) applied to each byte of a
	OpAESRound // SubBytes, ShiftRows and MixColumns of a, xor b

	OpResidue // the byte a, as a residue
	OpLift    // the integer from -128 to 128 that the residue a stands for, in two's complement

	OpScratch  // the contents of a fresh Memory
	OpLoad     // element Imm of cell b (32 bits) in the contents a
	OpStore    // the contents a, with c as element Imm of cell b; nothing may read a afterwards
	OpPrefetch // the contents a, of which cell b will soon be read
	OpFetch    // element Imm of cell a (32 bits) of the job's Dataset, seen as cells of the node's Memory

	OpLoop   // see Loop
	OpResult // word Imm of the final state of the loop a
)

// The operations that passes introduce, and that a spread Row is made of.
const (
	OpLogic3   Op = iota + OpResult + 1 // each bit is bit 4a+2b+c of Imm
	OpFunnel                            // the upper half of a:b shifted left by Imm bits
	OpPermute                           // byte i is byte (nibble i of c, mod 8) of b:a, or from 8 up that byte's sign
	OpDot                               // c plus the dot product of a's bytes and b's signed bytes
	OpLane                              // Table.Words[n mod 32] in the n-th lane
	OpLookup                            // the value in Table at byte offset Imm + c + the dot product of a's and b's bytes
	OpShuffle                           // the value that a has in lane b of this warp
	OpXorStore                          // OpStore of the xor of c and the element that it replaces
	OpKeepHead                          // the contents a, whose head nothing will store to again
	OpLoadHead                          // element b (32 bits) of the head in the contents a, counted across the lanes of a spread Row
)

// The truth tables of OpLogic3's arguments: a formula of these gives its Imm.
const (
	LogicA = 0xf0
	LogicB = 0xcc
	LogicC = 0xaa
)

var opNames = [...]string{
	"input", "const", "add", "sub", "mul", "and", "or", "xor", "shl", "shr", "rotl", "mulhigh", "min", "rotlby",
	"leadingzeros", "onescount", "extract", "concat", "sbox",
	"linear", "mapbytes", "aesround", "residue", "lift", "scratch", "load", "store", "prefetch", "fetch", "loop", "result", "logic3", "funnel", "permute",
	"dot", "lane", "lookup", "shuffle", "xorstore", "keephead", "loadhead",
}

func (o Op) String() string { return opNames[o] }

// AlwaysVaries reports whether a node is per nonce whatever its arguments are.
func (o Op) AlwaysVaries() bool { return o == OpLane || o == OpScratch || o == OpFetch }

// Accesses reports whether o reads or writes a scratch.
func (o Op) Accesses() bool { return o == OpLoad || o == OpStore || o == OpXorStore }

// Commutative reports whether the two arguments may change places.
func (o Op) Commutative() bool { return o == OpAdd || o == OpMul || o.Bitwise() }

// Bitwise reports whether o is a two-input logic gate.
func (o Op) Bitwise() bool { return o == OpAnd || o == OpOr || o == OpXor }
