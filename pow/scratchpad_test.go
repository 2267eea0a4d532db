package pow_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"log"
	"slices"
	"testing"

	"adit/internal/algo/vectors"
	"adit/pow"
)

// knownEntries are those of the known answers.
func knownEntries() (entries []byte) {
	for i := range uint32(4099) {
		entry := sha256.Sum256(binary.LittleEndian.AppendUint32(nil, i))
		entries = append(entries, entry[:]...)
	}
	return entries
}

func ExampleScratchpad() {
	file, blob := bytes.NewReader(knownEntries()), vectors.Pows("wildkeccak")[0].Header
	pad, err := pow.ReadScratchpad(file)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(pad.Sum(blob))
	// Output: 06125b84eab3188340ce9ec61ccdd69268234f6560d74f17ea5f99d149538d9b <nil>
}

func TestWildKeccakNeedsAScratchpad(t *testing.T) {
	blob := vectors.Pows("wildkeccak")[0].Header
	if _, err := pow.Sum("WildKeccak", blob); !errors.Is(err, pow.ErrNoScratchpad) {
		t.Errorf("by name: %v", err)
	}
	if _, err := new(pow.Scratchpad).Sum(blob); !errors.Is(err, pow.ErrNoScratchpad) {
		t.Errorf("with an empty one: %v", err)
	}
}

func TestEachScratchpadHasItsOwnHashesBeforeAndAfterCompiling(t *testing.T) {
	// Xoring the last entry into the one that it picks beforehand makes its addendum restore the known scratchpad.
	entries := knownEntries()
	older, last := entries[:4098*32], entries[4098*32:]
	picked := older[binary.LittleEndian.Uint64(last)%4098*32:]
	for i, x := range last {
		picked[i] ^= x
	}
	before, err := pow.ReadScratchpad(bytes.NewReader(older))
	if err != nil {
		t.Fatal(err)
	}
	known, err := before.Add(last)
	if err != nil {
		t.Fatal(err)
	}
	row := vectors.Pows("wildkeccak")[0]
	for _, count := range []int{1, 256, 1} { // a long batch compiles
		for pad, want := range map[*pow.Scratchpad]bool{before: false, known: true} {
			hashes, err := pad.SumAll(slices.Repeat([][]byte{row.Header}, count))
			if err != nil || (hashes[count-1] == row.Hash) != want {
				t.Errorf("%d blobs: %v; the known hash is wanted: %t", count, err, want)
			}
		}
	}
	if ok, err := known.Verify(row.Header, row.Hash); !ok || err != nil {
		t.Errorf("against its own hash: %t, %v", ok, err)
	}
}

func TestNothingCanBeAddedToAZeroScratchpad(t *testing.T) {
	if _, err := new(pow.Scratchpad).Add(make([]byte, 32)); !errors.Is(err, pow.ErrNoScratchpad) {
		t.Errorf("got %v", err)
	}
}
