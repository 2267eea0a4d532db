// Package localpool is a small Stratum pool on loopback, for the demo and for tests. Its blocks are made up, but it
// judges shares as a real pool does. It shares no code with the client, so that each checks the other.
package localpool

import (
	"cmp"
	"context"
	"net"
	"sync"
	"time"

	"adit/internal/algo"
	"adit/internal/work"
)

// FirstHeight is that of a pool's first job, unless its algorithm's hash depends on the height.
const FirstHeight = 1

// Config describes the pool's work.
type Config struct {
	Algorithm   *algo.Algorithm
	Dataset     work.Dataset  // of the first block, if the algorithm reads one; nil is its sample's
	Height      uint64        // of the first block, if the hash depends on it; 0 is the sample's
	Difficulty  float64       // until SetDifficulty
	JobInterval time.Duration // between blocks, each with a clean job; 0 leaves them to NextBlock
}

// A Pool serves any number of miners, and accepts any login.
type Pool struct {
	config   Config
	dialect  dialect
	listener net.Listener

	mu          sync.Mutex
	job         *job
	miners      map[*connection]struct{} // that have logged in
	open        []*job                   // that take shares, oldest first
	jobs        uint32
	connections uint32
	verdicts    Verdicts
}

// Verdicts is the pool's own count of the shares that it got.
type Verdicts struct{ Accepted, Stale, Duplicate, Invalid int }

// Verdicts returns the count so far.
func (p *Pool) Verdicts() Verdicts {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.verdicts
}

// Listen opens a pool on a free loopback port. The caller must call Serve, which closes it.
func Listen(config Config) (*Pool, error) {
	height := uint64(FirstHeight)
	if first := config.Algorithm.Sample(); config.Algorithm.UsesHeight() {
		first.Height = cmp.Or(config.Height, first.Height)
		if _, err := config.Algorithm.Program(first); err != nil {
			return nil, err
		}
		height = first.Height
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	config.Dataset = cmp.Or(config.Dataset, config.Algorithm.Sample().Dataset)
	p := &Pool{config: config, dialect: newDialect(config.Algorithm.Dialect), listener: listener, miners: map[*connection]struct{}{}}
	p.nextJob(uint32(height), config.Difficulty)
	return p, nil
}

// Address is the pool's host and port.
func (p *Pool) Address() string { return p.listener.Addr().String() }

// Serve runs the pool until ctx ends.
func (p *Pool) Serve(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	defer p.listener.Close()
	running.Go(func() {
		for {
			conn, err := p.listener.Accept()
			if err != nil {
				return
			}
			running.Go(func() { p.serveMiner(ctx, conn) })
		}
	})
	for tick := time.Tick(p.config.JobInterval); ; {
		select {
		case <-tick:
			p.NextBlock()
		case <-ctx.Done():
			return
		}
	}
}

// NextBlock sends the clean job of the next block.
func (p *Pool) NextBlock() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.nextJob(p.job.height+1, p.job.difficulty)
}

// SetDifficulty sends a clean job at the new difficulty.
func (p *Pool) SetDifficulty(difficulty float64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	height := p.job.height
	if !p.config.Algorithm.UsesHeight() { // else a new block may cost a program or a dataset
		height++
	}
	p.nextJob(height, difficulty)
}
