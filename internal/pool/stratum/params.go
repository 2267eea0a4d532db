package stratum

import (
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"adit/internal/algo"
	"adit/internal/work"
)

// Bounds on what a pool may send. Each is far beyond what real pools need.
const (
	maxLine        = 256 << 10
	maxJobID       = 256
	maxBranches    = 32
	maxExtranonce1 = 64
	maxExtranonce2 = 32
	minDifficulty  = 1e-15
	maxDifficulty  = 1e30
)

func parseList(value json.RawMessage, atLeast int) ([]json.RawMessage, error) {
	var items []json.RawMessage
	if json.Unmarshal(value, &items) != nil {
		return nil, errors.New("expected a list")
	}
	if len(items) < atLeast {
		return nil, fmt.Errorf("expected %d items, got %d", atLeast, len(items))
	}
	return items, nil
}

// parseParams is parseList, but also takes a lone value for a list of one.
func parseParams(params json.RawMessage, atLeast int) ([]json.RawMessage, error) {
	if atLeast == 1 && len(params) > 0 && params[0] != '[' {
		return []json.RawMessage{params}, nil
	}
	return parseList(params, atLeast)
}

// hexDigits is the text of a hex string without its 0x.
func hexDigits(text string) string { return strings.TrimPrefix(strings.TrimPrefix(text, "0x"), "0X") }

// hexReader reads hex fields and keeps the first error.
type hexReader struct {
	err error
}

func (h *hexReader) upTo(name string, value json.RawMessage, most int) []byte {
	var text string
	notString := json.Unmarshal(value, &text) != nil
	data, err := hex.DecodeString(hexDigits(text))
	switch {
	case h.err != nil:
	case notString || err != nil:
		h.err = fmt.Errorf("%s is not a hex string", name)
	case len(data) > most:
		h.err = fmt.Errorf("%s has %d bytes, more than %d", name, len(data), most)
	}
	return data
}

func (h *hexReader) exactly(name string, value json.RawMessage, into []byte) {
	if n := copy(into, h.upTo(name, value, len(into))); h.err == nil && n < len(into) {
		h.err = fmt.Errorf("%s has %d bytes, not %d", name, n, len(into))
	}
}

// number reads a big-endian number, which may lack its leading zeros.
func (h *hexReader) number(name string, value json.RawMessage, into []byte) {
	if digits := hexDigits(unquoted(value)); len(value) > 0 && value[0] == '"' && digits != "" && len(digits) < 2*len(into) {
		value = []byte(`"` + strings.Repeat("0", 2*len(into)-len(digits)) + digits + `"`)
	}
	h.exactly(name, value, into)
}

// extranonce is the pool's part of the coinbase's free bytes, and the size of ours.
type extranonce struct {
	prefix string
	size   int
}

// parseExtranonce reads extranonce1 and the size of extranonce2, which follow skip other items.
func parseExtranonce(value json.RawMessage, skip int) (extranonce, error) {
	items, err := parseList(value, skip+2)
	if err != nil {
		return extranonce{}, err
	}
	size, err := strconv.ParseFloat(unquoted(items[skip+1]), 64)
	if err != nil || size < 0 || size > maxExtranonce2 || size != math.Trunc(size) {
		return extranonce{}, fmt.Errorf("the extranonce2 size must be from 0 to %d, not %s", maxExtranonce2, items[skip+1])
	}
	var h hexReader
	prefix := h.upTo("extranonce1", items[skip], maxExtranonce1)
	return extranonce{string(prefix), int(size)}, h.err
}

func parseDifficulty(params json.RawMessage) (float64, error) {
	items, err := parseParams(params, 1)
	if err != nil {
		return 0, err
	}
	if d, err := strconv.ParseFloat(unquoted(items[0]), 64); err == nil && d >= minDifficulty && d <= maxDifficulty {
		return d, nil
	}
	return 0, fmt.Errorf("the difficulty must be from %g to %g, not %s", minDifficulty, maxDifficulty, items[0])
}

