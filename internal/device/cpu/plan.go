package cpu

import (
	"adit/internal/algo/chain"
	"adit/internal/compiler/vector"
)

// A stageQueue gathers nonces until they fill a batch for its run, so that each arm of a fork works on full vectors.
type stageQueue struct {
	run  *compiledRun
	next []*stageQueue // one for each arm of the fork that follows; else one, or none at the end of the chain

	runner  vector.Runner
	in, out []vector.Row // in is what is carried, then the digest
	waiting int          // lanes of in that are filled
}

// A planner lays a chain out as queues, in topological order.
type planner struct {
	*codeCache
	queues []*stageQueue
}

// An exit is a pointer that must be set to the queue which comes next.
type exit = **stageQueue

func (cc *codeCache) plan(steps []chain.Step) ([]*stageQueue, error) {
	p := &planner{codeCache: cc}
	_, _, err := p.add(steps, nil, 0, true)
	return p.queues, err
}

// add appends the queues for some steps and points the exits at the first, whose input digest has so many words.
// It returns the exits and the digest size of the last.
func (p *planner) add(steps []chain.Step, exits []exit, words int, last bool) ([]exit, int, error) {
	// An empty arm at the end of a chain still needs a queue, to pick the top word.
	for empty := last && len(steps) == 0; empty || len(steps) > 0; empty = false {
		var run chain.Run
		run, steps = p.cut(steps, 4*words)
		run.Last = last && len(steps) == 0 && run.Fork == nil
		// Where any stage may come last, compiling each once more for that case would save little.
		if p.chain.Order != nil || p.ownHeaders {
			run.Last = false
		}
		compiled, err := p.compile(run)
		if err != nil {
			return nil, 0, err
		}
		s := &stageQueue{run: compiled}
		p.queues = append(p.queues, s)
		for _, e := range exits {
			*e = s
		}
		exits, words = nil, compiled.digestWords
		if run.Fork == nil {
			if !last || len(steps) > 0 {
				s.next = make([]*stageQueue, 1)
				exits = append(exits, &s.next[0])
			}
			continue
		}
		s.next = make([]*stageQueue, len(run.Fork.Arms))
		for i, arm := range run.Fork.Arms {
			var armExits []exit
			if armExits, words, err = p.add(arm, []exit{&s.next[i]}, compiled.digestWords, last && len(steps) == 0); err != nil {
				return nil, 0, err
			}
			exits = append(exits, armExits...)
		}
	}
	return exits, words, nil
}

// stagesPerRun is the most stages that are compiled together.
func (p *planner) stagesPerRun() int {
	const longChain = 40 // more steps than there are primitives
	if p.chain.Order != nil || len(p.chain.Steps) > longChain {
		return 1 // its code then serves wherever the stage comes up
	}
	return 6 // more would save a nanosecond a hash, and cost memory while compiling
}

// cut takes the first run off some steps, which start from a digest of so many bytes. A stage with scratch memory is
// a run by itself, because it takes few nonces at a time, which would slow the others down.
func (p *planner) cut(steps []chain.Step, size int) (run chain.Run, rest []chain.Step) {
	run.DigestSize = size
	for i, step := range steps {
		if step.Fork != nil {
			run.Fork = step.Fork
			return run, steps[i+1:]
		}
		if i == p.stagesPerRun() {
			return run, steps[i:]
		}
		scratch := false
		if p.stagesPerRun() > 1 {
			graph := p.chain.Graph(chain.Run{Stages: []*chain.Stage{step.Stage}, DigestSize: size})
			scratch, size = graph.ScratchBytes() > 0, 4*len(graph.Outputs)
		}
		if scratch && i > 0 {
			return run, steps[i:]
		}
		run.Stages = append(run.Stages, step.Stage)
		if scratch {
			return run, steps[1:]
		}
	}
	return run, nil
}
