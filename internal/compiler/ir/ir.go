// Package ir is the dataflow graph in which every hash is recorded, and the builder that records it.
//
// A graph is a list of nodes in which each node follows its arguments. It has no branches and one kind of
// loop. Package interp defines what each operation means.
package ir

import "slices"

// Type is the type of a value.
type Type uint8

// Wherever a value is seen as bytes, it is little-endian.
const (
	TypeNone Type = iota // a loop, which is read through OpResult
	Type8
	Type32
	Type64
	TypeBlock   // 128 bits, for AES
	TypeResidue // an integer modulo 257; a back end chooses when to reduce it
	TypeScratch // the contents of a Memory
)

// Size is the number of bytes in a value, or 0 for a type that is not made of bytes.
func (t Type) Size() int {
	return [...]int{Type8: 1, Type32: 4, Type64: 8, TypeBlock: 16, TypeScratch: 0}[t]
}

// Bits is the number of bits in a value.
func (t Type) Bits() uint64 { return 8 * uint64(t.Size()) }

// Ones is the value with every bit set; for a block, that of each half.
func (t Type) Ones() uint64 { return ^uint64(0) >> (64 - min(t.Bits(), 64)) }

func (t Type) String() string {
	return [...]string{"none", "u8", "u32", "u64", "block", "residue", "scratch"}[t]
}

// Modulus is the prime that residues are taken by.
const Modulus = 257

// Class says how often a value changes. Values below PerNonce are called uniform.
type Class uint8

// The classes, in the order in which they infect each other.
const (
	Constant Class = iota
	PerJob
	PerNonce
)

// A Value names a node by its place in its function, so side tables are slices.
type Value int32

// A Node is one operation. Each Op says which of the fields after Class it reads.
type Node struct {
	Op     Op
	Type   Type
	Class  Class
	Memory Memory // here it fills what would be padding
	Args   []Value
	Imm    uint64
	SBox   *SBox
	Matrix *Matrix
	Table  *Table
	Body   *Func
}

// WarpLanes is how many lanes OpLane and OpShuffle tell apart.
const WarpLanes = 32

// A Table is constant data that a back end has laid out for its device.
type Table struct{ Words []uint32 }

// A Func is a whole graph, or the body of a loop.
type Func struct {
	Nodes   []Node
	Inputs  []Value
	Outputs []Value
}

// Append adds a node and works out its class.
func (f *Func) Append(n Node) Value {
	switch {
	case n.Op == OpInput:
	case n.Op.AlwaysVaries():
		n.Class = PerNonce
	default:
		n.Class = Constant
		for _, a := range n.Args {
			n.Class = max(n.Class, f.Nodes[a].Class)
		}
	}
	f.Nodes = append(f.Nodes, n)
	return Value(len(f.Nodes) - 1)
}

// AddInput adds an input after those that the function has.
func (f *Func) AddInput(t Type, c Class) Value {
	v := f.Append(Node{Op: OpInput, Type: t, Class: c, Imm: uint64(len(f.Inputs))})
	f.Inputs = append(f.Inputs, v)
	return v
}

// Const returns the number that v stands for, if it is an OpConst.
func (f *Func) Const(v Value) (uint64, bool) { return f.Nodes[v].Imm, f.Nodes[v].Op == OpConst }

// IsConst reports whether v is the constant c.
func (f *Func) IsConst(v Value, c uint64) bool {
	return f.Nodes[v].Op == OpConst && f.Nodes[v].Imm == c
}

// Uniform reports whether v is the same for every nonce.
func (f *Func) Uniform(v Value) bool { return f.Nodes[v].Class < PerNonce }

// Uses counts, for each node, the arguments and outputs that name it.
func (f *Func) Uses() []int {
	uses := make([]int, len(f.Nodes))
	for i := range f.Nodes {
		for _, a := range f.Nodes[i].Args {
			uses[a]++
		}
	}
	for _, o := range f.Outputs {
		uses[o]++
	}
	return uses
}

// Needed marks the nodes that the roots depend on, the roots included.
func (f *Func) Needed(roots []Value) []bool {
	needed := make([]bool, len(f.Nodes))
	for _, r := range roots {
		needed[r] = true
	}
	for v := range slices.Backward(needed) {
		if needed[v] {
			for _, a := range f.Nodes[v].Args {
				needed[a] = true
			}
		}
	}
	return needed
}

// A Loop is an OpLoop node taken apart. Each trip runs Body on the state and on one value of each feed, and the
// body's outputs are the next state. A value that every trip reads is a feed that repeats it. The other feeds of a
// loop inside another are constants.
type Loop struct {
	Trips int
	Body  *Func
	State []Value   // before the first trip
	Feeds [][]Value // by feed, then by trip
}

// Loop takes an OpLoop node apart.
func (n *Node) Loop() Loop {
	trips, carried := int(n.Imm), len(n.Body.Outputs)
	return Loop{trips, n.Body, n.Args[:carried:carried], slices.Collect(slices.Chunk(n.Args[carried:], trips))}
}

// Node puts a loop together again.
func (l Loop) Node() Node {
	return Node{Op: OpLoop, Imm: uint64(l.Trips), Body: l.Body, Args: slices.Concat(l.State, slices.Concat(l.Feeds...))}
}

// Result is the node that reads word i of the state after the last trip.
func (l Loop) Result(loop Value, i int) Node {
	return Node{Op: OpResult, Type: l.Body.Nodes[l.Body.Outputs[i]].Type, Imm: uint64(i), Args: []Value{loop}}
}

// Invariant reports whether every trip gets the same value from the feed.
func Invariant(feed []Value) bool {
	return !slices.ContainsFunc(feed, func(v Value) bool { return v != feed[0] })
}

// A ByteSource is one byte of a value.
type ByteSource struct {
	Value Value
	Index int
}

// Source finds where byte i of v was computed, looking through OpExtract and OpConcat.
func (f *Func) Source(v Value, i int) ByteSource {
	for {
		switch n := &f.Nodes[v]; n.Op {
		case OpExtract:
			v, i = n.Args[0], i+int(n.Imm)
		case OpConcat:
			size := n.Type.Size() / len(n.Args)
			v, i = n.Args[i/size], i%size
		default:
			return ByteSource{v, i}
		}
	}
}

// WithBodies lists f and the bodies of its loops.
func (f *Func) WithBodies() []*Func {
	parts := []*Func{f}
	for i := range f.Nodes {
		if body := f.Nodes[i].Body; body != nil {
			parts = append(parts, body.WithBodies()...)
		}
	}
	return parts
}

// Has reports whether the function, or the body of a loop in it, has the operation.
func (f *Func) Has(op Op) bool {
	return slices.ContainsFunc(f.Nodes, func(n Node) bool { return n.Op == op || n.Op == OpLoop && n.Body.Has(op) })
}
