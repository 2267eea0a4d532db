package cpu

import (
	"adit/internal/algo/chain"
	"adit/internal/compiler/vector"
)

// A pipeline is one thread's queues for a chain, with their memory.
type pipeline struct {
	*codeCache
	// finish gets each batch that has come to the end of the chain.
	finish func(s *stageQueue, lanes int)

	queues  []*stageQueue
	runners map[*compiledRun]vector.Runner
	scratch vector.Scratch
	rows    []vector.Row // of all queues
}

func newPipeline(cc *codeCache, finish func(s *stageQueue, lanes int)) *pipeline {
	return &pipeline{codeCache: cc, finish: finish, runners: map[*compiledRun]vector.Runner{}}
}

// setChain sets up the queues for a chain. No nonce may be waiting.
func (p *pipeline) setChain(steps []chain.Step) error {
	if p.queues != nil && p.chain.Order == nil {
		return nil
	}
	queues, err := p.plan(steps)
	if err != nil {
		return err
	}
	total := 0
	for _, s := range queues {
		total += s.run.inputs + s.run.outputs
	}
	if total > len(p.rows) {
		p.rows = make([]vector.Row, total)
	}
	free := p.rows
	for _, s := range queues {
		if p.runners[s.run] == nil {
			r, err := s.run.NewRunner(&p.scratch)
			if err != nil {
				return err
			}
			p.runners[s.run] = r
		}
		s.runner, s.in, s.out = p.runners[s.run], free[:s.run.inputs], free[s.run.inputs:][:s.run.outputs]
		free = free[len(s.in)+len(s.out):]
	}
	p.queues = queues
	return nil
}

// drain takes every nonce that is waiting to the end of the chain.
func (p *pipeline) drain() {
	for _, s := range p.queues {
		if s.waiting > 0 {
			p.run(s)
		}
	}
}

// run takes the nonces that wait at a queue through it, and passes them on.
func (p *pipeline) run(s *stageQueue) {
	lanes := s.waiting
	s.waiting = 0
	s.runner.Run(s.in, s.out, lanes)
	switch {
	case len(s.next) == 0:
		p.finish(s, lanes)
	case s.run.digestWords == s.run.outputs:
		p.forward(s, lanes)
	default:
		p.split(s, lanes)
	}
}

// source is the row that the next queue's input i is filled from.
func (s *stageQueue) source(i int) *vector.Row {
	if i < s.run.carried {
		return &s.in[i]
	}
	return &s.out[i-s.run.carried]
}

func (p *pipeline) forward(s *stageQueue, lanes int) {
	next := s.next[0]
	for done := 0; done < lanes; {
		n := min(lanes-done, vector.Lanes-next.waiting)
		for i := range next.in {
			copy(next.in[i][next.waiting:], s.source(i)[done:done+n])
		}
		done += n
		p.push(next, n)
	}
}

func (p *pipeline) split(s *stageQueue, lanes int) {
	var list [vector.Lanes + 1]uint16
	for arm, next := range s.next {
		count := 0
		for lane, chosen := range s.out[len(s.out)-1][:lanes] {
			// Written so that it compiles to no branch, which could not be predicted.
			list[count] = uint16(lane)
			if chosen == uint32(arm) {
				count++
			}
		}
		for rest := list[:count]; len(rest) > 0; {
			n := min(len(rest), vector.Lanes-next.waiting)
			for i := range next.in {
				from, to := s.source(i), next.in[i][next.waiting:][:n]
				for j, lane := range rest[:n] {
					to[j] = from[lane]
				}
			}
			rest = rest[n:]
			p.push(next, n)
		}
	}
}

// push counts lanes that were just written to a queue, and runs it if it is full.
func (p *pipeline) push(s *stageQueue, lanes int) {
	s.waiting += lanes
	if s.waiting == vector.Lanes {
		p.run(s)
	}
}