func parseTarget(params json.RawMessage) (work.Target, error) {
	items, err := parseParams(params, 1)
	if err != nil {
		return work.Target{}, err
	}
	var target work.Target
	var h hexReader
	h.exactly("the target", items[0], target[:])
	slices.Reverse(target[:])
	if h.err == nil && target == (work.Target{}) {
		h.err = errors.New("the target is zero")
	}
	return target, h.err
}

func parseVersionMask(value json.RawMessage) (uint32, error) {
	mask, err := strconv.ParseUint(hexDigits(unquoted(value)), 16, 32)
	if err != nil {
		return 0, errors.New("the version mask is not a 32-bit hex number")
	}
	return uint32(mask), nil
}

// parseSubscription finds the id of the mining.notify subscription, among several pairs or in one, or in Zcash's
// dialect alone. It may be absent.
func parseSubscription(result json.RawMessage, dialect algo.Dialect) string {
	items, err := parseList(result, 1)
	if err != nil {
		return ""
	}
	var id string
	if dialect == algo.DialectZcash && json.Unmarshal(items[0], &id) == nil && len(id) <= maxJobID {
		return id
	}
	pairs, _ := parseList(items[0], 0)
	for _, each := range append(pairs, items[0]) {
		var pair []string
		if json.Unmarshal(each, &pair) == nil && len(pair) == 2 && pair[0] == "mining.notify" && len(pair[1]) <= maxJobID {
			return pair[1]
		}
	}
	return ""
}

// A notice is the content of a mining.notify, with each field's bytes in the order of the wire.
type notice struct {
	id                   json.RawMessage // opaque, and sent back as it came
	previous             [32]byte
	claimRoot            [32]byte // LBRY only
	stateRoots           [64]byte // phi2 only, and not always
	reward               [2]byte  // heavy only
	vote                 uint16   // heavy only, and our own
	coinbase1            []byte
	coinbase2            []byte
	branches             [][32]byte
	version, nbits, time [4]byte
}

func parseNotify(params json.RawMessage, dialect algo.Dialect) (n notice, clean bool, err error) {
	if dialect == algo.DialectZcash {
		return parseZcashNotify(params)
	}
	count := 9
	if dialect == algo.DialectLBRY || dialect == algo.DialectHeavy {
		count++
	}
	items, err := parseList(params, 0)
	if len(items) == 8 && count == 9 {
		items = append(items, nil) // the clean flag
	}
	if err == nil && len(items) < count {
		err = fmt.Errorf("expected %d items, got %d", count, len(items))
	}
	if err != nil {
		return n, false, err
	}
	var h hexReader
	switch {
	case dialect == algo.DialectLBRY:
		h.exactly("the claim trie root", items[2], n.claimRoot[:])
		items = slices.Delete(items, 2, 3)
	case dialect == algo.DialectPhi2 && len(items) == count+1:
		h.exactly("the pair of state and UTXO roots", items[2], n.stateRoots[:])
		items = slices.Delete(items, 2, 3)
	case dialect == algo.DialectHeavy:
		h.exactly("the reward", items[9], n.reward[:])
	}
	if n.id, clean, err = parseIDAndClean(items[0], items[8]); err != nil {
		return n, false, err
	}
	branches, err := parseList(items[4], 0)
	if err != nil || len(branches) > maxBranches {
		return n, false, fmt.Errorf("the Merkle branches are not a list of up to %d", maxBranches)
	}

	h.exactly("prevhash", items[1], n.previous[:])
	n.coinbase1 = h.upTo("coinb1", items[2], maxLine)
	n.coinbase2 = h.upTo("coinb2", items[3], maxLine)
	n.branches = make([][32]byte, len(branches))
	for i, branch := range branches {
		h.exactly("a Merkle branch", branch, n.branches[i][:])
	}
	h.number("version", items[5], n.version[:])
	h.number("nbits", items[6], n.nbits[:])
	h.number("ntime", items[7], n.time[:])
	return n, clean, h.err
}

func parseIDAndClean(id, flag json.RawMessage) (_ json.RawMessage, clean bool, err error) {
	if isNull(id) || len(id) > maxJobID {
		return nil, false, fmt.Errorf("the job id is null or longer than %d bytes", maxJobID)
	}
	// An unclear flag counts as set: shares of the older jobs would likely be stale.
	return id, isNull(flag) || !isEmpty(flag), nil
}
