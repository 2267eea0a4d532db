package cpu

import (
	"fmt"
	"math/rand/v2"
	"sync"

	"adit/internal/algo"
)

// A library compiles each run of an algorithm once, for all workers.
type library struct {
	algorithm *algo.Algorithm
	path      Path

	mu   sync.Mutex
	runs map[string]*compiledRun
}

type compiledRun struct {
	program
	digestWords int // in the digest that it leaves
	outputs     int
}

func newLibrary(a *algo.Algorithm, path Path) *library {
	return &library{algorithm: a, path: path, runs: map[string]*compiledRun{}}
}

// orderSamples made-up headers miss one of 16 equally likely first stages about once in a million algorithms, and
// the miss only delays a job.
const orderSamples = 256

// prepare compiles ahead what jobs will need.
func (l *library) prepare() error {
	header := make([]byte, l.algorithm.HeaderSize)
	random := rand.NewChaCha8([32]byte{})
	for range orderSamples {
		_, _ = random.Read(header) // never fails
		if _, err := l.plan(header); err != nil || l.algorithm.Order == nil {
			return err
		}
	}
	return nil
}

func (l *library) compile(run algo.Run) (*compiledRun, error) {
	key := fmt.Sprintf("%d %p %t", run.DigestSize, run.Fork, run.Last)
	for _, stage := range run.Stages {
		key += fmt.Sprintf(" %p", stage)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if compiled := l.runs[key]; compiled != nil {
		return compiled, nil
	}
	graph := l.algorithm.Graph(run)
	p, err := l.path.compile(graph)
	if err != nil {
		return nil, err
	}
	compiled := &compiledRun{p, len(graph.Outputs), len(graph.Outputs)}
	if run.Fork != nil {
		compiled.digestWords--
	}
	l.runs[key] = compiled
	return compiled, nil
}

func (l *library) close() {
	for _, run := range l.runs {
		run.Close()
	}
}
