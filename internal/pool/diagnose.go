package pool

import (
	"fmt"
	"math"
	"slices"
	"time"

	"adit/internal/algo"
	"adit/internal/algo/chain"
)

const (
	// So many refusals among the kept verdicts are diagnosed, once in diagnosisInterval.
	diagnosedRefusals = 8
	diagnosisInterval = 5 * time.Minute
)

// diagnose logs the likely cause of the pool's refusals, if there are at least so many.
func (m *Manager) diagnose(p *upstream, least int) {
	refused := p.verdicts.refused()
	if len(refused) < least || time.Since(p.diagnosed) < diagnosisInterval {
		return
	}
	p.diagnosed = time.Now()
	m.logLater(m.plan.Options.Log.Warnf, "%s refused %d of the last %d shares: %s", p.record.Name, len(refused), len(p.verdicts), p.causeOf(refused))
}

func (p *upstream) causeOf(refused verdicts) string {
	if reason := refused[len(refused)-1].Reason; notAboutTheHash.MatchString(reason) {
		return fmt.Sprintf("it says %q, which is no matter of algorithm or difficulty", reason)
	}
	multiplier, quoted := p.verdicts.quotedMultiplier()
	low, high, explained := p.verdicts.bounds()
	switch {
	case p.solo || quoted && multiplier == 0:
		return otherHash(p.Algorithm)
	case quoted && p.factor.fixed:
		return useMultiplier(multiplier, multiplier)
	case quoted:
		return "it asks for more than the difficulty that it states"
	case len(refused) == len(p.verdicts) && p.factor.fixed:
		return otherHash(p.Algorithm) + "; if that is right, the pool counts difficulty in another unit, most often that of -m 256"
	case len(refused) == len(p.verdicts):
		return otherHash(p.Algorithm)
	case explained == len(refused) && p.factor.fixed && !math.IsInf(high, 1):
		return useMultiplier(low, high*leeway)
	}
	return "it took easier shares than it refused, so neither the algorithm nor the difficulty factor is at fault"
}

// useMultiplier picks from a range the multiplier that pools are most likely to have, or else the highest, which is safe.
func useMultiplier(low, high float64) string {
	multiplier := high
	for _, likely := range []float64{math.Exp2(math.Floor(math.Log2(high))), 65536, 256, 1} {
		if likely >= low && likely <= high {
			multiplier = likely
		}
	}
	if multiplier == 1 {
		return "the hashes are right but too easy; leave out -f and -m"
	}
	return fmt.Sprintf("the hashes are right but too easy; -m %.6g would fit the pool's difficulty", multiplier)
}

// otherHash names an algorithm that is easily taken for this one: the same stages under another Merkle rule.
func otherHash(a *algo.Algorithm) string {
	for _, twin := range algo.All() {
		if twin.Merkle != a.Merkle && sameStages(twin, a) {
			return fmt.Sprintf("it seems to compute another hash; try -a %s, which is %s with another Merkle rule", twin.Name, a.Name)
		}
	}
	return fmt.Sprintf("it seems to compute another hash; check that this port is for %s", a.Name)
}

func sameStages(a, b *algo.Algorithm) bool {
	x, _ := a.Family.(*chain.Chain)
	y, _ := b.Family.(*chain.Chain)
	return x != nil && y != nil && x.Order == nil && y.Order == nil && slices.Equal(x.Steps, y.Steps)
}
