package ir

import (
	"fmt"
	"slices"
)

// Regroup reads the same little-endian bytes as values of another size. It costs nothing where a later Regroup
// undoes it.
func Regroup[To, From Var](from ...From) []To {
	toSize, fromSize := typeOf[To]().Size(), typeOf[From]().Size()
	if len(from)*fromSize%toSize != 0 {
		panic(fmt.Sprintf("ir: %d bytes are not a whole number of %v", len(from)*fromSize, typeOf[To]()))
	}
	var to []To
	for parts := range slices.Chunk(refsOf(from), max(toSize/fromSize, 1)) {
		first := parts[0]
		switch {
		case toSize == fromSize:
			to = append(to, wrap[To](first))
		case toSize > fromSize:
			to = append(to, record[To](first.b, Node{Op: OpConcat}, parts...))
		default:
			for offset := 0; offset < fromSize; offset += toSize {
				to = append(to, record[To](first.b, Node{Op: OpExtract, Imm: uint64(offset)}, first))
			}
		}
	}
	return to
}

// FromBigEndian reads bytes as big-endian words.
func FromBigEndian[T Unsigned](bytes ...Byte) []Word[T] {
	return Regroup[Word[T]](reverseEach(bytes, typeOf[Word[T]]().Size())...)
}

// ToBigEndian writes words as big-endian bytes.
func ToBigEndian[T Unsigned](words ...Word[T]) []Byte {
	return reverseEach(Regroup[Byte](words...), typeOf[Word[T]]().Size())
}

func reverseEach(bytes []Byte, size int) []Byte {
	bytes = slices.Clone(bytes)
	for word := range slices.Chunk(bytes, size) {
		slices.Reverse(word)
	}
	return bytes
}

func refsOf[V Var](xs []V) []ref {
	refs := make([]ref, len(xs))
	for i, x := range xs {
		refs[i] = refOf(x)
	}
	return refs
}

func wrapEach[V Var](refs []ref) []V {
	xs := make([]V, len(refs))
	for i, r := range refs {
		xs[i] = wrap[V](r)
	}
	return xs
}
