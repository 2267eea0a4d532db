package hash_test

import (
	"math/rand/v2"
	"testing"

	"adit/internal/algo/hash"
	"adit/internal/compiler/interp"
	"adit/internal/compiler/ir"
)

// The plain graphs are those that the known answers check.
func TestSpreadGraphsHashAsPlainOnesDo(t *testing.T) {
	const words, lanes = 16, 2 * ir.RowLength
	for name, f := range map[string]hash.Func{
		"argon2d": hash.Argon2d{KiB: 32, Lanes: 2, Passes: 2, Version: 0x10}.Fill,
		"yescrypt": func(b *ir.Builder, message []ir.Byte) []ir.Byte {
			return hash.Yespower{N: 8, R: 1, Old: true}.MixOld(b, message, message[:32])
		},
	} {
		run := func(b *ir.Builder) *interp.Machine {
			graph := ir.Finish(b, ir.Regroup[ir.U32](f(b, ir.Regroup[ir.Byte](ir.Inputs[ir.U32](b, words, ir.PerNonce)...))...)...)
			if err := graph.Check(); err != nil {
				t.Fatal(err)
			}
			m, random := interp.New(graph, lanes), rand.New(rand.NewPCG(1, 2))
			for i := range words { // two nonces
				interp.Fill(m.Input(i)[:ir.RowLength], uint64(random.Uint32()))
				interp.Fill(m.Input(i)[ir.RowLength:], uint64(random.Uint32()))
			}
			m.Run()
			return m
		}
		plain, spread := run(ir.NewBuilder()), run(ir.NewSpreadBuilder())
		for i := range plain.Outputs() {
			if got, want := [lanes]uint64(spread.Output(i)), [lanes]uint64(plain.Output(i)); got != want {
				t.Fatalf("%s: word %d is %x, want %x", name, i, got, want)
			}
		}
	}
}
