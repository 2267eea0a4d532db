package device

import (
	"encoding/binary"
	"fmt"
	"slices"

	"adit/internal/algo"
)

// Rehash computes a candidate's hash from the algorithm's plain definition, for the caller to compare with the whole
// target. A hash that passes the range's limit but not the target is a near miss; one that does not even pass the
// limit is the device's fault, and an error.
func Rehash(a *algo.Algorithm, r Range, nonce uint32) ([32]byte, error) {
	header := slices.Clone(r.Header)
	binary.LittleEndian.PutUint32(header[a.NonceOffset:], nonce)
	hash, err := a.Hash(header)
	if err == nil && algo.HashTop(hash) > r.Limit {
		err = fmt.Errorf("result for %08x does not validate on CPU", nonce)
	}
	return hash, err
}
