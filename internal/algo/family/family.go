// Package family is the contract between the algorithms and the rest of the miner. A family picks the program for a
// job's header; a device compiles that program, and the host checks the device's results with it.
package family

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"adit/internal/compiler/interp"
	"adit/internal/work"
)

// A Family is the hashing side of an algorithm. It is safe for concurrent use, as are its programs.
type Family interface {
	// Program returns the one that hashes this header, or says why none can. Headers that need the same code get the
	// same value, so that a device reloads only when it must.
	Program(h work.Header) (Program, error)
	// Sample is a fixed header to measure with.
	Sample() work.Header
}

// A Generated family has datasets that devices make, which takes seconds. Its headers have a height or a seed.
type Generated interface {
	Family
	// Next lists the headers that may soon follow one and need another program or dataset, the likeliest first.
	Next(h work.Header) []work.Header
	// Small is the same family with made-up datasets of about so many bytes. Its hashes are no coin's.
	Small(bytes uint64) Family
}

// A Program is the code that a device runs. A device tells the kinds of program apart by their types.
type Program interface {
	Info() *Spec
	// Sample is a fixed header that the program can hash.
	Sample() work.Header
	// Verify gives the proof-of-work hash of a header, and the proof that a share of it has. The header has its nonce in
	// place, and at its end any proof that only a device can find.
	Verify(e interp.Evaluator, h work.Header) (hash [32]byte, proof []byte, err error)
}

// A Spec is what generic code knows of a program.
type Spec struct {
	Name        string
	HeaderSize  int    // without a proof
	NonceOffset int    // of the 32-bit word that a device varies
	BigEndian   bool   // that word is
	Unit        string // what its rates count, if not hashes
	Slow        bool   // one hash takes megabytes and many milliseconds, or a range takes a good part of a second
	Vectors     string // the algorithm under which it has known answers, besides its own name
}

// Info implements Program for a type that embeds a Spec.
func (s *Spec) Info() *Spec { return s }

// CheckSize refuses a header that is not of the program's size.
func (s *Spec) CheckSize(header []byte) error {
	if len(header) != s.HeaderSize {
		return fmt.Errorf("a %s header has %d bytes, not %d", s.Name, s.HeaderSize, len(header))
	}
	return nil
}

// Nonce reads a header's own nonce.
func (s *Spec) Nonce(h work.Header) uint32 {
	return s.order().Uint32(h.Bytes[s.NonceOffset:])
}

func (s *Spec) order() binary.ByteOrder {
	if s.BigEndian {
		return binary.BigEndian
	}
	return binary.LittleEndian
}

// Complete is a copy of the header with a candidate's nonce and proof, in place of any that it had.
func (s *Spec) Complete(h work.Header, c work.Candidate) work.Header {
	h.Bytes = slices.Concat(h.Bytes[:s.HeaderSize], c.Proof)
	s.order().PutUint32(h.Bytes[s.NonceOffset:], c.Nonce)
	return h
}

// SampleHeader is a header of the program's size with arbitrary bytes, but for the first, which may be a version.
func (s *Spec) SampleHeader() work.Header {
	bytes := make([]byte, s.HeaderSize)
	for i := range bytes {
		bytes[i] = byte(i)
	}
	return work.Header{Bytes: bytes}
}

// ErrBadProof is in the error of Verify for a header whose proof does not hold.
var ErrBadProof = errors.New("invalid")
