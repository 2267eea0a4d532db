// Package x86 compiles a graph to AVX2 or AVX-512 code at run time, and runs it in place.
//
// A register holds one value of as many nonces as fit: 64 bytes, say, or 8 long words. The steps are:
//
//   - package lower rewrites the graph, and opt.Partition takes the job's work out of it;
//   - a selector picks instructions for the processor's features;
//   - the instructions are cut into segments, each of one size of value;
//   - each segment is put in order and given registers in several ways, of which a model picks one;
//   - an encoder lays out memory and writes the code.
package x86

import (
	"runtime"
	"sync"
	"sync/atomic"

	"adit/internal/ir"
	"adit/internal/ir/interp"
	"adit/internal/ir/opt"
	"adit/internal/x86/asm"
	"adit/internal/x86/execmem"
	"adit/internal/x86/lower"
)

// A Program is compiled code, which any number of runners can share.
type Program struct {
	features        Features
	job             *interp.Program
	inputs, outputs int

	mappings            []*execmem.Code
	entryPoints         []entryPoint
	pool                pool
	rowsSize, frameSize int
}

// Compile takes a graph whose inputs and outputs are 32-bit words. It fails only if memory cannot be made executable.
func Compile(f *ir.Func, features Features) (*Program, error) {
	job, perNonce := opt.Partition(opt.Run(f, lower.Passes(features.target())))
	routines := compileRoutines(perNonce, features)
	p := &Program{features: features, job: interp.Compile(job, 1), inputs: len(perNonce.Inputs) - len(job.Outputs), outputs: len(f.Outputs)}
	e := &encoder{Assembler: asm.Assembler{Vector: features.vector()}, features: features}
	e.rowOffsets, p.rowsSize = layOutRows(routines)
	for _, r := range routines {
		p.entryPoints = append(p.entryPoints, e.encode(r))
	}
	p.pool, p.frameSize = e.pool, e.frameSize
	if err := p.mapCode(e.Code); err != nil {
		return nil, err
	}
	return p, nil
}

func compileRoutines(f *ir.Func, features Features) []*routine {
	g, outputs := selectKernel(f, features)
	k := &kernel{graph: g}
	k.users, k.needed = g.users(outputs)
	segments := k.segments()
	routines := make([]*routine, len(segments))
	var taken atomic.Int32
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(segments)) {
		workers.Go(func() {
			for i := taken.Add(1) - 1; int(i) < len(segments); i = taken.Add(1) - 1 {
				routines[i] = k.tune(segments[i], features)
			}
		})
	}
	workers.Wait()
	return routines
}
