// Package longnonce makes the headers of a job whose header ends in a nonce of 64 bits. A pool's prefix is the nonce's
// top, devices vary its low 32 bits, and the roll fills what lies between.
package longnonce

import (
	"encoding/binary"
	"fmt"
	"slices"

	"adit/internal/algo"
	"adit/internal/work"
)

const (
	// Size is that of a nonce, in bytes.
	Size = 8
	// MaxPrefix leaves 65,536 nonces.
	MaxPrefix = 6
)

// A Series is the headers of one job. It never changes.
type Series struct {
	start      work.Header // up to the nonce
	order      binary.AppendByteOrder
	first      uint64
	prefixBits int
}

// New takes a header up to its nonce, and a prefix of at most MaxPrefix bytes. With no prefix the nonce's top half
// starts at the origin. It refuses a header that the algorithm cannot hash, such as one with an unknown seed.
func New(a *algo.Algorithm, start work.Header, prefix []byte, origin uint32) (*Series, error) {
	var first [Size]byte
	copy(first[:], prefix)
	s := &Series{start, binary.LittleEndian, binary.BigEndian.Uint64(first[:]), 8 * len(prefix)}
	if len(prefix) == 0 {
		s.first = uint64(origin) << 32
	}
	header, _ := s.Header(0)
	program, err := a.Program(header)
	if err != nil {
		return nil, err
	}
	if program.Info().BigEndian {
		s.order = binary.BigEndian
	}
	return s, nil
}

// Header is as in work.Job.
func (s *Series) Header(roll uint64) (work.Header, bool) {
	h := s.start
	h.Bytes = s.order.AppendUint64(slices.Clip(h.Bytes), s.first+roll<<32)
	return h, roll>>max(32-s.prefixBits, 0) == 0
}

// FixedBits is as in work.Job.
func (s *Series) FixedBits() int { return max(s.prefixBits-32, 0) }

// Nonce is a share's whole nonce, as 16 hex digits.
func (s *Series) Nonce(share work.Share) string {
	return fmt.Sprintf("%08x%08x", uint32(s.first>>32+share.Roll), share.Nonce)
}

// Suffix is Nonce without the prefix.
func (s *Series) Suffix(share work.Share) string { return s.Nonce(share)[s.prefixBits/4:] }
