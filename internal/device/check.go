package device

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"adit/internal/algo"
)

// ErrInvalid marks a candidate that the device should not have reported.
var ErrInvalid = errors.New("does not validate on CPU")

// Rehash computes a candidate's hash from the algorithm's plain definition, for the caller to compare with the whole
// target. A hash that passes the range's limit but not the target is a near miss; one that does not even pass the
// limit is the device's fault, and ErrInvalid. So is an invalid solution.
func Rehash(a *algo.Algorithm, r Range, nonce uint32, solution ...byte) ([32]byte, error) {
	hash, err := a.Hash(r.header(a.NonceOffset, nonce, solution))
	if err != nil && a.Solves || err == nil && algo.HashTop(hash) > r.Limit {
		err = fmt.Errorf("result for %08x %w", nonce, ErrInvalid)
	}
	return hash, err
}

// header is the range's header as a block would have it.
func (r Range) header(nonceOffset int, nonce uint32, solution []byte) []byte {
	header := slices.Concat(r.Header, solution)
	binary.LittleEndian.PutUint32(header[nonceOffset:], nonce)
	return header
}

// checkNonce looks for the faults that would make a duplicate share, which rehashing cannot tell.
func (r Range) checkNonce(nonce uint32, repeated bool) error {
	switch {
	case nonce-r.First >= r.Count:
		return fmt.Errorf("nonce %08x was reported outside its range", nonce)
	case repeated:
		return fmt.Errorf("nonce %08x was reported twice", nonce)
	}
	return nil
}
