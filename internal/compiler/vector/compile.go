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
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"

	"adit/internal/compiler/execmem"
	"adit/internal/compiler/interp"
	"adit/internal/compiler/ir"
	"adit/internal/compiler/opt"
	batch "adit/internal/compiler/vector"
	"adit/internal/compiler/vector/lower"
	"adit/internal/compiler/x86/asm"
)

// A Program is compiled code, which any number of runners can share.
type Program struct {
	features        Features
	job             *interp.Program
	inputs, outputs int

	mappings    []*execmem.Code
	entryPoints []entryPoint
	pool        constantPool
	lanes       int // see groupLanes
	frameSize   int
	datasetAt   int // where in the memory the code looks for the dataset's address
	memorySize  int // of the frame, the rows and the banks
}

// Compile takes a graph whose inputs and outputs are 32-bit words. It fails only if memory cannot be had, or cannot be
// made executable.
func Compile(f *ir.Func, features Features) (batch.Program, error) {
	vectorBytes, k := features.vectorBytes(), newKernel(f, features)
	p := &Program{features: features, job: interp.Compile(k.job, 1), inputs: k.inputs, outputs: len(f.Outputs)}
	banksSize := k.lanes * ChunkBytes / vectorBytes * k.BankSize
	if banksSize > batch.MaxScratch+1<<20 {
		return nil, fmt.Errorf("a thread would need %d MiB of memory, and can use only %d", banksSize>>20, batch.MaxScratch>>20+1)
	}

	functions := k.compileSegments(features)
	e := &encoder{Assembler: asm.Assembler{Vector: vectorBytes}, features: features, bankSize: k.BankSize}
	e.rowOffsets, e.rowsSize = allocateRows(functions, k.lanes)
	e.rowsSize += cacheLine
	for _, u := range functions {
		p.entryPoints = append(p.entryPoints, e.encode(u, k.lanes))
	}
	// The frame's biased base has to point into the memory even if the frame is empty.
	p.memorySize = e.frameSize + max(e.rowsSize+banksSize, frameBias*cacheLine) + 1
	p.pool, p.frameSize, p.lanes, p.datasetAt = e.pool, e.frameSize, k.lanes, e.frameSize+e.rowsSize-cacheLine
	if err := p.mapCode(e.Code); err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

// newKernel lowers a graph and selects its instructions.
func newKernel(f *ir.Func, features Features) *Kernel {
	job, perNonce := opt.Partition(opt.Run(f, lower.Passes(features.target())))
	b := newBanks(perNonce.Memories(), features.vectorBytes())
	g, outputs := selectKernel(perNonce, features, b)
	k := &Kernel{Graph: g, job: job, inputs: len(perNonce.Inputs) - len(job.Outputs), BankSize: b.size}
	k.users, k.needed = g.users(outputs)
	k.lanes = k.groupLanes(perNonce, b.size, features.vectorBytes())
	return k
}

func (k *Kernel) compileSegments(features Features) []Function {
	segments := k.segments()
	routines := make([]*Routine, len(segments))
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
	return groupFunctions(segments, routines)
}
