package vector

import (
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"adit/internal/compiler/interp"
	"adit/internal/compiler/ir"
	"adit/internal/compiler/opt"
	"adit/internal/compiler/vector/lower"
)

// A Kernel is a graph compiled for a target, with its memory laid out. The target encodes its functions, and Load
// makes a program of the code.
type Kernel struct {
	descriptor
	Functions []Function
	BankSize  int // bytes of scratch memory for the nonces of one register of chunks
	BanksAt   int // the offset of the first bank from the rows

	*Graph
	users  [][]Ref
	needed []bool
}

// A descriptor is what a runner needs to know of a kernel. A thread's memory holds the frame, the rows, a cache line
// with the dataset's address, and the banks, in that order.
type descriptor struct {
	target          *Target
	job             *interp.Program
	inputs, outputs int
	lanes           int // see groupLanes
	pool            constantPool

	frameSize, memorySize int
	DatasetAt             int // the offset from the rows of the dataset's address
}

// NewKernel compiles a graph whose inputs and outputs are 32-bit words. It fails if that needs too much memory.
func NewKernel(f *ir.Func, t *Target) (*Kernel, error) {
	job, perNonce := opt.Partition(opt.Run(f, lower.Passes(t.Lowering)))
	b := newBanks(perNonce.Memories(), t.VectorBytes)
	g, outputs := selectKernel(perNonce, t, b)
	k := &Kernel{Graph: g, BankSize: b.size}
	k.target, k.job = t, interp.Compile(job, 1)
	k.inputs, k.outputs = len(perNonce.Inputs)-len(job.Outputs), len(outputs)
	k.users, k.needed = g.users(outputs)
	k.lanes = k.groupLanes(perNonce)

	const limit = MaxScratch + 1<<20 // allows for the banks' padding
	banksSize := k.lanes * ChunkBytes / t.VectorBytes * k.BankSize
	if banksSize > limit {
		return nil, fmt.Errorf("a thread would need %d MiB of memory, and can use only %d", banksSize>>20, limit>>20)
	}
	k.compileSegments(k.segments())
	rows, rowsSize := allocateRows(k.Functions, k.lanes)
	for i := range k.Functions {
		k.layOut(&k.Functions[i], rows)
	}
	k.DatasetAt, k.BanksAt = rowsSize, rowsSize+cacheLine
	// The frame's biased base has to point into the memory even if the frame is empty.
	k.memorySize = k.frameSize + max(k.BanksAt+banksSize, t.FrameBias) + 1
	return k, nil
}

// compileSegments tunes the segments in parallel. Each becomes a function, but those of an outer loop share one.
func (k *Kernel) compileSegments(segments []segment) {
	routines := make([]*Routine, len(segments))
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i, s := range segments {
		workers.Go(func() error { routines[i] = k.tune(s); return nil })
	}
	_ = workers.Wait() // none fails
	for i, s := range segments {
		if i == 0 || s.outer == nil || s.outer != segments[i-1].outer {
			k.Functions = append(k.Functions, Function{})
		}
		f := &k.Functions[len(k.Functions)-1]
		f.Routines = append(f.Routines, routines[i])
		if s.outer != nil {
			f.Trips = s.outer.index
		}
	}
}

// groupLanes is how many nonces go through the whole kernel before the next ones start. With scratch memory or outer
// loops that is only a few registers' worth, so that the memory stays in the cache and one trip is short.
func (k *Kernel) groupLanes(f *ir.Func) int {
	const cacheBudget = 512 << 10 // half of a core's L2
	if k.BankSize == 0 && !slices.ContainsFunc(f.Nodes, func(n ir.Node) bool {
		return n.Op == ir.OpFetch || n.Op == ir.OpLoop && lower.IsOuterLoop(n.Body)
	}) {
		return Lanes
	}
	narrowest, vectorBytes := 4, k.target.VectorBytes
	for r, n := range k.Nodes {
		if k.needed[r] && (n.executes() || n.kind == kindLoop) {
			narrowest = min(narrowest, n.size)
		}
	}
	lanes := vectorBytes / narrowest
	if wider := 2 * vectorBytes / 4; wider*ChunkBytes/vectorBytes*k.BankSize <= cacheBudget {
		return max(lanes, wider)
	}
	return lanes
}
