package solo

import (
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"

	"adit/internal/work"
)

// hexBytes are bytes that JSON carries as hex.
type hexBytes []byte

func (h hexBytes) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, h), nil }

func (h *hexBytes) UnmarshalText(text []byte) (err error) {
	*h, err = hex.AppendDecode(nil, text)
	return err
}

// A hash is in the byte order of a block. JSON carries it back to front.
type hash [32]byte

func (h hash) String() string { return work.Target(h).String() }

func (h hash) MarshalText() ([]byte, error) { return []byte(h.String()), nil }

func (h *hash) UnmarshalText(text []byte) error {
	if len(text) != 2*len(h) {
		return fmt.Errorf("a hash has %d hex digits, not %d", len(text), 2*len(h))
	}
	_, err := hex.Decode(h[:], text)
	slices.Reverse(h[:])
	return err
}

// hexBits is nBits as a hex number.
type hexBits work.Bits

func (b *hexBits) UnmarshalText(text []byte) error {
	bits, err := strconv.ParseUint(string(text), 16, 32)
	*b = hexBits(bits)
	return err
}
