package hash_test

import (
	"bytes"
	"encoding/binary"
	"testing"

	"adit/internal/algo/hash"
	"adit/internal/compiler/ir"
)

// The Keccak team's KeccakF-800-IntermediateValues.txt permutes a state of zeros.
func TestKeccakF800(t *testing.T) {
	want, _ := binary.Append(nil, binary.LittleEndian, []uint32{
		0xe531d45d, 0xf404c6fb, 0x23a0bf99, 0xf1f8452f, 0x51ffd042, 0xe539f578, 0xf00b80a7, 0xaf973664, 0xbf5af34c,
		0x227a2424, 0x88172715, 0x9f685884, 0xb15cd054, 0x1bf4fc0e, 0x6166fa91, 0x1a9e599a, 0xa3970a1f, 0xab659687,
		0xafab8d68, 0xe74b1015, 0x34001a98, 0x4119eff3, 0x930a0e76, 0x87b28070, 0x11efe996,
	})
	got := digest(t, func(_ *ir.Builder, state []ir.Byte) []ir.Byte {
		return ir.Regroup[ir.Byte](hash.KeccakF800(ir.Regroup[ir.U32](state...))...)
	}, make([]byte, len(want)))
	if !bytes.Equal(got, want) {
		t.Errorf("got %x, want %x", got, want)
	}
}
