package chain

import (
	"encoding/binary"
	"slices"

	"adit/internal/compiler/ir"
)

// A Run is a stretch of stages that a device compiles as one graph.
type Run struct {
	Stages     []*Stage
	DigestSize int   // bytes that the first stage reads from an earlier run; 0 at the start of the chain
	Fork       *Fork // the fork that follows, if any
	Last       bool  // the chain ends here
	Warps      bool  // it is for a GPU: see ir.Cooperate
	Streams    bool  // it is for a CPU's streams: see ir.Builder
	Spread     bool  // rows lie across lanes: see ir.Row
	LookupGap  int   // see ir.NewThinScratch
}

// Graph records a run, with 32-bit little-endian words for all of its inputs and outputs.
//
// The inputs are those of JobInputs, per job; the nonce, which takes the place of the header's own; and the digest. The
// outputs are the digest and then, before a fork, the arm. The last run has one output: the top word of the hash.
func (c *Chain) Graph(run Run) *ir.Func {
	b := ir.NewBuilder()
	if run.Spread {
		b = ir.NewSpreadBuilder()
	}
	b.LookupGap, b.Warps, b.Streams = run.LookupGap, run.Warps, run.Streams
	words := ir.Inputs[ir.U32](b, c.HeaderWords(), ir.PerJob)
	b.Params = ir.Inputs[ir.U32](b, c.params(), ir.PerJob)
	nonce := ir.Inputs[ir.U32](b, 1, ir.PerNonce)[0]
	if c.BigEndian {
		nonce = ir.Regroup[ir.U32](ir.ToBigEndian(nonce)...)[0]
	}
	words[c.NonceWord()] = nonce
	header := ir.Regroup[ir.Byte](words...)[c.lead():][:c.HeaderSize:c.HeaderSize]
	digest := header
	if run.DigestSize > 0 {
		digest = ir.Regroup[ir.Byte](ir.Inputs[ir.U32](b, run.DigestSize/4, ir.PerNonce)...)
	}
	for _, stage := range run.Stages {
		digest = stage.Build(b, header, digest)
	}
	outputs := ir.Regroup[ir.U32](digest...)
	switch {
	case run.Last:
		outputs = outputs[7:8]
	case run.Fork != nil:
		outputs = append(outputs, run.Fork.Choose(digest))
	}
	return ir.Finish(b, outputs...)
}

// JobInputs is a graph's inputs that are per job: the aligned header, and the parameters of the header's dataset.
func (c *Chain) JobInputs(header []byte, dataset *ir.Dataset) []byte {
	return appendParams(c.Aligned(header), dataset)
}

func appendParams(header []byte, dataset *ir.Dataset) []byte {
	if dataset != nil {
		header, _ = binary.Append(slices.Clip(header), binary.LittleEndian, dataset.Params) // words always encode
	}
	return header
}

func (c *Chain) params() int {
	if c.Generator == nil {
		return 0
	}
	return c.Generator.Params
}

// Aligned is a header as a graph reads it: between zeros that make whole words of it and of its nonce.
func (c *Chain) Aligned(header []byte) []byte {
	if len(header) == 4*c.HeaderWords() {
		return header
	}
	aligned := make([]byte, 4*c.HeaderWords())
	copy(aligned[c.lead():], header)
	return aligned
}

// HeaderWords is the number of words in an aligned header.
func (c *Chain) HeaderWords() int { return (c.lead() + c.HeaderSize + 3) / 4 }

// NonceWord is the place of the nonce among them.
func (c *Chain) NonceWord() int { return (c.lead() + c.NonceOffset) / 4 }

func (c *Chain) lead() int { return -c.NonceOffset & 3 }
