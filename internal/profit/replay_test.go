package profit

import (
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
)

var days = flag.Int("days", 3, "how many days of each market to replay")

const minutesInADay = 24 * 60

// The rig of the replay. The last two build datasets.
var replayRates = map[string]Rate{
	"x16r": {70e6, 300, 2}, "allium": {50e6, 220, 1}, "x17": {60e6, 310, 2}, "blake2s": {30e9, 330, 1}, "neoscrypt": {5e6, 280, 3},
	"ghostrider": {4e3, 150, 3}, "kawpow": {55e6, 340, 12}, "firopow": {55e6, 340, 10},
}

// A weather is how the logarithm of each algorithm's income moves. None of it is known to the policy.
type weather struct {
	drift      float64 // the deviation of a minute's step, in a walk that is drawn back to its mean
	jumpsADay  float64 // lasting, of up to ±40%, as when a difficulty or a price moves
	spikesADay float64 // of the estimate alone, to 2 to 20 times for a minute or two
	noise      float64 // of the estimate alone
	failures   float64 // the part of the requests that get no page
}

// A replayDay has what each algorithm earns in each minute, before power, and each minute's reply.
type replayDay struct {
	names   []string
	incomes [][]float64
	replies []string
}

func (w weather) day(random *rand.Rand) (d replayDay) {
	for name := range replayRates {
		d.names = append(d.names, name)
	}
	slices.Sort(d.names)
	const income, fee, pull = 1e-4, 0.02, 1.0 / 240
	logs, means, spikes := make([]float64, len(d.names)), make([]float64, len(d.names)), make([]int, len(d.names))
	for i := range logs {
		logs[i] = 0.2 * random.NormFloat64()
		means[i] = income * math.Exp(logs[i])
	}
	for range minutesInADay {
		incomes, page := make([]float64, len(logs)), map[string]map[string]string{}
		for i, name := range d.names {
			logs[i] += w.drift*random.NormFloat64() - pull*logs[i]
			if random.Float64() < w.jumpsADay/minutesInADay {
				logs[i] += 0.8*random.Float64() - 0.4
			}
			incomes[i] = income * math.Exp(logs[i])
			means[i] += (incomes[i] - means[i]) / minutesInADay
			estimate := incomes[i] * math.Exp(w.noise*random.NormFloat64())
			if random.Float64() < w.spikesADay/minutesInADay {
				spikes[i] = 1 + random.IntN(2)
			}
			if spikes[i] > 0 {
				estimate, spikes[i] = estimate*(2+18*random.Float64()), spikes[i]-1
			}
			factor := math.Pow(1000, math.Floor(math.Log10(replayRates[name].HashesPerSecond/1e6)/3))
			units := replayRates[name].HashesPerSecond / 1e6 / factor
			page[name] = map[string]string{
				"port": "3333", "fees": fmt.Sprint(100 * fee), "mbtc_mh_factor": fmt.Sprint(factor),
				"estimate_current": fmt.Sprintf("%.8f", estimate/units), "estimate_last24h": fmt.Sprintf("%.8f", means[i]/units),
				"actual_last24h": fmt.Sprintf("%.5f", 1000*means[i]/(1-fee)/units),
			}
		}
		reply, _ := json.Marshal(page)
		if random.Float64() < w.failures {
			reply = nil
		}
		d.incomes, d.replies = append(d.incomes, incomes), append(d.replies, string(reply))
	}
	return d
}

// kWhPrice makes power about a fifth of the income.
const kWhPrice = 3e-6

// earned is the profit of one minute. A switch loses the income of its first seconds, and pays for their power.
func (d replayDay) earned(minute, algorithm int, switched bool) float64 {
	rate, seconds := replayRates[d.names[algorithm]], 60.0
	if switched {
		seconds -= rate.LoadSeconds + reconnectSeconds
	}
	return (d.incomes[minute][algorithm]*seconds - rate.Watts*24/1000*kWhPrice*60) / 86400
}

// best is the profit of the best schedule, by dynamic programming with all of the day known.
func (d replayDay) best() float64 {
	ending := make([]float64, len(d.names))
	for minute := range minutesInADay {
		top := slices.Max(ending)
		for i := range ending {
			ending[i] = max(ending[i]+d.earned(minute, i, false), top+d.earned(minute, i, true))
		}
	}
	return slices.Max(ending)
}

// bestSingle is the profit of the best algorithm to stay on all day.
func (d replayDay) bestSingle() float64 {
	sums := make([]float64, len(d.names))
	for minute := range minutesInADay {
		for i := range sums {
			sums[i] += d.earned(minute, i, minute == 0)
		}
	}
	return slices.Max(sums)
}

// replay gives the policy each minute's page at the end of that minute, since an estimate is of the time just past.
func (d replayDay) replay() (profit float64, switches int) {
	var p Policy
	mined := -1
	for minute := range minutesInADay {
		if page, err := ReadPage(strings.NewReader(d.replies[max(minute-1, 0)])); err == nil {
			p.Observe(time.Unix(int64(minute)*60, 0), Rank(page.Quotes, replayRates, kWhPrice))
		}
		if next := slices.Index(d.names, p.Current().Name); next >= 0 {
			profit += d.earned(minute, next, next != mined)
			if next != mined {
				switches++
			}
			mined = next
		}
	}
	return profit, switches
}

func TestADayEarnsNearlyTheMostPossible(t *testing.T) {
	for name, w := range map[string]weather{
		"calm":      {drift: 0.005, jumpsADay: 2, noise: 0.01},
		"lively":    {drift: 0.015, jumpsADay: 6, noise: 0.03, failures: 0.02},
		"deceiving": {drift: 0.01, jumpsADay: 4, spikesADay: 12, noise: 0.08, failures: 0.2},
	} {
		worst, sum, single, allSwitches := 1.0, 0.0, 0.0, 0
		for seed := range uint64(*days) {
			d := w.day(rand.New(rand.NewPCG(seed, 0)))
			profit, switches := d.replay()
			share := profit / d.best()
			single += d.bestSingle() / d.best()
			worst, sum, allSwitches = min(worst, share), sum+share, allSwitches+switches
		}
		t.Logf("%s: %.1f%% of the best on average, %.1f%% at worst, %d switches a day; the best single algorithm earns %.1f%%",
			name, 100*sum/float64(*days), 100*worst, allSwitches / *days, 100*single/float64(*days))
		if worst < 0.97 || worst > 1 {
			t.Errorf("%s: a day earned %.1f%% of the best schedule", name, 100*worst)
		}
	}
}
