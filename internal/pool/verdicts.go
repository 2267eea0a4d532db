package pool

import (
	"math"
	"regexp"
	"slices"
	"strconv"

	"adit/internal/work"
)

const (
	keptVerdicts = 32

	// leeway is the error that pools forgive, and that rounding adds to the difficulties they quote.
	leeway = 1.02
)

var (
	quotedDifficulty = regexp.MustCompile(`(?i)low difficulty share (?:of |\()(\d+(?:\.\d+)?(?:e[-+]?\d+)?)`)
	notAboutTheHash  = regexp.MustCompile(`(?i)duplicate|authori[sz]ed|subscribed|ntime|extranonce|size|bad-cb|bad-txns`)
)

// A judgedShare was accepted or rejected.
type judgedShare struct {
	work.Verdict
	difficulty float64 // that its hash reaches, under the algorithm's own factor
	stated     float64 // by the pool, for its job
}

func (s judgedShare) refused() bool { return s.Outcome == work.Rejected }

// ratio is the highest multiplier of the stated difficulty that the share meets.
func (s judgedShare) ratio() float64 { return s.difficulty / s.stated }

// quotedMultiplier is our difficulty of the share over the pool's, or 0 if the refusal does not quote that.
func (s judgedShare) quotedMultiplier() float64 {
	match := quotedDifficulty.FindStringSubmatch(s.Reason)
	if match == nil {
		return 0
	}
	theirs, err := strconv.ParseFloat(match[1], 64)
	if err != nil || theirs == 0 {
		return 0
	}
	return roundToPowerOfTwo(s.difficulty/theirs, leeway)
}

// roundToPowerOfTwo leaves x alone unless it is within a factor of tolerance of one.
func roundToPowerOfTwo(x, tolerance float64) float64 {
	if power := math.Exp2(math.Round(math.Log2(x))); x < power*tolerance && power < x*tolerance {
		return power
	}
	return x
}

// verdicts are a pool's latest, oldest first.
type verdicts []judgedShare

func (v verdicts) add(s judgedShare) verdicts { return append(v[max(len(v)+1-keptVerdicts, 0):], s) }

func (v verdicts) refused() verdicts {
	return slices.DeleteFunc(slices.Clone(v), func(s judgedShare) bool { return !s.refused() })
}

// quotedMultiplier reports whether the last two refusals quote difficulties, and the multiplier if they agree on one.
// They do not if the pool computes another hash.
func (v verdicts) quotedMultiplier() (multiplier float64, quoted bool) {
	refused := v.refused()
	if len(refused) < 2 {
		return 0, false
	}
	last, before := refused[len(refused)-1].quotedMultiplier(), refused[len(refused)-2].quotedMultiplier()
	switch {
	case last == 0 || before == 0:
		return 0, false
	case math.Abs(last/before-1) > 1e-3:
		return 0, true
	}
	return last, true
}

// bounds goes back through the verdicts for as long as one multiplier explains them: it is above low and at most high.
// It counts the refusals among those.
func (v verdicts) bounds() (low, high float64, refusals int) {
	high = math.Inf(1)
	for _, s := range slices.Backward(v) {
		switch ratio := s.ratio(); {
		case !s.refused() && ratio > low:
			high = min(high, ratio)
		case s.refused() && ratio < high && !notAboutTheHash.MatchString(s.Reason):
			low = max(low, ratio)
			refusals++
		default:
			return low, high, refusals
		}
	}
	return low, high, refusals
}
