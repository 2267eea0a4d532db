package cpu

import (
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"adit/internal/algo/chain"
	"adit/internal/compiler/ir"
	"adit/internal/compiler/opt"
	"adit/internal/compiler/vector"
)

// A library compiles each run of an algorithm once, for all workers.
type library struct {
	chain *chain.Chain
	path  Path
	// ownHeaders makes each lane bring a header of its own and leave a whole digest, to check shares, not find them.
	ownHeaders bool

	spare func() (uint64, error) // bytes of memory for all threads

	mu      sync.Mutex
	threads int // that it has memory for
	latency time.Duration
	runs    map[string]*compiledRun
	memory  uint64 // the most scratch that a run needs for a nonce
}

type compiledRun struct {
	vector.Program
	stages          []*chain.Stage
	inputs, outputs int // rows
	carried         int // inputs that come before the digest, and go on to the next run
	digestWords     int // outputs that come before the arm
}

func newLibrary(c *chain.Chain, path Path, threads int, ownHeaders bool) (*library, error) {
	l := &library{chain: c, path: path, ownHeaders: ownHeaders, spare: sync.OnceValues(spareMemory), threads: threads, runs: map[string]*compiledRun{}}
	if err := l.prepare(); err != nil {
		l.close()
		return nil, fmt.Errorf("compiling %s for the CPU: %w", c.Name, err)
	}
	return l, nil
}

// orderSamples made-up headers miss one of 16 equally likely first stages about once in a million algorithms, and
// the miss only delays a job.
const orderSamples = 256

// prepare compiles ahead what jobs will need.
func (l *library) prepare() error {
	header := make([]byte, l.chain.HeaderSize)
	random := rand.NewChaCha8([32]byte{})
	for range orderSamples {
		_, _ = random.Read(header) // never fails
		if _, err := l.plan(header); err != nil || l.chain.Order == nil {
			return err
		}
	}
	return nil
}

func (l *library) compile(run chain.Run) (*compiledRun, error) {
	key := fmt.Appendf(nil, "%d %p %t", run.DigestSize, run.Fork, run.Last)
	for _, stage := range run.Stages {
		key = fmt.Appendf(key, " %p", stage)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if compiled := l.runs[string(key)]; compiled != nil {
		return compiled, nil
	}
	graph, carried := l.chain.Graph(run), 1
	if graph.ScratchBytes() > 0 {
		spare, err := l.spare()
		if err != nil {
			return nil, err
		}
		if run.LookupGap = l.lookupGap(graph, spare); run.LookupGap > 1 {
			graph = l.chain.Graph(run)
		}
		if err := l.fitThreads(graph, spare); err != nil {
			return nil, err
		}
	}
	if l.ownHeaders {
		carried += l.chain.HeaderWords()
		graph = withAllInputsPerNonce(graph)
	}
	p, err := l.path.compile(graph)
	if err != nil {
		return nil, err
	}
	compiled := &compiledRun{p, run.Stages, carried + run.DigestSize/4, len(graph.Outputs), carried, len(graph.Outputs)}
	if run.Fork != nil {
		compiled.digestWords--
	}
	l.runs[string(key)], l.memory = compiled, max(l.memory, graph.ScratchBytes())
	return compiled, nil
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
func (l *library) granule() uint32 {
	const slowMemory = 256 << 10
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.memory >= slowMemory {
		return fewLanes
	}
	return vector.Lanes
}

func (l *library) close() {
	for _, run := range l.runs {
		run.Close()
	}
}
