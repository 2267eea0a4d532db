package localpool

import (
	"bytes"
	"encoding/hex"
	"slices"
	"strings"

	"adit/internal/work"
)

// The pools of the dataset algorithms give each miner the top bytes of a nonce of 64 bits, which ends the header.

const longNonceSize = 8

func (c *connection) noncePrefix() []byte { return c.session[sessionSize-2:] }

// longNonce reads 16 hex digits. It returns nil unless they begin with the prefix.
func longNonce(digits string, prefix []byte) []byte {
	nonce, err := hex.DecodeString(digits)
	if err != nil || len(nonce) != longNonceSize || !bytes.HasPrefix(nonce, prefix) {
		return nil
	}
	return nonce
}

// textParam is empty unless parameter i is a string with the given start, which it leaves out.
func textParam(params []any, i int, start string) string {
	if i >= len(params) {
		return ""
	}
	text, _ := params[i].(string)
	if !strings.HasPrefix(text, start) {
		return ""
	}
	return text[len(start):]
}

func reversed(data []byte) []byte {
	data = slices.Clone(data)
	slices.Reverse(data)
	return data
}

// headerHash stands for the hash of a job's block without its nonce.
func (j *job) headerHash() string { return hex.EncodeToString(j.otherRoot[:]) }

// ethashHeader is what Ethash and ProgPoW hash.
func (j *job) ethashHeader(nonce []byte) work.Header {
	return work.Header{Bytes: slices.Concat(j.otherRoot[:], reversed(nonce)), Height: uint64(j.height)}
}

// seed names the epoch of the job's height.
func (j *job) seed() *[32]byte {
	type seeded interface {
		Seed(height uint64) ([32]byte, error)
	}
	seed, _ := j.algorithm.Family.(seeded).Seed(uint64(j.height)) // Listen has refused a height without one
	return &seed
}
