package stratum

import (
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"adit/internal/work"
)

// Bounds on what a pool may send. Each is far beyond what real pools need.
const (
	MaxLine       = 256 << 10
	MaxID         = 256 // of a job or a session
	minDifficulty = 1e-15
	maxDifficulty = 1e30
)

// ParseList reads a JSON array of at least so many items. A shorter one is returned with the error.
func ParseList(value json.RawMessage, atLeast int) ([]json.RawMessage, error) {
	var items []json.RawMessage
	if json.Unmarshal(value, &items) != nil {
		return nil, errors.New("expected a list")
	}
	if len(items) < atLeast {
		return items, fmt.Errorf("expected %d items, got %d", atLeast, len(items))
	}
	return items, nil
}

// firstParam is the first item of a list, or the lone value that some pools send in its place.
func firstParam(params json.RawMessage) (json.RawMessage, error) {
	if len(params) > 0 && params[0] != '[' {
		return params, nil
	}
	items, err := ParseList(params, 1)
	if err != nil {
		return nil, err
	}
	return items[0], nil
}

// WithFirstParam serves a notification of one value, which is unusable if take returns an error.
func (s *Session) WithFirstParam(m Message, take func(json.RawMessage) error) error {
	value, err := firstParam(m.Params)
	if err == nil {
		err = take(value)
	}
	return s.Unusable(m.Method, err)
}

// HexDigits is the text of a hex string without its 0x.
func HexDigits(text string) string { return strings.TrimPrefix(strings.TrimPrefix(text, "0x"), "0X") }

// A HexReader reads hex fields and keeps the first error.
type HexReader struct {
	Err error
}

// UpTo reads a hex string of at most so many bytes.
func (h *HexReader) UpTo(name string, value json.RawMessage, most int) []byte {
	var text string
	notString := json.Unmarshal(value, &text) != nil
	data, err := hex.DecodeString(HexDigits(text))
	switch {
	case h.Err != nil:
	case notString || err != nil:
		h.Err = fmt.Errorf("%s is not a hex string", name)
	case len(data) > most:
		h.Err = fmt.Errorf("%s has %d bytes, more than %d", name, len(data), most)
	}
	return data
}

// Exactly reads a hex string that fills into.
func (h *HexReader) Exactly(name string, value json.RawMessage, into []byte) {
	if n := copy(into, h.UpTo(name, value, len(into))); h.Err == nil && n < len(into) {
		h.Err = fmt.Errorf("%s has %d bytes, not %d", name, n, len(into))
	}
}

// Number reads a big-endian number, which may lack its leading zeros.
func (h *HexReader) Number(name string, value json.RawMessage, into []byte) {
	if digits := HexDigits(Unquoted(value)); len(value) > 0 && value[0] == '"' && digits != "" && len(digits) < 2*len(into) {
		value = []byte(`"` + strings.Repeat("0", 2*len(into)-len(digits)) + digits + `"`)
	}
	h.Exactly(name, value, into)
}

// Target reads a Number that is not zero.
func (h *HexReader) Target(value json.RawMessage) (target work.Target) {
	h.Number("the target", value, target[:])
	slices.Reverse(target[:])
	if h.Err == nil && target == (work.Target{}) {
		h.Err = errors.New("the target is zero")
	}
	return target
}
