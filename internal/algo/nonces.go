package algo

import "encoding/binary"

// Nonces is the run of a header's nonces that are the miner's to try: all of them, unless a pool has taken some. One
// such as NiceHash sets the top byte of a blob's.
func (a *Algorithm) Nonces(header []byte) (first uint32, count uint64) {
	const own = 1 << 24
	switch nonce := binary.LittleEndian.Uint32(header[a.NonceOffset:]); {
	case a.oneNonce:
		return nonce, 1
	case a.Dialect == DialectLogin && nonce >= own:
		return nonce &^ (own - 1), own
	}
	return 0, 1 << 32
}

// WithOneNonce is a copy of the algorithm that tries each header with its own nonce only. It serves a pool that has
// taken the nonce's low bytes, and so left no run of them.
func (a *Algorithm) WithOneNonce() *Algorithm {
	bound := *a
	bound.oneNonce = true
	return &bound
}
