// Package cpu mines on the processor: with generated vector code where there is a back end for it, and with the
// interpreter elsewhere.
package cpu

import (
	"cmp"
	"fmt"
	"runtime"
	"sync"

	"adit/internal/algo/chain"
	"adit/internal/algo/equihash"
	"adit/internal/algo/family"
	"adit/internal/compiler/execmem"
	"adit/internal/compiler/x86"
	"adit/internal/device"
	"adit/internal/device/cpu/cpusolver"
	"adit/internal/report"
)

type processor struct {
	threads int
	path    Path
	detail  string // of the path

	datasets *datasetStore

	mu       sync.Mutex   // held while a chain compiles
	prepared []*codeCache // for a later Load, the latest last
}

// New returns the CPU as a device, on the fastest path that is not above the limit. With threads below 1 it uses
// every core.
func New(threads int, limit Path) device.Device {
	if threads < 1 {
		threads = runtime.GOMAXPROCS(0)
	}
	p := &processor{threads: threads}
	p.path, p.detail = choosePath(limit, execmem.Probe)
	p.datasets = newDatasetStore(threads, p.path)
	return p
}

func (p *processor) Info() device.Info {
	threads := report.Count(p.threads, "thread")
	return device.Info{Kind: device.CPU, Name: cmp.Or(x86.ProcessorName(), runtime.GOARCH+" processor"), Detail: threads + ", " + p.detail}
}

func (p *processor) Load(program family.Program) (device.Searcher, error) {
	switch program := program.(type) {
	case *chain.Chain:
		p.mu.Lock()
		defer p.mu.Unlock()
		code, err := p.takeCode(program)
		if err != nil {
			return nil, err
		}
		return newSearcher(code, p.datasets), nil
	case *equihash.Program:
		return device.Solving(cpusolver.New(p.threads, p.path.compile))
	}
	return nil, fmt.Errorf("the CPU cannot run %s", program.Info().Name)
}

// Reset may be called from any goroutine. It fails a Start that is making a dataset.
func (p *processor) Reset() error {
	p.datasets.reset()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.dropPrepared(0)
	return nil
}
