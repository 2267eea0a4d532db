package pow

import (
	"errors"
	"io"

	"adit/internal/algo/wildkeccak"
)

// ErrNoScratchpad is the error of Sum, SumAll and Verify for wildkeccak, whose hash depends on the chain so far.
var ErrNoScratchpad = errors.New("wildkeccak needs its chain's scratchpad; use the methods of a pow.Scratchpad")

// A Scratchpad is the table that wildkeccak reads, as it stands after some block. It never changes.
type Scratchpad struct{ pad *wildkeccak.Pad }

// ReadScratchpad takes the file that Boolberry's node exports and ccminer keeps, or bare entries of 32 bytes. It
// refuses one of 2 GiB or more.
func ReadScratchpad(r io.Reader) (*Scratchpad, error) {
	return wrap(wildkeccak.Read(r, wildkeccak.UnknownSize))
}

// Add returns a copy that has the next block's addendum, a run of 32-byte entries, mixed in and appended.
func (s *Scratchpad) Add(addendum []byte) (*Scratchpad, error) {
	if s.missing() {
		return nil, ErrNoScratchpad
	}
	return wrap(s.pad.Add(addendum))
}

func (s *Scratchpad) missing() bool { return s == nil || s.pad == nil }

func wrap(pad *wildkeccak.Pad, err error) (*Scratchpad, error) {
	if err != nil {
		return nil, err
	}
	return &Scratchpad{pad}, nil
}

// Sum is the wildkeccak hash of a block's hashing blob, which has 81 to 128 bytes.
func (s *Scratchpad) Sum(blob []byte) (Hash, error) { return only(s.SumAll([][]byte{blob})) }

// SumAll hashes many blobs, as the function of that name does.
func (s *Scratchpad) SumAll(blobs [][]byte) ([]Hash, error) {
	if s.missing() {
		return nil, ErrNoScratchpad
	}
	return sumAll("wildkeccak", s.pad.Data, blobs)
}

// Verify reports whether a blob's hash meets the target. It fails where Sum does.
func (s *Scratchpad) Verify(blob []byte, target Target) (bool, error) {
	hash, err := s.Sum(blob)
	return err == nil && target.MetBy(hash), err
}
