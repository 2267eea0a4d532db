package gpu

import "slices"

// withDrops returns the plan that finishes the most hashes a second by giving up on costly arms. It drops one arm at
// a time, the most profitable first, for as long as that pays.
func (p *plan) withDrops() *plan {
	best := p
	for improved := true; improved; {
		improved = false
		before := best
		for _, l := range before.launches {
			if l.unit.Fork == nil || l.unit.Fork.Odds == nil {
				continue
			}
			for _, sink := range l.sinks {
				if trial := before.without(sink); trial.slotsPerHash() < best.slotsPerHash() {
					best, improved = trial, true
				}
			}
		}
	}
	return best
}

// without sends the nonces of a queue to be dropped, and leaves out the launches that nothing reaches any more.
func (p *plan) without(queue queueID) *plan {
	less := &plan{digestSizes: p.digestSizes}
	reached := map[queueID]bool{nonceRange: true}
	for _, l := range p.launches {
		if !reached[l.source] {
			continue
		}
		l.sinks = slices.Clone(l.sinks)
		for arm, sink := range l.sinks {
			reached[sink] = sink != queue
			if sink == queue {
				l.sinks[arm] = dropped
			}
		}
		less.launches = append(less.launches, l)
	}
	return less
}

// slotsPerHash is the estimated time of all launches, over the nonces that reach the end.
func (p *plan) slotsPerHash() float64 {
	flow := map[queueID]float64{nonceRange: 1}
	var slots float64
	for _, l := range p.launches {
		slots += flow[l.source] * l.slots
		for arm, sink := range l.sinks {
			odds := 1 / float64(len(l.sinks))
			if l.unit.Fork != nil && l.unit.Fork.Odds != nil {
				odds = l.unit.Fork.Odds[arm]
			}
			flow[sink] += odds * flow[l.source]
		}
	}
	return slots / flow[candidates]
}
