package status

import (
	"slices"
	"strings"
)

// A Group is some devices with their own pools, which fail over among themselves. It mines one algorithm at a time.
type Group struct {
	Totals
	Condition Condition `json:"condition"`
	Devices   []string  `json:"devices"` // by ID
	Pools     []int     `json:"pools"`   // in the snapshot's Pools
}

// Name lists its devices, as --pool-devices does.
func (g Group) Name() string { return strings.Join(g.Devices, ",") }

// Title tells a group from the others, as in "kawpow on 0,1".
func (g Group) Title() string { return g.Algorithm + " on " + g.Name() }

// AllGroups is Groups, or else the whole rig as one.
func (s Snapshot) AllGroups() []Group {
	if s.Groups != nil {
		return s.Groups
	}
	g := Group{Totals: s.Totals, Condition: s.Condition}
	for _, d := range s.Devices {
		g.Devices = append(g.Devices, d.ID)
	}
	for n := range s.Pools {
		g.Pools = append(g.Pools, n)
	}
	return []Group{g}
}

// GroupOf returns the group of one of the snapshot's devices.
func (s Snapshot) GroupOf(d Device) Group {
	all := s.AllGroups()
	return all[slices.IndexFunc(all, func(g Group) bool { return slices.Contains(g.Devices, d.ID) })]
}

// ByAlgorithm joins the groups that mine the same algorithm. The first of each gives its condition and current pool.
func (s Snapshot) ByAlgorithm() (joined []Group) {
	for _, g := range s.AllGroups() {
		i := slices.IndexFunc(joined, func(other Group) bool { return other.Algorithm == g.Algorithm })
		if i < 0 {
			joined = append(joined, g)
			continue
		}
		j := &joined[i]
		j.Devices, j.Pools = slices.Concat(j.Devices, g.Devices), slices.Concat(j.Pools, g.Pools)
		j.Rate, j.MeanRate, j.ImpliedRate = j.Rate+g.Rate, j.MeanRate+g.MeanRate, j.ImpliedRate+g.ImpliedRate
		j.Shares.addAll(g.Shares)
		j.Solved, j.ImpliedFrom = j.Solved+g.Solved, j.ImpliedFrom+g.ImpliedFrom
	}
	return joined
}
