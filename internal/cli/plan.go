package cli

import (
	"cmp"
	"fmt"
	"slices"

	"adit/internal/algo"
	"adit/internal/algo/wildkeccak"
	"adit/internal/cli/config"
	"adit/internal/pool"
	"adit/internal/pool/dialect"
	"adit/internal/report"
	"adit/internal/rig"
	"adit/internal/rig/hardware"
)

// A planner turns settings into a rig's plan.
type planner struct {
	*config.Settings
	common   *algo.Algorithm // that of -a, if any
	pad      *wildkeccak.Pad
	devices  *inventory
	switcher *switcher // set by the session
}

// newPlanner gives the algorithm of -a to each pool that has none.
func newPlanner(s *config.Settings, pad *wildkeccak.Pad, devices *inventory) (*planner, error) {
	common, err := lookUpAlgorithm(s.Algorithm)
	if err != nil && s.Algorithm != "" {
		return nil, fmt.Errorf("Unknown algo parameter: %w", err) //nolint:staticcheck // NiceHash Miner looks for these words
	}
	for i := range s.Pools {
		s.Pools[i].Algorithm = cmp.Or(s.Pools[i].Algorithm, common)
		if config.IsTemplate(s.Pools[i].URL) {
			s.Pools[i].Algorithm = undecided()
		}
	}
	if err != nil && (s.Benchmark || slices.ContainsFunc(s.Pools, func(p config.Pool) bool { return p.Algorithm == nil })) {
		return nil, err
	}
	return &planner{Settings: s, common: common, pad: pad, devices: devices}, nil
}

// allPools is the plan of a rig with one group.
func (p *planner) allPools() pool.Plan {
	var numbers []int
	for n := range p.Pools {
		numbers = append(numbers, n)
	}
	return p.poolsOf(numbers)
}

// poolsOf is the plan of the pools with these numbers.
func (p *planner) poolsOf(numbers []int) pool.Plan {
	plan, enabled, total := pool.Plan{Dialects: dialect.All(p.pad)}, 0, len(p.Pools)
	for _, n := range numbers {
		plan.Pools = append(plan.Pools, p.Pools[n].Config)
		if !p.Pools[n].Disabled {
			enabled++
		}
	}
	plan.Options = p.ConnectionFor(enabled)
	plan.Options.UserAgent = cmp.Or(plan.Options.UserAgent, "adit/"+version)
	if len(numbers) < total {
		plan.Number = func(i int) int {
			if i < len(numbers) {
				return numbers[i]
			}
			return total + i - len(numbers)
		}
	}
	return plan
}

// A grouping is some devices, by ID, and their pools, by number.
type grouping struct {
	devices []string
	pools   []int
}

// plan may take many seconds the first time, as the driver starts.
func (p *planner) plan(log report.Log) (rig.Plan, error) {
	groups, listed, err := p.group(log)
	if err != nil {
		return rig.Plan{}, err
	}
	plan := rig.Plan{Limits: hardware.Limits(p.Cards), PowerPrice: p.PowerPrice}
	anyGPU := slices.ContainsFunc(groups, func(g *grouping) bool { return hasGPU(g.devices) })
	warnOfSingleValues(p.Devices, listed, log)
	for _, g := range groups {
		devices, err := p.devices.configure(g.devices, listed, p.Devices, anyGPU, log)
		if err != nil {
			return rig.Plan{}, err
		}
		if i := slices.Index(g.devices, cpuID); i >= 0 && (len(devices[i].Changes) > 0 || p.Cards.MaxCelsius > 0) {
			log.Warnf("--max-temp, clocks and power limits are for GPUs, and do nothing for the CPU")
		}
		plan.Groups = append(plan.Groups, rig.GroupPlan{Devices: devices, Pools: p.poolsOf(g.pools)})
	}
	for n, g := range plan.Groups {
		if err := p.switcher.adopt(n, g); err != nil {
			return rig.Plan{}, err
		}
	}
	return plan, nil
}

// group sorts the pools by their devices, in the order of each group's first pool. It also returns the devices in the
// order that lists of settings go by.
func (p *planner) group(log report.Log) (groups []*grouping, listed []string, err error) {
	if p.Benchmark {
		listed, err = p.devices.choose(p.Devices, []*algo.Algorithm{p.common}, log)
		if err != nil {
			return nil, nil, err
		}
		return []*grouping{{devices: usable(listed, p.Devices, log)}}, listed, nil
	}
	devicesOf, listed, err := p.devicesOfPools(log)
	if err != nil {
		return nil, nil, err
	}
	var disabled []int
	for n, ids := range devicesOf {
		if p.Pools[n].Disabled {
			disabled = append(disabled, n)
			continue
		}
		i := slices.IndexFunc(groups, func(g *grouping) bool { return len(without(ids, g.devices)) < len(ids) })
		if i < 0 {
			i, groups = len(groups), append(groups, &grouping{devices: ids})
		}
		g := groups[i]
		if len(ids) != len(g.devices) || len(without(ids, g.devices)) > 0 {
			shared := without(ids, without(ids, g.devices))
			return nil, nil, fmt.Errorf("pools %d and %d both have %s, but not the same devices; with --pool-devices, give them the same ones or none in common",
				g.pools[0], n, label(shared[0]))
		}
		g.pools = append(g.pools, n)
	}
	groups[0].pools = slices.Sorted(slices.Values(append(groups[0].pools, disabled...)))
	return groups, listed, nil
}

// devicesOfPools gives each enabled pool the devices that it names, or else those of the rig that no pool names.
func (p *planner) devicesOfPools(log report.Log) (devicesOf [][]string, listed []string, err error) {
	devicesOf = make([][]string, len(p.Pools))
	var named []string
	var others []*algo.Algorithm // of the pools that name no device
	for n, each := range p.Pools {
		switch {
		case each.Disabled:
		case len(each.Devices) == 0:
			others = append(others, each.Algorithm)
		default:
			ids, err := p.devices.resolve(each.Devices)
			if err != nil {
				return nil, nil, fmt.Errorf("pool %d: %w", n, err)
			}
			devicesOf[n] = usable(ids, config.Devices{}, report.Log{})
			named = append(named, ids...)
		}
	}
	if len(others) == 0 && len(p.Devices.Names) == 0 {
		return devicesOf, p.defaultOrder(named), nil
	}
	if slices.Contains(named, cpuID) { // it is taken, whatever the others prefer
		others = nil
	}
	if listed, err = p.devices.choose(p.Devices, others, log); err != nil {
		return nil, nil, err
	}
	all := usable(listed, p.Devices, log)
	rest := without(all, named)
	for n, each := range p.Pools {
		if !each.Disabled && devicesOf[n] == nil {
			devicesOf[n] = rest
			if len(rest) == 0 { // it is a backup, if one group has them all
				devicesOf[n] = all
			}
		}
	}
	for _, id := range without(rest, slices.Concat(devicesOf...)) {
		log.Warnf("-d names %s, but no pool does, so it is not used", label(id))
	}
	if len(p.Devices.Names) == 0 {
		listed = p.defaultOrder(slices.Concat(named, listed))
	}
	return devicesOf, listed, nil
}

// defaultOrder is that of the lists of settings where there is no -d: all GPUs, or the CPU if it mines alone.
func (p *planner) defaultOrder(used []string) []string {
	if !hasGPU(used) {
		return []string{cpuID}
	}
	gpus, _ := p.devices.gpus() // one of them has been found
	return idsOf(gpus)
}

func without(ids, others []string) []string {
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return slices.Contains(others, id) })
}
