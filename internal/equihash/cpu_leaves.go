package equihash

import (
	"encoding/binary"

	"adit/internal/batch"
	"adit/internal/x86"
	"adit/internal/x86/execmem"
)

// fastestLeaves is Zcash's Graph as vector code, where the processor has the instructions and the system lets it run.
func fastestLeaves() batch.Program {
	if features := x86.Detect(); features != 0 && execmem.Probe() == nil {
		if program, err := batch.Generate(Zcash.Graph(), features); err == nil {
			return program
		}
	}
	return batch.Interpret(Zcash.Graph())
}

// A leafHasher belongs to one thread.
type leafHasher struct {
	runner batch.Runner
	in     [2]batch.Row // the nonce, and the hash's number
}

func (h *leafHasher) setHeader(header []byte) {
	var job [jobWords]uint64
	for i := range job {
		job[i] = uint64(binary.LittleEndian.Uint32(header[4*i:]))
	}
	h.runner.SetJob(job[:], nil)
	for lane := range batch.Lanes {
		h.in[0][lane] = binary.LittleEndian.Uint32(header[NonceOffset:])
	}
}

// hash gives the graph's outputs for the batch.Lanes hashes from first.
func (h *leafHasher) hash(first int, out []batch.Row) {
	for lane := range batch.Lanes {
		h.in[1][lane] = uint32(first + lane)
	}
	h.runner.Run(h.in[:], out, batch.Lanes)
}
