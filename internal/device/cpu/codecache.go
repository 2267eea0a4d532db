package cpu

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"adit/internal/algo/chain"
	"adit/internal/compiler/ir"
	"adit/internal/compiler/opt"
	"adit/internal/compiler/vector"
)

// A codeCache compiles each run of a chain once, for all workers.
type codeCache struct {
	chain *chain.Chain
	path  Path
	// ownHeaders gives each lane a header as its input and a whole digest as its output, for a Hasher.
	ownHeaders bool

	queues int // in the plan of a chain with a fixed order

	spare func() (uint64, error) // bytes of memory for all threads

	mu       sync.Mutex
	threads  int // that it has memory for
	latency  time.Duration
	runs     map[string]*compiledRun
	memory   uint64 // the most scratch that a run needs for a nonce
	streamed bool   // some run has streams
}

type compiledRun struct {
	vector.Program
	stages          []*chain.Stage
	inputs, outputs int // rows
	carried         int // inputs that come before the digest, and go on to the next run
	digestWords     int // outputs that come before the arm
}

func newCodeCache(c *chain.Chain, path Path, threads int, ownHeaders bool) (*codeCache, error) {
	cc := &codeCache{chain: c, path: path, ownHeaders: ownHeaders, spare: sync.OnceValues(spareMemory), threads: threads, runs: map[string]*compiledRun{}}
	if err := cc.prepare(); err != nil {
		cc.close()
		return nil, fmt.Errorf("compiling %s for the CPU: %w", c.Name, err)
	}
	return cc, nil
}

// prepare compiles every run that a job can need.
func (cc *codeCache) prepare() error {
	if cc.chain.Order == nil {
		queues, err := cc.plan(cc.chain.Steps)
		cc.queues = len(queues)
		return err
	}
	for _, first := range cc.chain.Order.First {
		if _, err := cc.plan(slices.Concat([]chain.Step{first}, cc.chain.Steps)); err != nil {
			return err
		}
	}
	return nil
}

func (cc *codeCache) compile(run chain.Run) (*compiledRun, error) {
	key := fmt.Appendf(nil, "%d %p %t", run.DigestSize, run.Fork, run.Last)
	for _, stage := range run.Stages {
		key = fmt.Appendf(key, " %p", stage)
	}
	cc.mu.Lock()
	defer cc.mu.Unlock()
	if compiled := cc.runs[string(key)]; compiled != nil {
		return compiled, nil
	}
	graph, carried := cc.chain.Graph(run), 1
	if cc.ownHeaders {
		carried += cc.chain.HeaderWords()
	}
	compile := cc.compileLanes
	if cc.path.hasStreams() && suitsStreams(graph) {
		compile = cc.compileStreams
	}
	p, err := compile(run, graph)
	if err != nil {
		return nil, err
	}
	compiled := &compiledRun{p, run.Stages, carried + run.DigestSize/4, len(graph.Outputs), carried, len(graph.Outputs)}
	if run.Fork != nil {
		compiled.digestWords--
	}
	cc.runs[string(key)] = compiled
	return compiled, nil
}

func (cc *codeCache) compileLanes(run chain.Run, graph *ir.Func) (vector.Program, error) {
	if graph.ScratchBytes() > 0 {
		spare, err := cc.spare()
		if err != nil {
			return nil, err
		}
		run.LookupGap = cc.lookupGap(graph, spare)
		if run.LookupGap > 1 {
			graph = cc.chain.Graph(run)
		}
		if err := cc.fitThreads(graph, minLanes, spare); err != nil {
			return nil, err
		}
	}
	if cc.ownHeaders {
		graph = withAllInputsPerNonce(graph)
	}
	return cc.path.compile(graph)
}

func withAllInputsPerNonce(f *ir.Func) *ir.Func {
	e, inputs := opt.NewEmitter(), make([]ir.Value, len(f.Inputs))
	for i := range inputs {
		inputs[i] = e.F.AddInput(ir.Type32, ir.PerNonce)
	}
	return e.Finish(e.Inline(f, inputs))
}

// granule is how many nonces a thread takes at a time. Where memory makes a hash slow, a whole batch would keep a new
// job waiting.
func (cc *codeCache) granule() uint32 {
	const slowMemory = 256 << 10
	cc.mu.Lock()
	defer cc.mu.Unlock()
	if cc.streamed {
		return streamGranule(cc.memory, cc.queues)
	}
	if cc.memory >= slowMemory {
		return minLanes
	}
	if cc.chain.Generator != nil {
		return vector.InterpreterLanes
	}
	return vector.Lanes
}

func (cc *codeCache) close() {
	for _, run := range cc.runs {
		run.Close()
	}
}
