package gpu

import (
	"maps"
	"math"
	"slices"
	"sync"

	"adit/internal/algo/chain"
	"adit/internal/compiler/ptx"
)

// longestGroup bounds the search: no more stages than this fit in the instruction cache.
const longestGroup = 8

// A stageInput is a stage with the size of the digest that it reads.
type stageInput struct {
	stage      *chain.Stage
	digestSize int
}

type stageInfo struct {
	digestSize int // that it leaves
	scratch    bool
	profile    func() ptx.Profile
}

func (p *planner) infoOf(stage *chain.Stage, digestSize int) stageInfo {
	key := stageInput{stage, digestSize}
	facts, known := p.facts[key]
	if !known {
		graph := p.chain.Graph(chain.Run{Stages: []*chain.Stage{stage}, DigestSize: digestSize, Warps: true})
		facts = stageInfo{4 * len(graph.Outputs), graph.ScratchBytes() > 0, sync.OnceValue(func() ptx.Profile { return ptx.ProfileOf(graph, p.target) })}
		p.facts[key] = facts
	}
	return facts
}

func (p *planner) needsScratch() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(p.facts)), func(f stageInfo) bool { return f.scratch })
}

// startProfile profiles a stage in the background, and returns the size of its digest.
func (p *planner) startProfile(step chain.Step, digestSize int) int {
	if step.Fork != nil {
		return digestSize
	}
	facts := p.infoOf(step.Stage, digestSize)
	go facts.profile()
	return facts.digestSize
}

// A group is the stages of one kernel.
type group struct {
	stages     []*chain.Stage
	digestSize int     // that it leaves
	slots      float64 // estimated time for a nonce
}

// group cuts a stretch without forks into kernels, so that the sum of their estimated times is least. A chain that
// depends on the job gets a kernel for each stage instead, so that every order reuses the same kernels, and a last one
// with no stage, which compares the digest with the limit.
func (p *planner) group(steps []chain.Step, digestSize int) []group {
	var singles []group
	var facts []stageInfo
	for i, s := range steps {
		facts = append(facts, p.infoOf(s.Stage, digestSize))
		digestSize = facts[i].digestSize
		singles = append(singles, group{stages: []*chain.Stage{s.Stage}, digestSize: digestSize})
	}
	if p.chain.Order != nil || len(steps) == 0 {
		return append(singles, group{digestSize: digestSize})
	}

	// best[n] is the best way to run the first n stages.
	best, total := make([][]group, len(steps)+1), make([]float64, len(steps)+1)
	for last := range steps {
		total[last+1] = math.Inf(1)
		g := group{digestSize: singles[last].digestSize}
		var profiles []ptx.Profile
		for first := last; first >= max(last+1-longestGroup, 0); first-- {
			g.stages = slices.Concat(singles[first].stages, g.stages)
			profiles = append(profiles, facts[first].profile())
			g.slots = p.target.Estimate(profiles)
			if sum := total[first] + g.slots + float64(p.cuts.KernelSlots); first == last || sum < total[last+1] {
				best[last+1], total[last+1] = slices.Concat(best[first], []group{g}), sum
			}
		}
	}
	return p.join(best[len(steps)], facts)
}

// join merges the group that the cuts name with the one before it, if they can share a kernel.
func (p *planner) join(groups []group, facts []stageInfo) (joined []group) {
	end := 0
	for _, g := range groups {
		end += len(g.stages)
		if last := len(joined) - 1; last >= 0 && g.stages[0].Name == p.cuts.Joined {
			both := group{stages: slices.Concat(joined[last].stages, g.stages), digestSize: g.digestSize}
			var profiles []ptx.Profile
			for _, f := range facts[end-len(both.stages) : end] {
				profiles = append(profiles, f.profile())
			}
			if both.slots = p.target.Estimate(profiles); !math.IsInf(both.slots, 1) {
				joined, g = joined[:last], both
			}
		}
		joined = append(joined, g)
	}
	return joined
}
