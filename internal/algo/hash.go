package algo

import (
	"encoding/binary"
	"sync"

	"adit/internal/ir"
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
	return [32]byte(a.walk(form.Chain(header), header, header)), nil
}

func (a *Algorithm) walk(steps []Step, header, digest []byte) []byte {
	for _, step := range steps {
		output := stepProgram(step, len(header), len(digest)).runWith(a.Dataset(), header, digest)
		if step.Fork != nil {
			output = a.walk(step.Fork.Arms[binary.LittleEndian.Uint32(output)], header, digest)
		}
		digest = output
	}
	return digest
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
