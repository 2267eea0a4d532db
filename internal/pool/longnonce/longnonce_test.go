package longnonce

import (
	"encoding/hex"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"adit/internal/algo"
	"adit/internal/work"
)

// Whatever the prefix, the nonce that is sent is the one that was hashed, and the pool's part of it is kept.
func TestASharesNonceIsItsHeaders(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, a := range algo.All() {
		if !a.IsGenerated() {
			continue
		}
		spec, start := a.Usual().Info(), a.Sample()
		start.Bytes = start.Bytes[:len(start.Bytes)-Size]
		for range 200 {
			prefix := make([]byte, random.IntN(MaxPrefix+1))
			for i := range prefix {
				prefix[i] = byte(random.Uint32())
			}
			s, err := New(a, start, prefix, random.Uint32())
			if err != nil {
				t.Fatal(err)
			}
			rolls := uint64(1) << (8 * max(4-len(prefix), 0))
			share := work.Share{Roll: []uint64{0, random.Uint64N(rolls), rolls - 1}[random.IntN(3)]}
			header, exists := s.Header(share.Roll)
			if _, more := s.Header(rolls); !exists || more || s.FixedBits() != 8*max(len(prefix)-4, 0) {
				t.Fatalf("%s, prefix %x: not %d headers, or %d fixed bits", a.Name, prefix, rolls, s.FixedBits())
			}
			share.Nonce = spec.Nonce(header) | random.Uint32()>>s.FixedBits()
			hashed := spec.Complete(header, share.Candidate).Bytes[len(start.Bytes):]
			if !spec.BigEndian {
				slices.Reverse(hashed)
			}
			sent := s.Nonce(share)
			if sent != hex.EncodeToString(hashed) || sent != hex.EncodeToString(prefix)+s.Suffix(share) {
				t.Fatalf("%s, prefix %x: hashed %x, sent %s or %s", a.Name, prefix, hashed, sent, s.Suffix(share))
			}
		}
	}
}

func TestWithoutAPrefixTheNoncesStartAtTheOriginAndWrap(t *testing.T) {
	a, _ := algo.Lookup("autolykos2")
	s, _ := New(a, work.Header{Bytes: make([]byte, 32)}, nil, 0xffffffff)
	for roll, want := range []string{"ffffffff", "00000000"} {
		header, _ := s.Header(uint64(roll))
		if sent := s.Nonce(work.Share{Roll: uint64(roll)}); !strings.HasPrefix(sent, want) || sent != hex.EncodeToString(header.Bytes[32:]) {
			t.Errorf("roll %d: header %x, nonce %s", roll, header.Bytes, sent)
		}
	}
}
