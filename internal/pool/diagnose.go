package pool

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"time"

	"adit/internal/algo"
	"adit/internal/miner"
)

const (
	// A run is runLength refusals among the last runWindow verdicts. It is diagnosed once in diagnosisInterval.
	runLength         = 8
	runWindow         = 32
	diagnosisInterval = 5 * time.Minute

	// leeway is the error that pools forgive, and that rounding adds to the difficulties they quote.
	leeway = 1.02
)

var (
	quotedDifficulty = regexp.MustCompile(`(?i)low difficulty share (?:of |\()(\d+(?:\.\d+)?(?:e[-+]?\d+)?)`)
	notAboutTheHash  = regexp.MustCompile(`(?i)duplicate|authori[sz]ed|subscribed|ntime|extranonce|size|bad-cb|bad-txns`)
)

type judgedShare struct {
	miner.Verdict
	difficulty float64 // that its hash reaches
	stated     float64 // by the pool, for its job
}

func (s judgedShare) refused() bool { return s.Outcome == miner.Rejected }

// refusals watches a pool's verdicts for a run.
type refusals struct {
	recent    []judgedShare
	diagnosed time.Time
}

// add returns the recent shares if they are due a diagnosis. Stale ones say nothing about the settings.
func (r *refusals) add(share judgedShare) (run []judgedShare) {
	if share.Outcome == miner.Late {
		return nil
	}
	r.recent = append(r.recent[max(len(r.recent)+1-runWindow, 0):], share)
	if !share.refused() || len(refusedOf(r.recent)) < runLength || time.Since(r.diagnosed) < diagnosisInterval {
		return nil
	}
	r.diagnosed = time.Now()
	return r.recent
}

func refusedOf(shares []judgedShare) []judgedShare {
	return slices.DeleteFunc(slices.Clone(shares), func(s judgedShare) bool { return !s.refused() })
}

func (m *Manager) diagnose(p *member, run []judgedShare) string {
	refused := refusedOf(run)
	return fmt.Sprintf("%s refused %d of the last %d shares: %s", p.record.Name, len(refused), len(run), cause(p, run, refused))
}

func cause(p *member, run, refused []judgedShare) string {
	if reason := refused[len(refused)-1].Reason; notAboutTheHash.MatchString(reason) {
		return fmt.Sprintf("it says %q, which is no matter of algorithm or difficulty", reason)
	}
	if p.solo {
		return otherHash(p.Algorithm)
	}
	if low, high, quoted := quotedFactors(refused); quoted && high <= low*leeway {
		return useMultiplier(low/leeway, high*leeway)
	} else if quoted {
		return otherHash(p.Algorithm)
	}

	// The pool's real threshold, as a multiple of the stated one, is above every refusal and under every acceptance.
	low, high := 0.0, math.Inf(1)
	for _, s := range run {
		if s.refused() {
			low = max(low, s.difficulty/s.stated)
		} else {
			high = min(high, s.difficulty/s.stated)
		}
	}
	switch {
	case len(refused) == len(run):
		return otherHash(p.Algorithm) + "; if that is right, the pool counts difficulty in another unit, most often that of -m 256"
	case low < high:
		return useMultiplier(low, high*leeway)
	}
	return "it took easier shares than it refused, so neither the algorithm nor the difficulty factor is at fault"
}

// quotedFactors bounds the ratio of our difficulty of each share to the pool's, if the pool quotes that.
func quotedFactors(refused []judgedShare) (low, high float64, quoted bool) {
	low = math.Inf(1)
	for _, s := range refused {
		match := quotedDifficulty.FindStringSubmatch(s.Reason)
		if match == nil {
			return 0, 0, false
		}
		theirs, err := strconv.ParseFloat(match[1], 64)
		if err != nil || theirs == 0 {
			return 0, 0, false
		}
		low, high = min(low, s.difficulty/theirs), max(high, s.difficulty/theirs)
	}
	return low, high, true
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
		if slices.Equal(twin.Steps, a.Steps) && twin.Order == nil && a.Order == nil && twin.Merkle != a.Merkle {
			return fmt.Sprintf("it seems to compute another hash; try -a %s, which is %s with another Merkle rule", twin.Name, a.Name)
		}
	}
	return fmt.Sprintf("it seems to compute another hash; check that this port is for %s", a.Name)
}
