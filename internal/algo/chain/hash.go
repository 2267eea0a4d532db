package chain

import (
	"encoding/binary"
	"fmt"

	"adit/internal/algo/family"
	"adit/internal/compiler/interp"
	"adit/internal/compiler/ir"
	"adit/internal/work"
)

// Verify implements family.Program. It runs the stages one by one.
func (c *Chain) Verify(e interp.Evaluator, h work.Header) (hash [32]byte, proof []byte, err error) {
	if err := c.CheckSize(h.Bytes); err != nil {
		return hash, nil, err
	}
	dataset := c.DatasetFor(h)
	if dataset == nil && c.Dataset != nil {
		return hash, nil, fmt.Errorf("%s has no dataset to read", c.Name)
	}
	digest, err := c.walk(e, c.StepsFor(h.Bytes), dataset.Light(), appendParams(h.Bytes, dataset), h.Bytes)
	if err != nil {
		return hash, nil, err
	}
	return [32]byte(digest), append(proof, digest[len(hash):][:c.ProofSize]...), nil
}

func (c *Chain) walk(e interp.Evaluator, steps []Step, dataset *ir.Dataset, header, digest []byte) ([]byte, error) {
	for _, step := range steps {
		output, err := c.routine(step, len(digest)).Run(e, dataset, header, digest)
		if err == nil && step.Fork != nil {
			output, err = c.walk(e, step.Fork.Arms[binary.LittleEndian.Uint32(output)], dataset, header, digest)
		}
		if err != nil {
			return nil, err
		}
		digest = output
	}
	return digest, nil
}

// Prepare compiles now what Verify would, on every arm of the forks. It hashes nothing.
func (c *Chain) Prepare(e interp.Evaluator) {
	Visit(c.StepsFor(c.Sample().Bytes), c.HeaderSize, func(s Step, size int) int { return c.routine(s, size).Prepare(e) })
}

type stepShape struct {
	step       Step
	digestSize int
}

// routine takes the header, the parameters and the digest to a stage's digest, or to the number of a fork's arm.
func (c *Chain) routine(step Step, digestSize int) *family.Routine {
	return c.routines.Get(stepShape{step, digestSize}, func() *family.Routine {
		return family.NewRoutine(c.HeaderSize+4*c.params()+digestSize, func(b *ir.Builder, input []ir.Byte) []ir.Byte {
			header, digest := input[:c.HeaderSize:c.HeaderSize], input[len(input)-digestSize:]
			b.Params, b.Light = ir.Regroup[ir.U32](input[c.HeaderSize:len(input)-digestSize]...), true
			if step.Fork != nil {
				return ir.Regroup[ir.Byte](step.Fork.Choose(digest))
			}
			return step.Stage.Build(b, header, digest)
		})
	})
}
