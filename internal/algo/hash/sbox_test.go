package hash

import (
	"testing"

	"adit/internal/compiler/interp"
	"adit/internal/compiler/ir"
)

// bitSliced records a circuit on n words, and returns it as a function of n bits. Word i carries bit i, in all of its
// 32 positions. The result is the first four words after the circuit.
func bitSliced(t *testing.T, n int, circuit func(x []ir.U32)) func(input int) int {
	const ones = 1<<32 - 1
	b := ir.NewBuilder()
	x := ir.Inputs[ir.U32](b, n, ir.PerNonce)
	circuit(x)
	m := interp.New(ir.Finish(b, x[:4]...), 1)
	return func(input int) (output int) {
		for i := range n {
			m.Input(i)[0] = uint64(input>>i&1) * ones
		}
		m.Run()
		for i := range 4 {
			word := m.Output(i)[0]
			if word != 0 && word != ones {
				t.Fatalf("input %#x: word %d is %#x, so its bits are not independent", input, i, word)
			}
			output |= int(word&1) << i
		}
		return output
	}
}

func TestLuffaCircuitIsTheSpecifiedSBox(t *testing.T) {
	table := [16]int{13, 14, 0, 1, 5, 10, 7, 6, 11, 3, 9, 12, 15, 8, 2, 4} // SubCrumb, in version 2 of Luffa
	sbox := bitSliced(t, 4, func(x []ir.U32) { luffaSubCrumb(&x[0], &x[1], &x[2], &x[3]) })
	for x, want := range table {
		if got := sbox(x); got != want {
			t.Errorf("S[%d] = %d, want %d", x, got, want)
		}
	}
}

func TestHamsiCircuitIsTheSpecifiedSBox(t *testing.T) {
	table := [16]int{8, 6, 7, 9, 3, 12, 10, 15, 13, 1, 14, 4, 0, 11, 5, 2} // Serpent's S2
	sbox := bitSliced(t, 8, func(x []ir.U32) { hamsiSBoxes(&x[0], &x[1], &x[2], &x[3], x[4:]) })
	for k := range 16 {
		for x := range 16 {
			if got, want := sbox(k<<4|x), table[x^k]; got != want {
				t.Errorf("S[%d xor %d] = %d, want %d", x, k, got, want)
			}
		}
	}
}
