package gpu

import (
	"adit/internal/algo"
)

type stageInput struct {
	stage      *algo.Stage
	digestSize int
}

type profile struct{ digestSize int }

type group struct {
	stages     []*algo.Stage
	digestSize int
}


func (p *planner) group(steps []algo.Step, size int) (groups []group) {
	groups = []group{{digestSize: size}}
	for i, s := range steps {
		key := stageInput{s.Stage, size}
		if _, ok := p.profiles[key]; !ok {
			p.profiles[key] = profile{4 * len(p.algorithm.Graph(algo.Run{Stages: []*algo.Stage{s.Stage}, DigestSize: size}).Outputs)}
		}
		size = p.profiles[key].digestSize
		if i > 0 && p.target.Tuning.Cuts>>i&1 != 0 {
			groups = append(groups, group{})
		}
		g := &groups[len(groups)-1]
		g.stages, g.digestSize = append(g.stages, s.Stage), size
	}
	return groups
}
