package cpusolver

import (
	"encoding/binary"

	"adit/internal/algo/equihash"
	"adit/internal/compiler/vector"
)

// A leafHasher belongs to one thread.
type leafHasher struct {
	runner vector.Runner
	in     [2]vector.Row // the nonce, and the hash's number
}

func (h *leafHasher) setHeader(header []byte) {
	var job [equihash.JobWords]uint64
	for i := range job {
		job[i] = uint64(binary.LittleEndian.Uint32(header[4*i:]))
	}
	h.runner.SetJob(job[:], nil)
	for lane := range vector.Lanes {
		h.in[0][lane] = binary.LittleEndian.Uint32(header[equihash.NonceOffset:])
	}
}

// hash gives the graph's outputs for the vector.Lanes hashes from first.
func (h *leafHasher) hash(first int, out []vector.Row) {
	for lane := range vector.Lanes {
		h.in[1][lane] = uint32(first + lane)
	}
	h.runner.Run(h.in[:], out, vector.Lanes)
}
