package algo

import (
	"encoding/binary"
	"sync"

	"adit/internal/compiler/ir"
)

// Hash is the proof-of-work hash of a header, from the unoptimized graphs. If the algorithm Solves, the header must
// end in a valid solution. It is safe for concurrent use.
func (a *Algorithm) Hash(header []byte) ([32]byte, error) {
	if a.Solves {
		return hashSolved(header)
	}
	form, err := a.For(header)
	if err != nil {
		return [32]byte{}, err
	}
	digest, err := a.walk(form.Chain(header), header, header)
	if err != nil {
		return [32]byte{}, err
	}
	return [32]byte(digest), nil
}

func (a *Algorithm) walk(steps []Step, header, digest []byte) ([]byte, error) {
	for _, step := range steps {
		output, err := stepProgram(step, len(header), len(digest)).runWith(a.Dataset(), header, digest)
		if err == nil && step.Fork != nil {
			output, err = a.walk(step.Fork.Arms[binary.LittleEndian.Uint32(output)], header, digest)
		}
		if err != nil {
			return nil, err
		}
		digest = output
	}
	return digest, nil
}

// PrepareHash compiles now what Hash would for this form, on every arm of its forks. It hashes nothing.
func (a *Algorithm) PrepareHash() { a.prepare(a.Chain(a.BenchHeader()), a.HeaderSize) }

func (a *Algorithm) prepare(steps []Step, digestSize int) int {
	for _, step := range steps {
		outputSize := stepProgram(step, a.HeaderSize, digestSize).compiled().outputSize
		if step.Fork != nil {
			for _, arm := range step.Fork.Arms {
				outputSize = a.prepare(arm, digestSize)
			}
		}
		digestSize = outputSize
	}
	return digestSize
}

// stepPrograms maps a stepShape to its *program. The declarations bound it, whatever the headers are.
var stepPrograms sync.Map

type stepShape struct {
	step                   Step
	headerSize, digestSize int
}

// stepProgram takes the header and the digest to a stage's digest, or to the number of a fork's arm.
func stepProgram(step Step, headerSize, digestSize int) *program {
	shape := stepShape{step, headerSize, digestSize}
	p, ok := stepPrograms.Load(shape)
	if !ok {
		p, _ = stepPrograms.LoadOrStore(shape, newProgram(headerSize+digestSize, shape.build))
	}
	return p.(*program)
}

func (s stepShape) build(b *ir.Builder, input []ir.Byte) []ir.Byte {
	header, digest := input[:s.headerSize:s.headerSize], input[s.headerSize:]
	if s.step.Fork != nil {
		return ir.Regroup[ir.Byte](s.step.Fork.Choose(digest))
	}
	return s.step.Stage.Build(b, header, digest)
}
