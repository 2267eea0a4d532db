package gpu

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"adit/internal/algo/chain"
	"adit/internal/compiler/ptx"
	"adit/internal/device"
)

// A unit is a run of stages that makes one kernel.
type unit struct{ chain.Run }

// name tells a unit from the others of its chain.
func (u *unit) name() string {
	words := []string{fmt.Sprint("digest/", u.DigestSize)}
	for _, stage := range u.Stages {
		words = append(words, stage.Name)
	}
	return strings.Join(append(words, []string{"compare", "queue", "fork"}[min(u.exit().Arms, 2)]), " ")
}

func (u *unit) exit() ptx.Exit {
	switch {
	case u.Last:
		return ptx.Exit{}
	case u.Fork != nil:
		return ptx.Exit{Arms: len(u.Fork.Arms)}
	default:
		return ptx.Exit{Arms: 1}
	}
}

// A queueID numbers a queue of a plan. Each has its own counter, but queues that are never in use together share
// their memory.
type queueID int

const (
	nonceRange queueID = iota - 1 // no queue: the source of the first launch
	candidates                    // the nonces that meet the limit
	dropped                       // only a count, of the nonces that were given up
	firstDigests
)

// A launch runs a unit on all of one queue, and appends to others.
type launch struct {
	unit   *unit
	source queueID
	sinks  []queueID
	slots  float64 // estimated time for a nonce
}

// A plan is the launches that take a batch of nonces through a chain, in order.
type plan struct {
	launches    []launch
	digestSizes []int // by queue
}

// forks reports whether the plan has a fork, whose queues' counters must be zeroed for each batch.
func (p *plan) forks() bool {
	return slices.ContainsFunc(p.launches, func(l launch) bool { return l.unit.Fork != nil })
}

// A planner cuts the chains of one algorithm into units, and makes each distinct unit once. Cards of a kind share
// one without a lock: newPlanner creates every unit, so planFor only reads.
type planner struct {
	chain  *chain.Chain
	target ptx.Target
	cuts   cuts
	facts  map[stageInput]stageInfo
	units  []*unit
	// The plans that keep and that drop costly arms; nil if the chain depends on the job.
	allBranches, pruned *plan
}

func newPlanner(c *chain.Chain, target ptx.Target, how cuts) *planner {
	return (&planner{chain: c, facts: map[stageInput]stageInfo{}}).recut(target, how)
}

// recut plans the chain anew, with the stages' profiles that it has.
func (p *planner) recut(target ptx.Target, how cuts) *planner {
	c := p.chain
	target.MemoryBound = c.Generator != nil
	p = &planner{chain: c, target: target, cuts: how, facts: maps.Clone(p.facts)}
	if c.Order != nil {
		for _, first := range c.Order.First {
			p.planChain(slices.Concat([]chain.Step{first}, c.Steps))
		}
		return p
	}
	chain.Visit(c.Steps, 0, p.startProfile)
	p.allBranches = p.planChain(c.Steps)
	p.pruned = p.allBranches.withDrops()
	coScheduled := false
	for _, facts := range p.facts {
		coScheduled = facts.profile().LowOccupancy || coScheduled
	}
	p.target.CoScheduled = coScheduled && !how.Alone // not before, since the profiles read the target in the background
	return p
}

// String is the same for planners that make the same kernels.
func (p *planner) String() string {
	names := []string{fmt.Sprint("co-scheduled: ", p.target.CoScheduled)}
	for _, u := range p.units {
		names = append(names, u.name())
	}
	return strings.Join(names, ", ")
}

func (p *planner) planFor(r device.Range) *plan {
	switch {
	case p.chain.Order != nil:
		return p.planChain(p.chain.Order.Steps(r.Header.Bytes))
	case r.MayDrop:
		return p.pruned
	default:
		return p.allBranches
	}
}

func (p *planner) planChain(steps []chain.Step) *plan {
	r := &router{planner: p, plan: &plan{digestSizes: make([]int, firstDigests)}}
	r.route(steps, nonceRange, destination{sinks: []queueID{candidates}, last: true})
	return r.plan
}

func (p *planner) unitFor(run chain.Run) *unit {
	for _, u := range p.units {
		if slices.Equal(u.Stages, run.Stages) && u.DigestSize == run.DigestSize && u.Fork == run.Fork && u.Last == run.Last {
			return u
		}
	}
	p.units = append(p.units, &unit{run})
	return p.units[len(p.units)-1]
}

func (p *planner) compile(v variant) (*ptx.Kernel, error) {
	run, target := v.unit.Run, p.target
	run.LookupGap, run.Warps, target.Tuning = v.lookupGap, true, v.tuning
	graph := p.chain.Graph(run)
	if target.PrefersSpread(graph) {
		run.Spread = true
		graph = p.chain.Graph(run)
	}
	return ptx.Compile(graph, v.unit.exit(), target)
}

// A destination is the queues that a stretch of stages writes to: a fork's, the next kernel's or the candidates.
type destination struct {
	fork  *chain.Fork
	sinks []queueID
	last  bool
}

func isFork(s chain.Step) bool { return s.Fork != nil }

type router struct {
	*planner
	*plan
}

func (r *router) newQueue() queueID {
	r.digestSizes = append(r.digestSizes, 0)
	return queueID(len(r.digestSizes) - 1)
}

// route plans steps from a queue to a destination. Arms do not join until the next fork: each runs the stages before it
// as its own, which saves a pass over memory and gives a short arm something to be fused with.
func (r *router) route(steps []chain.Step, source queueID, end destination) {
	arms, sources := [][]chain.Step{nil}, []queueID{source}
	for {
		next := slices.IndexFunc(steps, isFork)
		common, out := steps, end
		if next >= 0 {
			common, out = steps[:next], destination{fork: steps[next].Fork}
			for range out.fork.Arms {
				out.sinks = append(out.sinks, r.newQueue())
			}
		}
		for i, arm := range arms {
			arm = slices.Concat(arm, common)
			if slices.ContainsFunc(arm, isFork) {
				r.route(arm, sources[i], out)
			} else {
				r.routeStages(arm, sources[i], out)
			}
		}
		if next < 0 {
			return
		}
		steps, arms, sources = steps[next+1:], out.fork.Arms, out.sinks
	}
}

func (r *router) routeStages(steps []chain.Step, source queueID, end destination) {
	size := 0
	if source != nonceRange {
		size = r.digestSizes[source]
	}
	groups := r.group(steps, size)
	for i, g := range groups {
		out := end
		if i < len(groups)-1 {
			out = destination{sinks: []queueID{r.newQueue()}}
		}
		run := chain.Run{Stages: g.stages, DigestSize: size, Fork: out.fork, Last: out.last}
		r.launches = append(r.launches, launch{r.unitFor(run), source, out.sinks, g.slots})
		size, source = g.digestSize, out.sinks[0]
		if !out.last {
			for _, sink := range out.sinks {
				r.digestSizes[sink] = size
			}
		}
	}
}
