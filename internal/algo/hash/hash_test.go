package hash_test

import (
	"bytes"
	"crypto"
	_ "crypto/sha256"
	_ "crypto/sha3"
	_ "crypto/sha512"
	"maps"
	"slices"
	"testing"

	"adit/internal/algo/hash"
	"adit/internal/algo/vectors"
	"adit/internal/compiler/interp"
	"adit/internal/compiler/ir"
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
	all := maps.Clone(hash.Primitives)
	for name, l := range map[string]hash.Lyra2{"lyra2-re": hash.Lyra2RE, "lyra2-v2": hash.Lyra2V2, "lyra2-v3": hash.Lyra2V3, "lyra2-z": hash.Lyra2Z} {
		all[name] = func(b *ir.Builder, message []ir.Byte) []ir.Byte { return l.Squeeze(b, l.Fill(b, l.Absorb(b, message))) }
	}
	for name, f := range all {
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

// The known answers miss the lengths at which padding spills into another block.
func TestEveryLengthAgainstTheStandardLibrary(t *testing.T) {
	for name, reference := range map[string]crypto.Hash{
		"sha256": crypto.SHA256, "sha512": crypto.SHA512, "sha512-256": crypto.SHA512_256, "sha3-256": crypto.SHA3_256,
	} {
		var message []byte
		for want := reference.New(); len(message) <= want.BlockSize()+1; {
			if got := digest(t, hash.Primitives[name], message); !bytes.Equal(got, want.Sum(nil)) {
				t.Fatalf("%s of %d bytes: got %x, want %x", name, len(message), got, want.Sum(nil))
			}
			message = append(message, byte(37*len(message)))
			want.Write(message[len(message)-1:])
		}
	}
}

func TestBlockwiseHashesGiveTheKnownAnswers(t *testing.T) {
	for name, h := range map[string]hash.Blockwise{
		"blake512": hash.BLAKE512Blockwise, "groestl512": hash.Groestl512Blockwise, "hefty1": hash.HEFTY1Blockwise, "keccak512": hash.Keccak512Blockwise,
	} {
		for _, row := range vectors.Digests(name) {
			got := digest(t, func(b *ir.Builder, pieces []ir.Byte) []ir.Byte {
				state := h.Start(b)
				for piece := range slices.Chunk(pieces, h.PieceSize()) {
					state = h.Absorb(b, state, piece)
				}
				return h.Finish(b, state)
			}, slices.Concat(h.Pieces(row.Input)...))
			if !bytes.Equal(got, row.Digest) {
				t.Errorf("%s of %d bytes: got %x, want %x", name, len(row.Input), got, row.Digest)
			}
		}
	}
}
