package equihash_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"adit/internal/algo/equihash"
	"adit/internal/algo/equihash/equihashtest"
	"adit/internal/compiler/scalar"
)

func indicesOf(t *testing.T, block []byte) []uint32 {
	t.Helper()
	indices, err := equihash.Decode(block)
	if err != nil {
		t.Fatal(err)
	}
	return indices
}

func withIndices(block []byte, indices ...[]uint32) []byte {
	return slices.Concat(block[:equihash.HeaderSize], equihash.Encode(slices.Concat(indices...)))
}

func TestRealBlocksVerifyUntilAnIndexChanges(t *testing.T) {
	for coin, block := range equihashtest.Blocks() {
		if err := equihash.Zcash.Verify(scalar.Native, block); err != nil || len(block) != equihash.HeaderSize+equihash.SolutionSize {
			t.Errorf("%s, of %d bytes: %v", coin, len(block), err)
		}
		for place := 0; place < 512; place += 73 {
			indices := indicesOf(t, block)
			indices[place] ^= 1 << (place % 21)
			if equihash.Zcash.Verify(scalar.Native, withIndices(block, indices)) == nil {
				t.Errorf("%s passes with another index at place %d", coin, place)
			}
		}
	}
}

func TestVerifyNamesTheFault(t *testing.T) {
	block := equihashtest.Blocks()["zcash"]
	flipped := func(at int) []byte {
		changed := bytes.Clone(block)
		changed[at] ^= 1
		return changed
	}
	x := indicesOf(t, block)
	for _, c := range []struct {
		fault string
		block []byte
	}{
		{"wrong length", nil},
		{"wrong length", block[:len(block)-1]},
		{"wrong length", append(bytes.Clone(block), 0)},
		{"wrong prefix", flipped(equihash.HeaderSize + 2)},
		{"no collision", flipped(0)},
		{"no collision", flipped(equihash.NonceOffset)},
		{"no collision", withIndices(block, x[:128], x[256:384], x[128:256], x[384:])},
		{"wrong order", withIndices(block, x[1:2], x[:1], x[2:])},
		{"wrong order", withIndices(block, x[256:], x[:256])},
		{"repeated index", withIndices(block, x[:256], x[:256])},
	} {
		if err := equihash.Zcash.Verify(scalar.Native, c.block); err == nil || !strings.HasPrefix(err.Error(), c.fault) {
			t.Errorf("got %v, want %s", err, c.fault)
		}
	}
}

// Nobody has published such a tree of Zcash's size.
func TestVerifyRefusesATreeWhoseLastDigitIsLeft(t *testing.T) {
	small, header := equihashtest.Small, make([]byte, equihash.HeaderSize)
	_, nearMisses := equihashtest.Wagner(small, header, 0)
	err := small.Verify(scalar.Native, equihashtest.Block(header, small.Solutions(nearMisses[:1])[0]))
	if err == nil || !strings.HasPrefix(err.Error(), "non-zero sum") {
		t.Errorf("got %v", err)
	}
}

func TestSolutionsAreOrderedAndDistinct(t *testing.T) {
	block := equihashtest.Blocks()["zcash"]
	x := indicesOf(t, block)
	mirrored := slices.Clone(x)
	slices.Reverse(mirrored)
	got := equihash.Zcash.Solutions([]equihash.Tree{
		{Nonce: 7, Indices: mirrored},
		{Nonce: 5, Indices: slices.Concat(x[:511], x[:1])},
		{Nonce: 3, Indices: slices.Concat(x[256:], x[:256])},
		{Nonce: 7, Indices: x},
	})
	want := block[equihash.HeaderSize:]
	if len(got) != 2 || got[0].Nonce != 3 || got[1].Nonce != 7 || !bytes.Equal(got[0].Proof, want) || !bytes.Equal(got[1].Proof, want) {
		t.Errorf("got %x", got)
	}
}

// No change that a fuzzer can make to a real block leaves it valid.
func FuzzVerify(f *testing.F) {
	genuine := map[string]bool{}
	for _, block := range equihashtest.Blocks() {
		genuine[string(block)] = true
		f.Add(block)
		f.Add(block[:equihash.HeaderSize+1])
	}
	f.Fuzz(func(t *testing.T, block []byte) {
		if indices, err := equihash.Decode(block); err == nil && !bytes.Equal(withIndices(block, indices), block) {
			t.Error("the indices do not encode to the bytes that they came from")
		}
		if err := equihash.Zcash.Verify(scalar.Native, block); (err == nil) != genuine[string(block)] {
			t.Errorf("Verify gives %v", err)
		}
	})
}
