package algo

import "adit/internal/compiler/ir"

// A Stage turns the digest so far into the next one. The first stage of a chain gets the header as its digest.
// Devices tell stages apart by address.
type Stage struct {
	Name  string
	Build func(b *ir.Builder, header, digest []ir.Byte) []ir.Byte
}

// A Step is a stage, or else a fork.
type Step struct {
	Stage *Stage
	Fork  *Fork
}

// A Fork sends each nonce down one of several arms, which leave digests of one size.
type Fork struct {
	Choose func(digest []ir.Byte) ir.U32 // the number of the arm
	Arms   [][]Step
	// Odds is the share of nonces that takes each arm, if that is independent of earlier forks. Only then can a
	// device that is mining tell what it gains by dropping an arm.
	Odds []float64
}

// A Run is a stretch of stages that a device compiles as one graph.
type Run struct {
	Stages     []*Stage
	DigestSize int   // bytes that the first stage reads from an earlier run; 0 at the start of the chain
	Fork       *Fork // the fork that follows, if any
	Last       bool  // the chain ends here
	Spread     bool  // rows lie across lanes: see ir.Row
	LookupGap  int   // see ir.NewThinScratch
}

// Graph records a run, with 32-bit little-endian words for all of its inputs and outputs.
//
// The inputs are the aligned header, per job; the nonce, which takes the place of the header's own; and the digest. The
// outputs are the digest and then, before a fork, the arm. The last run has one output: the top word of the hash.
func (a *Algorithm) Graph(run Run) *ir.Func {
	b := ir.NewBuilder()
	if run.Spread {
		b = ir.NewSpreadBuilder()
	}
	b.LookupGap = run.LookupGap
	words := ir.Inputs[ir.U32](b, a.HeaderWords(), ir.PerJob)
	words[a.NonceWord()] = ir.Inputs[ir.U32](b, 1, ir.PerNonce)[0]
	header := ir.Regroup[ir.Byte](words...)[a.lead():][:a.HeaderSize:a.HeaderSize]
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

// Aligned is a header as a graph reads it: between zeros that make whole words of it and of its nonce.
func (a *Algorithm) Aligned(header []byte) []byte {
	if len(header) == 4*a.HeaderWords() {
		return header
	}
	aligned := make([]byte, 4*a.HeaderWords())
	copy(aligned[a.lead():], header)
	return aligned
}

// HeaderWords is the number of words in an aligned header.
func (a *Algorithm) HeaderWords() int { return (a.lead() + a.HeaderSize + 3) / 4 }

// NonceWord is the place of the nonce among them.
func (a *Algorithm) NonceWord() int { return (a.lead() + a.NonceOffset) / 4 }

func (a *Algorithm) lead() int { return -a.NonceOffset & 3 }
