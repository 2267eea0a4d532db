package cpu

import (
	"slices"

	"adit/internal/algo/chain"
	"adit/internal/algo/family"
	"adit/internal/work"
)

// keptPrepared are the programs of the next period and of the next epoch.
const keptPrepared = 2

// Prepare implements device.Preparer. It leaves the dataset for later, since making it would take the threads that mine.
func (p *processor) Prepare(program family.Program, _ work.Header) {
	c, ok := program.(*chain.Chain)
	if !ok {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if code, err := p.takeCode(c); err == nil {
		p.dropPrepared(keptPrepared - 1)
		p.prepared = append(p.prepared, code)
	}
}

// takeCode gives the caller a chain's code, which it compiles unless it was prepared.
func (p *processor) takeCode(c *chain.Chain) (*codeCache, error) {
	if i := slices.IndexFunc(p.prepared, func(code *codeCache) bool { return code.chain == c }); i >= 0 {
		code := p.prepared[i]
		p.prepared = slices.Delete(p.prepared, i, i+1)
		return code, nil
	}
	defer limitHeap()()
	return newCodeCache(c, p.path, p.threads, false)
}

// dropPrepared frees all but so many of the latest.
func (p *processor) dropPrepared(keep int) {
	for len(p.prepared) > keep {
		p.prepared[0].close()
		p.prepared = slices.Delete(p.prepared, 0, 1)
	}
}
