// Package ethwork reads and writes the values of eth_getWork and eth_submitWork, which nodes and pools both serve.
package ethwork

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"

	"adit/internal/algo"
	"adit/internal/pool/longnonce"
	"adit/internal/pool/stratum"
	"adit/internal/work"
)

// Work is a result of eth_getWork.
type Work struct {
	Start  work.Header // up to the nonce; its height is 0 if none was told
	Target work.Target
}

// Parse takes: header hash, seed, target, and from some the height.
func Parse(a *algo.Algorithm, result json.RawMessage) (Work, error) {
	items, err := stratum.ParseList(result, 3)
	if err != nil {
		return Work{}, err
	}
	var h stratum.HexReader
	var hash, seed [32]byte
	h.Exactly("the header hash", items[0], hash[:])
	h.Exactly("the seed", items[1], seed[:])
	w := Work{work.Header{Bytes: hash[:], Seed: &seed}, h.Target(items[2])}
	switch {
	case len(items) > 3 && !stratum.IsNull(items[3]):
		w.Start.Height, err = parseHeight(items[3])
	case needsHeight(a):
		err = fmt.Errorf("it has no height, which %s needs", a.Name)
	}
	return w, cmp.Or(h.Err, err)
}

// parseHeight takes hex text or a number.
func parseHeight(value json.RawMessage) (height uint64, err error) {
	if value[0] != '"' {
		if json.Unmarshal(value, &height) != nil {
			return 0, errors.New("the height is not a whole number")
		}
		return height, nil
	}
	var h stratum.HexReader
	var digits [8]byte
	h.Number("the height", value, digits[:])
	return binary.BigEndian.Uint64(digits[:]), h.Err
}

// needsHeight reports whether the program changes with the height, so that a seed is not enough.
func needsHeight(a *algo.Algorithm) bool {
	atGenesis, _ := a.Program(work.Header{Bytes: a.Sample().Bytes})
	return atGenesis != a.Usual()
}

// Submission is the parameters of eth_submitWork. Pools insist on lower case and on leading zeros.
func (w Work) Submission(nonces *longnonce.Series, share work.Share) []any {
	return []any{"0x" + nonces.Nonce(share), fmt.Sprintf("%#x", w.Start.Bytes), fmt.Sprintf("%#x", share.Proof)}
}
