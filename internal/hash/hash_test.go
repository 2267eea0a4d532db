package hash_test

import (
	"bytes"
	"testing"

	"adit/internal/hash"
	"adit/internal/ir"
	"adit/internal/ir/interp"
	"adit/internal/vectors"
)

// digest records f for the message's length, checks the graph and interprets it.
func digest(t *testing.T, f hash.Func, message []byte) []byte {
	t.Helper()
	b := ir.NewBuilder()
	graph := ir.Finish(b, f(b, ir.Inputs[ir.Byte](b, len(message), ir.PerNonce))...)
	if err := graph.Check(); err != nil {
		t.Fatal(err)
	}
	m := interp.New(graph, 1)
	for i, x := range message {
		m.Input(i)[0] = uint64(x)
	}
	m.Run()
	out := make([]byte, len(graph.Outputs))
	for i := range out {
		out[i] = byte(m.Output(i)[0])
	}
	return out
}

func TestKnownAnswers(t *testing.T) {
	for name, f := range hash.Primitives {
		t.Run(name, func(t *testing.T) {
			rows := vectors.Digests(name)
			if len(rows) == 0 {
				t.Fatal("no known answers")
			}
			for _, row := range rows {
				if got := digest(t, f, row.Input); !bytes.Equal(got, row.Digest) {
					t.Fatalf("%d bytes: got %x, want %x", len(row.Input), got, row.Digest)
				}
			}
		})
	}
}
